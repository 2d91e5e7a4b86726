"""Keeps workers warm with the assignment's form for practice, and runs submissions against it."""

import dataclasses
from concurrent.futures import Future

from autograder.course.course import Course
from autograder.course.source import fingerprint, load_assignment
from autograder.course.withheld import with_decoys, withheld_questions, without_files, without_hidden_tests
from autograder.formats.edition import EDITION_FILE
from autograder.grade.pool import Pool
from autograder.grade.trial import judge_trial
from autograder.model.assignment import Assignment, Files
from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Graded, Question, Result, Status, Trial
from autograder.scoring.worker import Worker
from autograder.workflow.handing_out.hidden_files.decision import find_hidden_files
from autograder.workflow.practice.course_state import installed_packages

MOST_WORKERS = 64


class Checker:
    """Runs submissions against one version of the assignment. Refuses if the solution fails its own checks."""

    def __init__(self, course: Course, name: str, pool: Pool, sandbox: bool) -> None:
        self._pool = pool
        source, whole = fingerprint(course, name), load_assignment(course, name, sandbox)
        self.workers = pool.prepare(whole, MOST_WORKERS)
        # A student's code could put a file that `release` keeps back into an error, which the page would show.
        kept_back = find_hidden_files(whole, pool).kept_back
        guarded = without_files(whole, kept_back)
        trial = self._try(whole)
        self.warnings = judge_trial(whole, trial)
        self._withheld = set(withheld_questions(whole, trial))
        if kept_back:
            self._withheld |= self._spoilt(with_decoys(whole, kept_back), trial.result)
        self._assignment = without_hidden_tests(guarded, self._withheld)
        # A test may need such a file in the kernel, or what a withheld test defines. It would fail for every student.
        while self._assignment != whole and (spoilt := self._spoilt(self._assignment, trial.result)):
            self._withheld |= spoilt
            self._assignment = without_hidden_tests(guarded, self._withheld)
        self.source = short_digest(source, sorted(self._withheld), installed_packages())
        self.not_checked = [each.label for each in trial.result.questions if not self._is_checked(each)]

    def start(self, files: Files) -> Future[Graded]:
        return self._pool.submit(Worker.grade, self._assignment, files)

    def for_the_student(self, result: Result, files: Files) -> Result:
        """Return what a page may show of a result. A question that is not checked keeps its name and has no score."""
        if result.status is Status.ERROR:  # its cause may quote a hidden check
            return Result(Status.ERROR)
        checked = {each.key for each in result.questions if self._is_checked(each)}
        doubtful = tuple(key for key in result.doubtful if key in checked)
        if doubtful:
            own = tuple(each for each in result.obstacles if _may_be_shown(each, files))
            return Result(result.status, obstacles=own, doubtful=doubtful)
        questions = tuple(each if each.key in checked else _blank(each) for each in result.questions)
        return Result(result.status, result.cause, questions=questions, repairs=result.repairs)

    def _is_checked(self, question: Question) -> bool:
        return not question.by_hand and question.key not in self._withheld

    def _try(self, assignment: Assignment) -> Trial:
        """Run the solution once for each worker, so that they are likely to be warm for the first submissions."""
        trials = [self._pool.submit(Worker.try_solution, assignment) for _ in range(self.workers)]
        return [trial.result() for trial in trials].pop()

    def _spoilt(self, form: Assignment, whole: Result) -> set[str]:
        """Find the checked questions on which the solution earns less in this form of the assignment."""
        trial = self._try(form)
        if trial.result.status is not whole.status:
            raise Refusal("\n".join(["The source notebook cannot be run for practice:", *trial.problems]))
        pairs = zip(trial.result.questions, whole.questions, strict=True)
        return {now.key for now, due in pairs if self._is_checked(now) and (now.score or 0) < (due.score or 0)}


def _may_be_shown(obstacle: Obstacle, files: Files) -> bool:
    """An obstacle whose name is not in the student's own files may come from a hidden test, but an edition cannot."""
    is_edition = obstacle.barrier is Barrier.DOUBT and EDITION_FILE in obstacle.subject
    return is_edition or any(obstacle.subject.encode(errors="replace") in content for content in files.values())


def _blank(question: Question) -> Question:
    return dataclasses.replace(question, score=None, answer="", output="", feedback="", verdicts=(), cells={})
