"""Grades some students' submissions of one assignment, and records them as they finish."""

import dataclasses
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from autograder.course.source import fingerprint, load_assignment
from autograder.grade.pool import Pool
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal
from autograder.model.result import Graded, Result, Status
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.gradings import Finished, is_shown, record_gradings, record_layout
from autograder.record.record import Record
from autograder.record.work import Work
from autograder.scoring.worker import Worker

COMMIT_SECONDS = 2
COMMIT_BYTES = 50 << 20


def needs_running(opened: AssignmentRecord, key: str, sandbox: bool) -> bool:
    """Is the student's attempt new or changed, or its grading one that should be done over?"""
    graded = opened.grading(key)
    if graded is None or graded.status is Status.ERROR or not is_shown(opened, key):
        return True
    return sandbox and not opened.facts.results([graded.result])[graded.result].sandboxed


class Batch:
    def __init__(self, record: Record, name: str, pool: Pool, tasks: int, sandbox: bool = True) -> None:
        self.record, self.pool = record, pool
        self.source = fingerprint(record.course, name)  # first: an edit from now on makes the results stale
        self.assignment = load_assignment(record.course, name, sandbox)
        self.window = 2 * pool.prepare(self.assignment, tasks)
        self.warnings: list[str] = []
        # The instructor's own solution runs beside the first submissions. Nothing is recorded before it passes.
        self._trial: Future[list[str]] | None = pool.submit(Worker.try_solution, self.assignment)

    def run(self, keys: list[str], on_progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Grade the attempts of the students with these keys."""
        waiting: list[Finished] = []
        done, committed = 0, time.monotonic()
        for finished in self._grade(keys):
            self._await_trial()
            waiting += finished
            done += len(finished)
            on_progress(done, len(keys))
            size = sum(len(content) for each in waiting for content in each.graded.files.values())
            is_due = done == len(keys) or size > COMMIT_BYTES or time.monotonic() - committed > COMMIT_SECONDS
            if waiting and is_due:
                record_gradings(self.record, self.assignment.name, self.source, waiting)
                waiting, committed = [], time.monotonic()

    def _await_trial(self) -> None:
        if self._trial:
            self.warnings = judge_trial(self.assignment, self._trial.result())
            self._trial = None
            record_layout(self.record, self.assignment)

    def _grade(self, keys: list[str]) -> Iterator[list[Finished]]:
        """Yield what has finished, which is nothing while all are slow. Only a few are in memory at a time."""
        with self.record.roster() as roster:
            queued = [(key, roster.people[roster.current_key(key)].id) for key in reversed(keys)]
        running: dict[Future[Graded], tuple[str, str]] = {}
        while queued or running:
            while queued and len(running) < self.window:
                key, student = queued.pop()
                with self.record.locks.writing():  # or `collect` might be half way through replacing the folder
                    work = Work.read(self.record.course.submitted(self.assignment.name, student), self.record.course)
                running[self._submit(work)] = key, work.content.work
            done, _ = wait(running, COMMIT_SECONDS, FIRST_COMPLETED)
            yield [Finished(*running.pop(future), _outcome(future)) for future in done]

    def _submit(self, work: Work) -> Future[Graded]:
        if not work.refusal:
            return self.pool.submit(Worker.grade, self.assignment, work.with_notes())
        refused: Future[Graded] = Future()
        refused.set_result(Graded(Result(Status.UNREADABLE, work.refusal.cause, work.refusal.advice)))
        return refused


def _outcome(future: Future[Graded]) -> Graded:
    try:
        return future.result()
    except Exception as error:  # such as a cluster that lost every worker that tried it
        return Graded(Result(Status.ERROR, str(error), "Grade again."))


def judge_trial(assignment: Assignment, problems: list[str]) -> list[str]:
    """Refuse if the class would lose points through no fault of its own. Returns what is worth a warning."""
    if problems and assignment.limits.sandbox:
        free = dataclasses.replace(assignment, limits=dataclasses.replace(assignment.limits, sandbox=False))
        with Worker() as worker:
            if len(worker.try_solution(free)) < len(problems):
                raise Refusal(
                    "\n".join(["The source notebook passes outside the sandbox, but not inside it:", *problems])
                    + "\nIf it starts programs, set c.Autograder.allow_subprocesses = True in nbgrader_config.py. "
                    'If it reads files elsewhere, list them: c.Autograder.read_paths = ["/data"]. '
                    "It cannot use the network."
                )
    if problems and assignment.checked_cells:
        raise Refusal("\n".join(["The source notebook does not pass its own checks:", *problems]))
    return problems  # an ordinary nbgrader source need not hold solutions
