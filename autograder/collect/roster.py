"""Imports students: all of a file's, or none."""

import dataclasses
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.collect.directory import Directory
from autograder.formats.class_list import ClassList, Listed
from autograder.model.errors import Refusal
from autograder.model.person import Person, is_usable_id
from autograder.record.gradebook import Gradebook


@dataclass(frozen=True)
class Imported:
    lms: str
    people: list[Person]
    added: int


def import_roster(gradebook: Gradebook, path: Path) -> Imported:
    listing, directory = ClassList(path), Directory(gradebook.people().values())
    mailboxes = Counter(_mailbox(email) for email in {each.person.email.casefold() for each in listing.students})
    chosen: dict[str, tuple[Listed, Person]] = {}
    faults = []
    for listed in listing.students:
        person, row = listed.person, f"row {listed.row + 1}"
        known = directory.identify(listed)
        if person.id and person.id not in known and len(known) == 1 and directory.by("email", person.email) == known:
            known = known if directory.may_be_called(min(known), person.name) else set()
        if len(known) == 1:
            person = dataclasses.replace(person, id=known.pop())
        elif not person.id:
            person = dataclasses.replace(person, id=_id_from_email(listing, person, mailboxes, directory))
        if not person.id:
            faults.append(f"{row} has no id.")
        elif re.fullmatch(r"\d[.,]\d+E\+?\d+", person.id, re.IGNORECASE):
            faults.append(f"{row}: a spreadsheet has rounded the id to {person.id}. Format the column as text.")
        elif not is_usable_id(person.id):
            faults.append(f"{row}: the id {person.id!r} cannot name a folder. It may hold none of / \\ + * ? [ ].")
        elif (twin := chosen.setdefault(person.id.casefold(), (listed, person)))[1] != person:
            faults.append(f"{row} and row {twin[0].row + 1} give different students the id {person.id!r}.")
    if faults:
        more = [f"... and {len(faults) - 10} more."] if len(faults) > 10 else []
        raise Refusal("\n".join([f"Nobody was imported. Mend {path.name}, and import it again:", *faults[:10], *more]))
    people = [person for _, person in chosen.values()]
    gradebook.enrol(people)
    return Imported(listing.lms, people, sum(person.id not in directory.people for person in people))


def _id_from_email(listing: ClassList, person: Person, mailboxes: Counter[str], directory: Directory) -> str:
    """For a sheet with no ids. Where others have one, a missing id is a slip and not to be papered over."""
    if listing.lms != "Moodle" and any(each.ids for each in listing.students):
        return ""
    mailbox = _mailbox(person.email)
    if not mailbox:
        return person.lms_user_id.replace(" ", "-")
    taken = any(not directory.may_be_called(student, person.name) for student in directory.by("id", mailbox))
    return (person.email.casefold() if mailboxes[mailbox] > 1 or taken else mailbox).replace("+", "-")


def _mailbox(email: str) -> str:
    return email.partition("@")[0].casefold()
