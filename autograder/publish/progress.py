"""How far an assignment has come, and what comes next."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.collect.exchange import waiting_in_exchange
from autograder.course.course import Course
from autograder.formats.folder import beside, replace_file
from autograder.record.gradebook import Gradebook
from autograder.record.standing import Standing, State, needs_a_person, standings


@dataclass(frozen=True)
class Progress:
    released: bool
    due: datetime | None
    counts: dict[str, int]
    attention: list[tuple[str, str]]
    next_step: str


def progress_of(course: Course, gradebook: Gradebook, name: str) -> Progress:
    stored, found = gradebook.assignment(name), standings(course, gradebook, name)
    released = bool(stored and stored.notebooks and course.release(name).is_dir())
    counts = Counter(standing.status for standing in found)
    handed_in = len(found) - counts[State.MISSING]
    if waiting := waiting_in_exchange(course, name, {s.person.id: s.handed_in for s in found}):
        counts["waiting in the exchange"] = waiting
    steps = {
        f"autograder collect {name}": waiting,
        f"autograder release {name}": not released and not handed_in,
        f"autograder collect {name} [ZIP_OR_FOLDER], once students have handed in": not handed_in,
        f"autograder grade {name}": counts[State.UNGRADED] or counts["grader error"],
        "see to what needs a person": not any(standing.is_graded for standing in found),
        f"autograder mark {name}": counts[State.UNMARKED],
        f"autograder feedback {name}": not is_current(course, name, "feedback", found),
        f"autograder export {name}": not is_current(course, name, "export", found),
    }
    step = next((step for step, is_due in steps.items() if is_due), "nothing; grades and feedback are out")
    shown = dict(+counts) if released or handed_in else {}
    return Progress(released, stored and stored.duedate, shown, needs_a_person(name, found), step)


def note_done(course: Course, name: str, step: str, found: list[Standing]) -> None:
    """Remember which grades a step was last run on."""
    replace_file(_path(course, name, step), _state(found))


def is_current(course: Course, name: str, step: str, found: list[Standing]) -> bool:
    return (path := _path(course, name, step)).exists() and path.read_bytes() == _state(found)


def _state(found: list[Standing]) -> bytes:
    facts = [(s.person.id, s.status, s.total, s.handed_in, s.entry and sorted(s.entry.remarks.items())) for s in found]
    return hashlib.sha256(repr(facts).encode()).hexdigest().encode()


def _path(course: Course, name: str, step: str) -> Path:
    return beside(course.outbox / name, step)
