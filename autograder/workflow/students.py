"""Corrects who is who: a wrong id, or two records of one person."""

from dataclasses import dataclass

from autograder.model.errors import Refusal
from autograder.model.names import names_agree, names_overlap
from autograder.model.person import Person, is_usable_id
from autograder.record.identity import change_identities
from autograder.record.record import Record
from autograder.record.roster import combined
from autograder.workflow.attention import Problem, explain


@dataclass(frozen=True)
class Joined:
    person: Person
    had_record: bool  # or else an id that nobody had was added
    problems: list[Problem]


def rename(record: Record, student: str, new_id: str, reason: str = "") -> Person:
    """Give a student another id. Their work and marks follow, and the old id still finds them."""
    _require_usable(new_id)
    with record.locks.writing():
        key = record.find(student)
        with record.roster() as roster:
            person = roster.people[key]
            holders = [each for each in roster.keys if each.casefold() == new_id.casefold() and each != person.id]
            if holders:
                holder = roster.people[roster.keys[holders[0]]]
                raise Refusal(
                    f"{holder} has that id. If they are one person, run `autograder merge {person.id} {holder.id}`."
                )
        renamed = combined(Person(new_id), person)
        change_identities(record, {key: renamed}, [], {}, reason)
    return renamed


def merge(record: Record, other_id: str, student: str, reason: str = "", force: bool = False) -> Joined:
    """Make `other_id` another id of the student. A record that has it is merged into theirs."""
    _require_usable(other_id)
    with record.locks.writing():
        into = record.find(student)
        record.find_folders()
        with record.roster() as roster:
            person = roster.people[into]
            key = roster.find(other_id) if other_id in roster.keys or roster.directory.by_id(other_id) else None
            other = roster.people[key] if key else None
        if key is None or other is None:
            change_identities(record, {into: combined(person, Person(other_id))}, [], {}, reason)
        elif key != into:
            if not force and _seem_different(other, person):
                raise Refusal(
                    f"{other} and {person} seem to be two people, and a merge cannot be undone. "
                    "If they are one, add --force."
                )
            change_identities(record, {}, [], {key: into}, reason)
        problems = []
        for name in record.course.assignments():
            with record.assignment(name, [into]) as opened:
                standing = opened.standing(into)
            person = standing.person
            problems += [(name, explain(name, person.id, hold)) for hold in standing.holds]
    return Joined(person, other is not None, problems)


def _seem_different(one: Person, other: Person) -> bool:
    if one.email and other.email:
        return one.email.casefold() != other.email.casefold()
    if one.is_on_roster and other.is_on_roster:
        return not names_agree(one.name, other.name)
    return not (names_agree(one.known_name, other.known_name) or names_overlap(one.known_name, other.known_name))


def _require_usable(student: str) -> None:
    if not is_usable_id(student):
        raise Refusal(f"{student!r} cannot be an id, since it must name a folder. It may hold none of / \\ + * ? [ ].")
