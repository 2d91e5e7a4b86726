"""Saves Formgrader's two dialogs: that of an assignment, and that of a student."""

import dataclasses
from datetime import datetime
from typing import Any

from autograder.course.course import fault_in_name
from autograder.formats.dates import parse_moment
from autograder.internals.nbgrader_tables import LONGEST_FIELD
from autograder.model.errors import Refusal
from autograder.model.person import Person, is_usable_id
from autograder.record.class_facts import CLASS
from autograder.record.facts import Deadline
from autograder.record.record import Record

Fields = dict[str, Any]


def save_assignment(record: Record, name: str, fields: Fields) -> None:
    """Make the assignment's folder if it is new, and set its deadline as `autograder due` does."""
    if fault := fault_in_name(name):
        raise Refusal(f"{name!r} cannot name an assignment: {fault}. Choose another name.")
    due, folder = _due(record, fields), record.course.source(name)
    is_adding = "name" in fields and "source_path" not in fields  # to edit, the page sends its whole row back
    if is_adding and folder.is_dir():
        raise Refusal(f"There is already an assignment {name}. To change its due date, press the pencil in its row.")
    folder.mkdir(parents=True, exist_ok=True)
    with record.assignment(name) as opened:
        if due != (opened.facts.deadline.due if opened.facts.deadline else None):
            opened.facts.add(CLASS, Deadline(due, is_waived=due is None), "in Formgrader")


def save_student(record: Record, student: str, fields: Fields) -> None:
    """Enrol a student, or change their name and email. Their other details stay."""
    details: Fields = {name: str(fields.get(name) or "").strip() for name in ("first_name", "last_name", "email")}
    if any(len(text) > LONGEST_FIELD or not text.isprintable() for text in details.values()):
        raise Refusal(f"A name or an email must be one line of at most {LONGEST_FIELD} characters.")
    is_adding = "id" in fields and "max_score" not in fields
    with record.roster() as roster:
        known = roster.people[roster.keys[student]] if student in roster.keys else None
        if known and not (is_adding and known in roster.on_roster()):
            roster.enrol(dataclasses.replace(known, sender=None, **details), why="in Formgrader")
        elif same := roster.directory.by_id(student):
            raise Refusal(
                f"There is already a student {min(same)}. To change their name, press the pencil in that row."
            )
        elif not is_usable_id(student):
            raise Refusal(f"{student!r} cannot be an id, since it has to name a folder. Use letters and digits.")
        else:
            roster.enrol(Person(student, **details), why="in Formgrader")


def _due(record: Record, fields: Fields) -> datetime | None:
    """The dialog's time, in the course's zone unless another zone or an offset stands beside it."""
    time, zone = fields.get("duedate_notimezone"), str(fields.get("duedate_timezone") or "").strip()
    if not time:
        return None
    if zone.isdigit():  # it would be read as a part of the date
        zone = f"+{zone}"
    other_zone = "" if zone == record.course.zone.key else zone
    return parse_moment(f"{str(time).replace('T', ' ')} {other_zone}".strip(), record.course.zone)
