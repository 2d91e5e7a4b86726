"""Work that outlasts a request, such as grading. Each assignment has one job at a time."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.formats.dates import now
from autograder.model.errors import Refusal, explained
from autograder.model.progress import OnProgress
from autograder.workflow.advice import Findings
from autograder.workflow.attention import Problem
from autograder.workflow.summaries import Summary, as_lines

COURSE = ""  # in the place of an assignment, for what concerns them all


@dataclass(frozen=True)
class Outcome(Summary):
    """What a job tells when it has ended."""

    problems: Sequence[str] = ()  # what needs a person
    is_failure: bool = False
    has_concerns: bool = False  # which the queue shows, for as long as they last

    @classmethod
    def of(cls, summary: Summary, problems: Sequence[Problem], notes: Sequence[str] = ()) -> "Outcome":
        return cls(summary.message, [*summary.notes, *notes], summary.lists, as_lines(problems))

    @classmethod
    def of_findings(cls, summary: Summary, findings: Findings, notes: Sequence[str] = ()) -> "Outcome":
        return replace(cls.of(summary, findings.problems, notes), has_concerns=bool(findings.concerns))


@dataclass
class Job:
    title: str  # such as "Grading"
    user: str
    holds_record: bool = False  # whether every page that reads the record would wait for its end
    can_stop: bool = False
    started: datetime = field(default_factory=now)
    done: int = 0
    total: int = 0  # zero while it is not known
    stopped_by: str = ""
    outcome: Outcome | None = None


class Jobs:
    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}  # by assignment
        self.earlier: dict[str, list[Job]] = {}  # by assignment: the last one of each other title, the newest first
        self.is_server_ending: Callable[[], bool] = lambda: False
        self._lock = threading.Lock()

    def start(
        self,
        assignment: str,
        title: str,
        user: str,
        work: Callable[[OnProgress], Outcome],
        holds_record: bool = False,
        can_stop: bool = False,
    ) -> None:
        job = Job(title, user, holds_record, can_stop)
        self.add(assignment, job)
        # A workflow may be stopped at any point, so it need not keep the server from ending.
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()

    def add(self, assignment: str, job: Job) -> None:
        """Make this the assignment's latest job. Refuses while another is under way."""
        with self._lock:
            if last := self.latest.get(assignment):
                if last.outcome is None:
                    raise Refusal(
                        f"{last.title} is still running. {last.user} started it. Try again when it has finished."
                    )
                before = [last, *self.earlier.get(assignment, [])]
                self.earlier[assignment] = [each for each in before if each.title != job.title]
            self.latest[assignment] = job

    def snapshot(self) -> dict[str, Job]:
        """The latest jobs as they are now, for a page that must not see one end while it is made."""
        with self._lock:
            return {name: replace(job) for name, job in self.latest.items()}

    def _run(self, job: Job, work: Callable[[OnProgress], Outcome]) -> None:
        def on_progress(done: int, total: int) -> None:
            job.done, job.total = done, total
            if job.stopped_by or self.is_server_ending():
                who = job.stopped_by or "the server"
                raise Refusal(f"{job.title} was stopped by {who}. Everything that was recorded until then is kept.")

        try:
            job.outcome = work(on_progress)
        except Exception as error:
            if not (isinstance(error, Refusal) or self.is_server_ending()):
                logging.getLogger(__name__).exception("%s failed", job.title)
            job.outcome = Outcome(explained(error), is_failure=True)
