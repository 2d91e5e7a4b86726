"""A student's notebook with no kernel: the real agent answers from a thread, over queues."""

import contextlib
import queue
import sys
import threading
from types import SimpleNamespace

import numpy as np

from autograder.check import Student
from autograder.formats.python import defines_function, names_bound, statements_that_run
from autograder.kernel.inside.agent import Switchboard
from autograder.kernel.notebook import Run
from autograder.kernel.protocol import ANSWER, CELL
from autograder.kernel.watch import OutOfTime, Stopped
from autograder.model.limits import Limits
from autograder.scoring.checks.background import Background
from autograder.scoring.checks.calls import Calls


class Hung(BaseException):
    pass


def hang():
    """Run out of time at once. While steps are counted, it is their limit that ends a loop."""
    if not sys.gettrace():
        raise Hung
    return True


class RunInThread:
    """Stands in for a Run. The student's code may call `hang()` to run out of time at once."""

    seconds_used = 0

    def __init__(self, source, **answers):
        """`answers` are further cells, by grade id. An error ends only its own cell."""
        self.limits = Limits()
        self.incidents, self.doubts = [], []
        self.note_doubt, self.off_the_record = self.doubts.append, contextlib.nullcontext
        self.scratch = SimpleNamespace(files={})
        self._versions = {}
        self.cells = [
            {"cell_type": "code", "source": text, "metadata": {"nbgrader": {"grade_id": name, "solution": True}}}
            for name, text in {"": source, **answers}.items()
        ]
        self.cells_so_far, self.code_so_far = lambda: self.cells, lambda: [source, *answers.values()]
        self._run_cells()
        self._requests, self._replies = queue.SimpleQueue(), queue.SimpleQueue()
        self._kernel = None

    def _run_cells(self):
        self.namespace = {"np": np, "hang": hang, "__name__": "__main__"}
        exec(self.cells[0]["source"], self.namespace)
        for cell in self.cells[1:]:
            with contextlib.suppress(Exception):
                exec(self._versions.get(cell["source"], cell["source"]), self.namespace)

    def close(self):
        self._kernel = None

    def start_afresh(self):
        self.close()
        self._run_cells()

    use_versions = Run.use_versions

    def ready_kernel(self):
        line = SimpleNamespace(receive=self._requests.get, send=self._replies.put)
        self._kernel = self._kernel or Switchboard(line, self.namespace, SimpleNamespace(note_error=lambda _: None))
        return self._kernel

    @contextlib.contextmanager
    def calling(self, conversation, seconds):
        kernel = self.ready_kernel()
        thread = threading.Thread(target=lambda: kernel.serve(self._requests.get()), daemon=True)
        thread.start()
        try:
            yield lambda data: self._exchange(conversation + data)
        except Stopped:
            self._kernel = None
            raise
        finally:
            self._requests.put(CELL)
            thread.join(10)

    def _exchange(self, data):
        self._requests.put(data)
        reply = self._replies.get(timeout=10)
        if b'"Hung"' in reply:
            raise OutOfTime("ran for more than 5 seconds")
        return reply.removeprefix(ANSWER)


def calls_of(source, is_solution=False):
    functions = {"f"}.union(*map(names_bound, filter(defines_function, statements_that_run(source))))
    return Calls(RunInThread(source), Background(functions), is_solution)


def student_of(source, is_solution=False):
    return Student(calls_of(source, is_solution))
