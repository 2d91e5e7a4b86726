"""Corrects who is who: a wrong id, or two records of one person."""

import dataclasses
from dataclasses import dataclass

from autograder.model.directory import plain_id
from autograder.model.errors import Refusal
from autograder.model.names import names_agree, names_overlap
from autograder.model.person import Person, Sender, is_usable_id
from autograder.record.identity import change_identities
from autograder.record.record import Record
from autograder.record.roster import combined
from autograder.workflow.advice import with_commands
from autograder.workflow.attention import Problem, why_held


@dataclass(frozen=True)
class Joined:
    person: Person
    had_record: bool  # or else only an id was added
    taken_from: list[Person]  # those of whom it was another id until now
    problems: list[Problem]


def rename(record: Record, student: str, new_id: str, reason: str = "", force: bool = False) -> Person:
    """Give a student another id. Their work and marks follow, and the old id still finds them."""
    _require_usable(new_id)
    with record.locks.writing():
        key = record.find(student)
        with record.roster() as roster:
            person = roster.people[key]
            holders = [each for each in roster.people.values() if each.id.casefold() == new_id.casefold()]
            answering = [roster.directory.people[each] for each in roster.directory.by_id(new_id)]
        for holder in {*holders, *answering} - {person}:
            if holder in holders:
                step = f"If they are one person, run `autograder merge {person.id} {holder.id}`."
                raise Refusal(f"{holder} already has that id. {step}")
            if not force:
                raise Refusal(
                    f"{new_id} is another id of {holder}, who may still hand in work under it. To take it, add --force."
                )
        renamed = combined(Person(new_id), person)
        if person.sender:  # a roster that comes later will find them by this id
            renamed = dataclasses.replace(renamed, sender=Sender(person.sender.source, login=new_id))
        change_identities(record, {key: renamed}, [], {}, reason)
    return renamed


def merge(record: Record, other_id: str, student: str, reason: str = "", force: bool = False) -> Joined:
    """Make `other_id` another id of the student. A record whose own id it is, is merged into theirs."""
    _require_usable(other_id)
    with record.locks.writing():
        record.find_folders()
        into = record.find(student)
        with record.roster() as roster:
            people, person = roster.people, roster.people[into]
            holders = [roster.keys[each] for each in roster.directory.by_id(other_id) - {person.id}]
            owners = [key for key in holders if plain_id(people[key].id) == plain_id(other_id)]
        if owners:
            other = people[owners[0]]
            if not force and not _seem_one(other, person):
                raise Refusal(
                    f"{other} and {person} may be two people, and a merge cannot be undone. "
                    "If they are one, force the merge (--force)."
                )
            change_identities(record, {}, [], {owners[0]: into}, reason)
        else:
            updated = {key: _without_id(people[key], other_id) for key in holders}
            updated[into] = dataclasses.replace(combined(person, Person(other_id)), sender=person.sender)
            change_identities(record, updated, [], {}, reason)
        problems = []
        for name in record.course.assignments():
            with record.assignment(name, [into]) as opened:
                standing = opened.standing(into)
            person = standing.person
            held = with_commands(name, why_held(standing, standing.holds))
            problems += [(f"{who}, {name}", text) for who, text in held]
    return Joined(person, bool(owners), [] if owners else [people[key] for key in holders], problems)


def merge_records(record: Record, other_id: str, student: str, reason: str = "", force: bool = False) -> Joined:
    """Merge as a form proposed. If the other record is gone, `merge` would take its id from whoever has that now."""
    with record.locks.writing():
        with record.roster() as roster:
            is_gone = other_id not in roster.keys
        if is_gone:
            raise Refusal(
                f"Nothing was saved, since {other_id} was merged or renamed in the meantime. Reload the page."
            )
        return merge(record, other_id, student, reason, force)


def _seem_one(one: Person, other: Person) -> bool:
    """Is there good reason to take two records for one person? Two on the roster may be namesakes."""
    if one.email and other.email:
        return one.email.casefold() == other.email.casefold()
    if one.is_on_roster and other.is_on_roster:
        return plain_id(one.id) == plain_id(other.id) and names_agree(one.name, other.name)
    return names_agree(one.known_name, other.known_name) or names_overlap(one.known_name, other.known_name)


def _without_id(person: Person, other_id: str) -> Person:
    kept = tuple(each for each in person.other_ids if plain_id(each) != plain_id(other_id))
    return dataclasses.replace(person, other_ids=kept)


def _require_usable(student: str) -> None:
    if not is_usable_id(student):
        raise Refusal(
            f"{student!r} cannot be an id, since it must name a folder. It must not contain any of / \\ + * ? [ ]."
        )
