"""Sets deadlines, extensions, and times of handing in."""

from collections.abc import Collection
from datetime import datetime

from autograder.formats.dates import in_full, now
from autograder.model.errors import Refusal
from autograder.record.class_facts import CLASS
from autograder.record.facts import Deadline, Extension, Received
from autograder.record.groups import team_of, with_same_work
from autograder.record.record import Record
from autograder.record.standing import Standing


def deadline_version(deadline: Deadline | None) -> str:
    """Changes when the class's deadline does."""
    return f"{deadline.due} {deadline.is_waived}" if deadline else "unset"


def set_deadline(
    record: Record, assignment: str, due: datetime | None, reason: str = "", shown: str = ""
) -> list[Standing]:
    """Set the class's deadline, or say that there is none. Returns everyone's standing.

    A form gives as `shown` the version of the deadline on its page, and is refused if that has changed since.
    """
    deadline = Deadline(due, is_waived=due is None)
    with record.assignment(record.course.require(assignment)) as opened:
        present = opened.facts.deadline
        if present and shown not in ("", deadline_version(present)):
            by = [entry.by for entry in opened.facts.entries(CLASS) if isinstance(entry.fact, Deadline)][-1]
            time = in_full(present.due, record.course.zone) if present.due else "none"
            change = f"Since this page was loaded, {by} has set the deadline to {time}."
            raise Refusal(f"Nothing was saved. {change} Reload the page, and look again.")
        if present != deadline:
            opened.facts.add(CLASS, deadline, reason)
        return opened.standings()


def extend(record: Record, assignment: str, student: str, due: datetime | None, reason: str = "") -> Standing:
    """Give one student a deadline of their own, or take it back. It counts while it is later than the class's."""
    name = record.course.require(assignment)
    key = record.find(student, name)
    with record.assignment(name, [key]) as opened:
        if opened.standing(key).extension != due:
            opened.facts.add(key, Extension(due), reason)
        return opened.standing(key)


def set_handed_in(
    record: Record, assignment: str, student: str | None, time: datetime | None, reason: str = ""
) -> list[Standing]:
    """Say when the attempt that counts was handed in: for one student, or for all whose lateness is unknown."""
    name = record.course.require(assignment)
    if time is None and not student:
        raise Refusal("A time can be removed for only one student at once. Name the student with --student.")
    if student:
        return set_handed_in_for(record, name, [record.find(student, name)], time, reason)
    with record.locks.writing():
        with record.assignment(name) as opened:
            untimed = [standing.key for standing in opened.standings() if standing.is_untimed]
        return set_handed_in_for(record, name, untimed, time, reason)


def set_handed_in_for(
    record: Record, assignment: str, keys: Collection[str], time: datetime | None, reason: str = ""
) -> list[Standing]:
    """Say when the students with these keys handed in the attempts that count. None takes that back."""
    name = record.course.require(assignment)
    if time and time > now():
        raise Refusal(f"{in_full(time, record.course.zone)} is in the future. Check the date.")
    with record.assignment(name, team_of(record, name, *keys)) as opened:
        for standing in with_same_work(opened, keys):
            if standing.attempt is None:
                raise Refusal(f"{standing.person.id!r} has no submission of {name}. Check the id, or collect it first.")
            if standing.attempt.received != time:
                opened.facts.add(standing.key, Received(standing.attempt.work, time), reason)
        return opened.standings()
