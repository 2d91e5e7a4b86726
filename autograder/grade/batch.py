"""Grades some students' submissions of one assignment, and records them as they finish."""

import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from autograder.course.source import fingerprint, load_assignment
from autograder.grade.pool import Pool
from autograder.grade.trial import judge_trial
from autograder.model.progress import OnProgress, ignore_progress
from autograder.model.result import Graded, Result, Status, Trial
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import Attempt
from autograder.record.facts import Grading
from autograder.record.gradings import Finished, is_shown, record_gradings, record_layout
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.work import Work, kept_folder
from autograder.scoring.worker import Worker

COMMIT_SECONDS = 2
COMMIT_BYTES = 50 << 20


@dataclass(frozen=True)
class Job:
    key: str  # the student's
    attempt: Attempt
    stands: Grading | None = None  # if only autograded/ is to be rebuilt: the grading that stays in force
    group: str = ""  # whose members' jobs for one attempt share a run


def job_for(opened: AssignmentRecord, standing: Standing, sandbox: bool, force: bool = False) -> Job | None:
    """What there is to run for a student: work that is new or changed, or a grading to do over or to show again."""
    key, attempt, result = standing.key, standing.attempt, standing.result
    if attempt is None or not opened.folders.has_files(key):
        return None
    if force or result is None or result.status is Status.ERROR or (sandbox and not result.sandboxed):
        return Job(key, attempt, group=standing.group)
    return None if is_shown(opened, key) else Job(key, attempt, opened.grading(key), standing.group)


class Batch:
    def __init__(self, record: Record, name: str, pool: Pool, tasks: int, sandbox: bool = True) -> None:
        self.record, self.pool = record, pool
        self.source = fingerprint(record.course, name)  # first: an edit from now on makes the results stale
        self.assignment = load_assignment(record.course, name, sandbox)
        self.window = 2 * pool.prepare(self.assignment, tasks)
        self.warnings: list[str] = []
        self.notes: list[tuple[str, str]] = []
        # By key: a rebuilt notebook's score, where it is not the one that stands.
        self.differing: dict[str, float | None] = {}
        self._ids: dict[str, str] = {}  # by key
        # The instructor's own solution runs beside the first submissions. Nothing is recorded before it passes.
        self._trial: Future[Trial] | None = pool.submit(Worker.try_solution, self.assignment)

    def run(self, jobs: list[Job], on_progress: OnProgress = ignore_progress) -> None:
        """Grade the attempts, and record them a few at a time."""
        waiting: list[Finished] = []
        done, committed = 0, time.monotonic()
        for finished in self._grade(jobs):
            self._await_trial()
            waiting += finished
            done += len(finished)
            on_progress(done, len(jobs))
            size = sum(len(content) for each in waiting for content in each.graded.files.values())
            is_due = done == len(jobs) or size > COMMIT_BYTES or time.monotonic() - committed > COMMIT_SECONDS
            if waiting and is_due:
                record_gradings(self.record, self.assignment.name, self.source, waiting)
                waiting, committed = [], time.monotonic()

    def _await_trial(self) -> None:
        if self._trial:
            self.warnings = judge_trial(self.assignment, self._trial.result())
            self.notes = self._trial.result().notes
            self._trial = None
            record_layout(self.record, self.assignment)

    def _grade(self, jobs: list[Job]) -> Iterator[list[Finished]]:
        """Yield what has finished, which is nothing while all are slow. Only a few are in memory at a time."""
        teams: dict[tuple[str, str], list[Job]] = defaultdict(list)
        for job in jobs:
            teams[job.group or job.key, job.attempt.work].append(job)
        queued = list(teams.values())[::-1]
        running: dict[Future[Graded], list[Job]] = {}
        while queued or running:
            while queued and len(running) < self.window:
                team = queued.pop()
                running[self._submit(team[0])] = team
            done, _ = wait(running, COMMIT_SECONDS, FIRST_COMPLETED)
            yield [self._finished(job, _outcome(future)) for future in done for job in running.pop(future)]

    def _submit(self, job: Job) -> Future[Graded]:
        work = self._read(job)
        if work.refusal:
            refused: Future[Graded] = Future()
            refused.set_result(Graded(Result(Status.UNREADABLE, work.refusal.cause, work.refusal.advice)))
            return refused
        attached = {name for arrival in job.attempt.arrivals for name in arrival.attached}
        files = {name: content for name, content in work.files.items() if name not in attached}
        return self.pool.submit(Worker.grade, self.assignment, files)

    def _read(self, job: Job) -> Work:
        """The attempt's files. Other commands may have replaced the student's folder, or their id, since we began."""
        course, name = self.record.course, self.assignment.name
        with self.record.locks.writing():
            if job.key in self._ids:
                work = Work.read(course.submitted(name, self._ids[job.key]), course)
                if work.content.work == job.attempt.work:
                    return work
            with self.record.roster() as roster:
                self._ids = {key: person.id for key, person in roster.people.items()}
                student = self._ids[roster.current_key(job.key)]
            kept = kept_folder(course, name, student, job.attempt.work)
            return Work.read(kept if kept.is_dir() else course.submitted(name, student), course)

    def _finished(self, job: Job, graded: Graded) -> Finished:
        if job.stands and graded.result.score != job.stands.score:
            self.differing[job.key] = graded.result.score
        return Finished(job.key, job.attempt.work, graded, job.stands)


def _outcome(future: Future[Graded]) -> Graded:
    try:
        return future.result()
    except Exception as error:  # such as a cluster that lost every worker that tried it
        return Graded(Result(Status.ERROR, str(error), "Grade again."))
