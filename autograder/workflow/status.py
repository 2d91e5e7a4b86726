"""How far each assignment has come, and what comes next."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from autograder.grade.batch import needs_running
from autograder.lms.exchange import waiting_in_folder
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.record import Record
from autograder.record.standing import State
from autograder.workflow.attention import Problem, needs_a_person
from autograder.workflow.returning import EXPORT, FEEDBACK, is_delivered


@dataclass(frozen=True)
class Progress:
    is_released: bool
    due: datetime | None
    counts: dict[str, int]  # of students, by their status
    problems: list[Problem]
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
    problems = needs_a_person(name, opened.terms, standings)
    if waiting := _waiting_in_exchange(opened):
        counts["waiting in the exchange"] = waiting
        step = f"autograder collect {name}"
    elif not handed_in:
        step = (
            f"autograder collect {name} [ZIP_OR_FOLDER], once students have handed in"
            if is_released
            else f"autograder release {name}"
        )
    elif any(
        opened.folders.has_files(each.key) and needs_running(opened, each.key, sandbox=False) for each in handed_in
    ):
        step = f"autograder grade {name}"
    elif counts[State.HELD] or not any(standing.is_graded for standing in standings):
        step = "see to what needs a person"
    elif counts[State.UNMARKED]:
        step = f"autograder mark {name}"
    elif not is_delivered(facts, FEEDBACK, standings):
        step = f"autograder feedback {name}"
    elif not is_delivered(facts, EXPORT, standings):
        step = f"autograder export {name}"
    else:
        step = "see to what needs a person" if problems else "nothing; grades and feedback are out"
    return Progress(is_released, facts.deadline.due if facts.deadline else None, dict(counts), problems, step)


def _waiting_in_exchange(opened: AssignmentRecord) -> int:
    """How many students have handed something in that is later than all that was collected from them."""
    facts, waiting = opened.facts, set()
    for delivery in waiting_in_folder(facts.course, facts.assignment):
        student = opened.roster.directory.sure_match(delivery.sender)
        arrivals = facts.attempts(opened.roster.keys[student]).arrivals() if student else []
        is_collected = any(each.time and delivery.time and each.time >= delivery.time for each in arrivals)
        if not is_collected and not facts.course.is_excluded(student or delivery.sender.login):
            waiting.add(delivery.sender)
    return len(waiting)
