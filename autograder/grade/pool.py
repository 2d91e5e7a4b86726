"""Workers on this machine."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from autograder import sandbox
from autograder.model.assignment import Assignment
from autograder.scoring.worker import Worker

Answer = TypeVar("Answer")


class Pool(Protocol):
    def prepare(self, assignment: Assignment, tasks: int) -> int:
        """Refuse unless the assignment can be graded safely. Returns how many tasks can run at once."""

    def submit(self, method: Callable[..., Answer], assignment: Assignment, *arguments: Any) -> Future[Answer]:
        """Call a method of Worker on whichever worker is free."""

    def close(self) -> None: ...


class LocalPool:
    """Each thread only waits for its worker process."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs
        self.started = time.monotonic()
        self._workers = [Worker()]  # the first warms up while the course is being read
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._idle.put(self._workers[0])
        self._threads: ThreadPoolExecutor | None = None

    def prepare(self, assignment: Assignment, tasks: int) -> int:
        from autograder.grade.capacity import default_jobs

        if assignment.limits.sandbox:
            sandbox.require(assignment.limits, assignment.secrets)
        while len(self._workers) < min(self.jobs or default_jobs(assignment.limits), tasks):
            self._workers.append(Worker())
            self._idle.put(self._workers[-1])
        self._threads = self._threads or ThreadPoolExecutor(len(self._workers))
        return len(self._workers)

    def submit(self, method: Callable[..., Answer], assignment: Assignment, *arguments: Any) -> Future[Answer]:
        def run() -> Answer:
            worker = self._idle.get()
            try:
                return method(worker, assignment, *arguments)
            finally:
                self._idle.put(worker)

        assert self._threads, "prepare comes first"
        return self._threads.submit(run)

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.hang_up()
        if self._threads:
            self._threads.shutdown()
        for worker in self._workers:
            worker.close()
