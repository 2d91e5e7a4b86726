"""Grades some students' submissions of one assignment, and records them as they finish."""

import dataclasses
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from autograder.course.course import Course
from autograder.course.source import fingerprint, load_assignment
from autograder.grade.pool import Pool
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal, Unreadable
from autograder.model.result import Graded, Result, Status
from autograder.record.gradebook import Gradebook
from autograder.record.layout import sync_layout
from autograder.record.receipt import work_fingerprint
from autograder.record.standing import Standing, State
from autograder.record.writer import Finished, Writer
from autograder.scoring.worker import Worker

COMMIT_SECONDS = 1
COMMIT_BYTES = 50 << 20


def is_stale(standing: Standing, sandbox: bool) -> bool:
    if (result := standing.result) is None:
        return standing.state is State.UNGRADED
    return result.status is Status.ERROR or (sandbox and not result.sandboxed)


class Batch:
    def __init__(self, course: Course, name: str, pool: Pool, tasks: int, sandbox: bool = True) -> None:
        self.course, self.pool = course, pool
        self.fingerprint = fingerprint(course, name)  # first: an edit from now on makes the results stale
        self.assignment = load_assignment(course, name, sandbox)
        self.window = 2 * pool.prepare(self.assignment, tasks)
        self.warnings: list[str] = []
        # The instructor's own solution runs beside the first submissions. Nothing is recorded before it passes.
        self._trial: Future[list[str]] | None = pool.submit(Worker.try_solution, self.assignment)

    def run(self, gradebook: Gradebook, students: list[str], on_each: Callable[[], None] = lambda: None) -> None:
        writer = Writer(self.course, gradebook, self.assignment.name, self.fingerprint)
        waiting: list[Finished] = []
        size, written = 0, time.monotonic()
        for finished in self._grade(students):
            if self._trial:
                self.warnings = judge_trial(self.assignment, self._trial.result())
                self._trial = None
                sync_layout(gradebook, self.assignment)
                gradebook.commit()
            if finished:
                waiting.append(finished)
                size += sum(map(len, finished.graded.files.values()))
                on_each()
            if waiting and (size > COMMIT_BYTES or time.monotonic() - written > COMMIT_SECONDS):
                writer.record(waiting)
                waiting, size, written = [], 0, time.monotonic()
        if waiting:
            writer.record(waiting)

    def _grade(self, students: list[str]) -> Iterator[Finished | None]:
        """Only a few submissions are in memory at a time. None is yielded while all of them are slow."""
        running: dict[Future[Graded], tuple[str, str]] = {}
        queued = students[::-1]
        while queued or running:
            while queued and len(running) < self.window:
                student = queued.pop()
                try:
                    files = self.course.read_submission(self.assignment.name, student)
                except Unreadable as error:
                    yield Finished(student, str(error), Graded(Result(Status.UNREADABLE, str(error))))
                else:
                    running[self.pool.submit(Worker.grade, self.assignment, files)] = (student, work_fingerprint(files))
            done, _ = wait(running, COMMIT_SECONDS, FIRST_COMPLETED)
            yield None
            for future in done:
                yield Finished(*running.pop(future), _outcome(future))


def _outcome(future: Future[Graded]) -> Graded:
    try:
        return future.result()
    except Exception as error:  # such as a cluster that lost every worker that tried it
        return Graded(Result(Status.ERROR, f"{error} Grade again."))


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
