"""Work that outlasts a request, such as grading. Each assignment has one job at a time."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.model.errors import Refusal, explained
from autograder.workflow.grade import OnProgress


@dataclass(frozen=True)
class Outcome:
    """What a job tells when it has ended."""

    message: str
    notes: Sequence[str] = ()
    is_failure: bool = False


@dataclass
class Job:
    title: str  # such as "Grading"
    user: str
    done: int = 0
    total: int = 0  # zero while it is not known
    outcome: Outcome | None = None

    def on_progress(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Jobs:
    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}  # by assignment
        self._lock = threading.Lock()

    def start(self, assignment: str, title: str, user: str, work: Callable[[OnProgress], Outcome]) -> None:
        with self._lock:
            if (running := self.latest.get(assignment)) and running.outcome is None:
                raise Refusal(f"{running.title} is under way, started by {running.user}. Try again when it has ended.")
            job = self.latest[assignment] = Job(title, user)
        # A workflow may be stopped at any point, so it need not keep the server from ending.
        threading.Thread(target=_run, args=(job, work), daemon=True).start()


def _run(job: Job, work: Callable[[OnProgress], Outcome]) -> None:
    try:
        job.outcome = work(job.on_progress)
    except Exception as error:
        if not isinstance(error, Refusal):
            logging.getLogger(__name__).exception("%s failed", job.title)
        job.outcome = Outcome(explained(error), is_failure=True)
