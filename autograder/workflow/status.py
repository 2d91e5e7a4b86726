"""How far each assignment has come, and what comes next."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from autograder.grade.batch import job_for
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.record import Record
from autograder.record.standing import State
from autograder.workflow.attention import Concern, needs_a_person
from autograder.workflow.collect import waiting_in_exchange
from autograder.workflow.returning import EXPORT, FEEDBACK, is_sent

DEAL_WITH_PROBLEMS = 'do what is listed above, under "Needs a person"'


@dataclass(frozen=True)
class Progress:
    is_released: bool
    due: datetime | None
    counts: dict[str, int]  # of students, by their status
    problems: list[Concern]
    next_step: str


@dataclass(frozen=True)
class CourseStatus:
    on_roster: int
    not_on_roster: list[str]  # known only from their work
    assignments: dict[str, Progress]


def course_status(record: Record) -> CourseStatus:
    assignments = {}
    for name in record.course.assignments():
        with record.assignment(name) as opened:
            assignments[name] = _progress(opened)
    with record.roster() as roster:
        others = sorted(person.id for person in roster.people.values() if not person.is_on_roster)
        return CourseStatus(len(roster.on_roster()), others, assignments)


def _progress(opened: AssignmentRecord) -> Progress:
    facts, name, standings = opened.facts, opened.facts.assignment, opened.standings()
    is_released = bool(facts.gradebook.notebooks(name)) and facts.course.release(name).is_dir()
    handed_in = [standing for standing in standings if standing.attempt]
    counts = Counter(standing.status for standing in standings if is_released or handed_in)
    problems = needs_a_person(opened.terms, standings)
    if waiting := len(waiting_in_exchange(opened)):
        counts["waiting in the exchange"] = waiting
        step = f"autograder collect {name}"
    elif not handed_in:
        step = (
            f"autograder collect {name} [ZIP_OR_FOLDER], once students have handed in"
            if is_released
            else f"autograder release {name}"
        )
    elif any(job_for(opened, standing, sandbox=False) for standing in handed_in):
        step = f"autograder grade {name}"
    elif counts[State.HELD] or not any(standing.is_graded for standing in standings):
        step = DEAL_WITH_PROBLEMS
    elif counts[State.UNMARKED]:
        step = f"autograder mark {name}"
    elif not is_sent(facts, FEEDBACK, standings):
        step = f"autograder feedback {name}"
    elif not is_sent(facts, EXPORT, standings):
        step = f"autograder export {name}"
    else:
        step = DEAL_WITH_PROBLEMS if problems else "nothing; grades and feedback are out"
    return Progress(is_released, facts.deadline.due if facts.deadline else None, dict(counts), problems, step)
