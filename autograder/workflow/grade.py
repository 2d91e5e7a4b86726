"""Grades what is new or has changed."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.grade.batch import Batch, needs_running
from autograder.grade.pool import Pool
from autograder.model.errors import Refusal
from autograder.record.facts import Graded, latest
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.attention import Problem, needs_a_person

OnProgress = Callable[[int, int], None]  # how many are done, and of how many


@dataclass(frozen=True)
class GradedClass:
    assignment: str
    standings: list[Standing]
    ran: set[str]  # the keys of the students whose work was run
    before: dict[str, float | None]  # their last automatic scores, by key
    problems: list[Problem]


def grade(
    record: Record,
    assignment: str,
    pool: Pool,
    *,
    student: str | None = None,
    force: bool = False,
    sandbox: bool = True,
    on_progress: OnProgress = lambda done, total: None,
) -> GradedClass:
    """Grade the class, or one student. With `force`, even what has not changed is run."""
    name, sandbox = record.course.require(assignment), sandbox and record.course.limits.sandbox
    only = [record.find(student, name)] if student else None
    warnings = []
    with record.locks.grading(name):
        with record.assignment(name, only) as opened:
            handed_in = [each.key for each in opened.standings() if each.attempt]
            stale = [
                key
                for key in handed_in
                if opened.folders.has_files(key) and (force or needs_running(opened, key, sandbox))
            ]
            before = {key: graded.score for key in stale if (graded := latest(Graded, opened.facts.entries(key)))}
        if not handed_in:
            whose = f"from {student!r} " if student else ""
            raise Refusal(f"There is no submission {whose}for {name}. Run `autograder collect {name}` first.")
        terms, standings = opened.terms, opened.standings()
        if stale:
            del opened, standings  # a large class's results need not be held twice
            batch = Batch(record, name, pool, len(stale) + 1, sandbox)
            batch.run(stale, on_progress)
            warnings = [("the source notebook", warning) for warning in batch.warnings]
            with record.assignment(name, only) as opened:
                terms, standings = opened.terms, opened.standings()
    return GradedClass(name, standings, set(stale), before, warnings + needs_a_person(name, terms, standings))
