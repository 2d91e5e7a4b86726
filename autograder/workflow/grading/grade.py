"""Grades what is new or has changed."""

from dataclasses import dataclass

from autograder.grade.batch import Batch, job_for
from autograder.grade.pool import Pool
from autograder.model.errors import Refusal
from autograder.model.progress import OnProgress, ignore_progress
from autograder.record.facts import Grading, latest
from autograder.record.groups import share_work, team_of
from autograder.record.left_out import unsettled
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.advice import Findings
from autograder.workflow.attention import Problem, needs_a_person, unknown_senders


@dataclass
class GradedClass(Findings):
    standings: list[Standing]
    ran: set[str]  # the keys of the students whose work was run
    before: dict[str, float | None]  # their last automatic scores, by key
    notes: list[Problem]  # on the hidden asserts that the judge cannot settle


def grade(
    record: Record,
    assignment: str,
    pool: Pool,
    *,
    student: str | None = None,
    force: bool = False,
    sandbox: bool = True,
    on_progress: OnProgress = ignore_progress,
) -> GradedClass:
    """Grade the class, or one student. With `force`, even what has not changed is run."""
    name, sandbox = record.course.require(assignment), sandbox and record.course.limits.sandbox
    share_work(record, name)  # which a person may have put into one member's folder
    only = team_of(record, name, record.find(student, name)) if student else None
    problems: list[Problem] = []
    notes: list[Problem] = []
    with record.locks.grading(name):
        with record.assignment(name, only) as opened:
            terms, standings = opened.terms, opened.standings()
            jobs = [job for each in standings if (job := job_for(opened, each, sandbox, force or _met_obstacles(each)))]
            strays = [] if student else unsettled(opened.facts)
            last = {job.key: latest(Grading, opened.facts.entries(job.key)) for job in jobs}
        if not any(standing.attempt for standing in standings):
            whose = f"from {student!r} " if student else ""
            raise Refusal(f"There is no submission {whose}for {name}. Run `autograder collect {name}` first.")
        if jobs:
            del opened, standings  # a large class's results need not be held twice
            batch = Batch(record, name, pool, len(jobs) + 1, sandbox)
            batch.run(jobs, on_progress)
            with record.assignment(name, only) as opened:
                terms, standings = opened.terms, opened.standings()
            notes = list(batch.notes)
            problems = [("the source notebook", warning) for warning in batch.warnings]
            problems += [
                _differs(name, each.person.id, batch.differing[each.key])
                for each in standings
                if each.key in batch.differing
            ]
    before = {key: graded.score for key, graded in last.items() if graded}
    concerns = unknown_senders(strays) + needs_a_person(terms, standings)
    return GradedClass(standings, set(last), before, notes, assignment=name, problems=problems, concerns=concerns)


def _met_obstacles(standing: Standing) -> bool:
    """Did the last run meet obstacles? Only running the work again can show whether they are still there."""
    return bool(standing.result and standing.result.obstacles and standing.override is None)


def _differs(assignment: str, student: str, score: float | None) -> Problem:
    got = "no score" if score is None else f"{score:g} points"
    step = f"To take the new result, run `autograder grade {assignment} --student {student} --force`."
    return (
        student,
        f"the notebook was run again only to rebuild autograded/, and this time got {got}. "
        f"Its earlier score still counts. {step}",
    )
