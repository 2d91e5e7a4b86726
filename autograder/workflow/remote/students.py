"""Takes the roster from the LMS, and tells which of our students each of its users is."""

import contextlib
import dataclasses
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from autograder.formats.text import some
from autograder.lms.remote.base import NEVER, RemoteSubmission
from autograder.model.directory import Directory, Disagreement
from autograder.model.errors import Refusal
from autograder.model.person import Person
from autograder.record.record import Record
from autograder.workflow.attention import Problem
from autograder.workflow.remote.connection import Linked, open_course, read_connection
from autograder.workflow.term.roster import Imported, import_people


@dataclass(frozen=True)
class RemoteClass:
    """An assignment's submissions in the LMS."""

    everyone: list[RemoteSubmission]
    ours: dict[str, RemoteSubmission]  # by the student's key
    people: dict[str, Person]  # by key
    problems: list[Problem]
    earliest_due: datetime  # the class's deadline, since an extension only ever adds time; or NEVER


def take_roster(record: Record, trust_ids: bool = False) -> Imported:
    """Import the LMS's students, by the same rules as a sheet. Nobody is dropped."""
    if read_connection(record.course) is None:
        raise Refusal("Name the roster's file, or first connect to your LMS with `autograder connect`.")
    with open_course(record.course) as remote:
        lms, people = remote.name, remote.students()
    if not people:
        raise Refusal(f"The course has no students in {lms} yet.")
    imported = import_people(record, dict(enumerate(map(_tidied, people))), f"{lms}'s roster", trust_ids)
    listed = {person.id for person in imported.people}
    with record.roster() as roster:
        present = [person.id for person in roster.on_roster() if roster.keys[person.id] not in roster.dropped]
    if gone := sorted(set(present) - listed):
        imported.notes.append(f"{lms} does not list these students, who stay until you drop them: {some(gone)}")
    return imported


def _tidied(person: Person) -> Person:
    """Without stray spaces, and without the halves of characters that JSON can hold and UTF-8 cannot."""

    def tidy(text: str) -> str:
        return " ".join(text.encode(errors="replace").decode().split())

    return dataclasses.replace(
        person,
        first_name=tidy(person.first_name),
        last_name=tidy(person.last_name),
        email=tidy(person.email),
        other_ids=tuple(map(tidy, person.other_ids)),
        section=tidy(person.section),
    )


def read_class(record: Record, linked: Linked) -> RemoteClass:
    """A user is a student of ours if the roster has their number, and the rest of what it says of them agrees."""
    users, everyone = linked.remote.students(), linked.remote.submissions(linked.assignment)
    with record.roster() as roster:
        directory, keys = Directory(roster.on_roster()), dict(roster.keys)
        people, dropped = dict(roster.people), set(roster.dropped)
    found = {}
    for user in users:
        with contextlib.suppress(Disagreement):
            students = [
                each for each in directory.identify(user) if directory.people[each].lms_user_id == user.lms_user_id
            ]
            if len(students) == 1:
                found[user.lms_user_id] = keys[students[0]]
    claims = Counter(found.values())
    found = {user: key for user, key in found.items() if claims[key] == 1}
    ours = {found[each.user]: each for each in everyone if each.user in found and found[each.user] not in dropped}
    problems = []
    if unknown := [str(user) for user in users if user.lms_user_id not in found]:
        step = "Run `autograder roster`, and then try again."
        problems.append(
            (
                some(unknown),
                f"{linked.remote.name} lists them, but they do not clearly match anyone on the roster. {step}",
            )
        )
    dues = [linked.assignment.due or NEVER, *(each.due for each in ours.values() if each.due)]
    return RemoteClass(everyone, ours, people, problems, min(dues))
