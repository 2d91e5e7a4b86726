"""A student's notebook with no kernel: the real agent answers from a thread, over queues."""

import contextlib
import queue
import threading
from types import SimpleNamespace

import numpy as np

from autograder.check import Student
from autograder.kernel.inside.agent import Agent
from autograder.kernel.watch import OutOfTime
from autograder.model.limits import Limits
from autograder.scoring.calls import Calls


class Hung(BaseException):
    pass


def hang():
    raise Hung


class RunInThread:
    """Stands in for a Run. The student's code may call `hang()` to run out of time at once."""

    def __init__(self, source):
        self.limits = Limits()
        self.incidents = []
        self.namespace = {"np": np, "hang": hang}
        exec(source, self.namespace)
        self._requests, self._replies = queue.SimpleQueue(), queue.SimpleQueue()
        observer = SimpleNamespace(note_error=lambda _: None, note_failed_conversion=lambda: None)
        self._agent = Agent(SimpleNamespace(recv=self._requests.get, send=self._replies.put), self.namespace, observer)

    @contextlib.contextmanager
    def calling(self):
        entropy = np.random.bit_generator.randbits  # the agent seeds it, which other tests must not inherit
        thread = threading.Thread(target=self._agent.serve, daemon=True)
        thread.start()
        try:
            yield self._exchange
        finally:
            self._requests.put(b"")
            thread.join(10)
            np.random.bit_generator.randbits = entropy

    def _exchange(self, data):
        self._requests.put(data)
        reply = self._replies.get(timeout=10)
        if b'"Hung"' in reply:
            raise OutOfTime("ran for more than 5 seconds")
        return reply


def student_of(source):
    return Student(Calls(RunInThread(source)))
