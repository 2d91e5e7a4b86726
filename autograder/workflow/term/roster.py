"""Imports students from a sheet: all of them, or none."""

import codecs
import dataclasses
import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.formats.text import looks_garbled, some
from autograder.lms.class_list import ClassList
from autograder.lms.grade_sheet import is_excusal, match_rows
from autograder.model.directory import Directory, Disagreement, mailbox
from autograder.model.errors import Refusal
from autograder.model.names import names_overlap, run_together
from autograder.model.person import Person, could_be_row_number, is_usable_id
from autograder.record.identity import change_identities
from autograder.record.record import Record
from autograder.record.roster import combined
from autograder.workflow.attention import Problem
from autograder.workflow.term.excusals import set_excused
from autograder.workflow.term.sheets import first_faults


@dataclass
class Imported:
    lms: str
    people: list[Person]
    added: int
    linked: dict[str, str] = field(default_factory=dict)  # the new ids of senders whose work came before the roster
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def import_roster(record: Record, path: Path, encoding: str | None = None, trust_ids: bool = False) -> Imported:
    """Add and update students, and give them the work that was collected before they were known.

    With `trust_ids`, a row is about the student who has its id, whatever its name and email are.
    """
    _require_encoding(encoding)
    listing = ClassList(path, encoding)
    notes = _check_encoding(listing)
    if listing.lms.has_sheet_per_assignment and not any(row.name or row.email for row in listing.students.values()):
        step = "Give it with --worksheet when you collect, and fill it in when you export."
        return Imported(listing.lms.name, [], 0, notes=[f"This worksheet is anonymous, so it names no student. {step}"])
    with record.locks.writing():
        imported = import_people(record, listing.students, path.name, trust_ids, listing.lms.has_ids)
        for assignment, students in _excused(record, listing).items():
            imported.problems += set_excused(record, assignment, dict.fromkeys(students, True), listing.lms.name)
            notes.append(f"The sheet excuses from {assignment}: {some(list(students.values()))}.")
    return dataclasses.replace(imported, lms=listing.lms.name, notes=notes)


def import_people(
    record: Record, rows: dict[int, Person], source: str, trust_ids: bool = False, has_ids: bool = True
) -> Imported:
    """Import students, given by their rows in `source`. `has_ids` says that a row without an id is an error."""
    with record.locks.writing():
        record.find_folders()
        with record.roster() as roster:
            known, keys = Directory(roster.on_roster()), dict(roster.keys)
            senders = [person for person in roster.people.values() if person.sender]
        people = _people(rows, source, known, trust_ids, has_ids)
        directory = Directory((known.people | people).values())
        links, problems = _links(senders, directory)
        for sender in senders:
            holders = directory.by_id(sender.id)
            if holders and links.get(sender.id) not in holders:
                _move_aside(record, keys, sender, links)
        updated, new, merges = _changes(people, links, keys, record)
        change_identities(record, updated, new, merges, f"from {source}")
    added = sum(student not in known.people for student in people)
    linked = {old: student for old, student in links.items() if old != student}
    return Imported("", list(people.values()), added, linked, problems=problems)


def _excused(record: Record, listing: ClassList) -> dict[str, dict[str, str]]:
    """For each assignment that has a column in the sheet, the ids of the students whom it excuses, by key."""
    if not listing.lms.excused_mark:
        return {}
    with record.roster() as roster:
        rows, keys = match_rows(listing, roster.directory).students, dict(roster.keys)
    columns, excused = listing.grade_columns(), {}
    for assignment in record.course.assignments():
        own = [column for column in columns if run_together(column.title) == run_together(assignment)]
        if len(own) == 1:
            students = [student for row, student in rows.items() if is_excusal(listing.sheet.cell(row, own[0].index))]
            if students:
                excused[assignment] = {keys[student]: student for student in students}
    return excused


def _require_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise Refusal(
            f"{encoding!r} is not a known encoding. Use a name such as cp1250, shift_jis or mac_roman."
        ) from None


def _check_encoding(listing: ClassList) -> list[str]:
    """Check the names of a file that is not Unicode. Refuse garbled ones, and list the other accented ones."""
    names = [person.name for person in listing.students.values() if not person.name.isascii()]
    if not (listing.sheet.is_western and names):
        return []
    step = "save it as CSV UTF-8, or name its encoding, such as cp1250, with --encoding"
    if garbled := [name for name in names if looks_garbled(name)]:
        raise Refusal(
            f"{listing.sheet.name} is not UTF-8, and a name reads as {garbled[0]!r}. Nobody was imported: {step}."
        )
    return [
        f"The file is not UTF-8, so it was read as Western European text. Check these names: {some(names)}. "
        f"If they are wrong, {step}."
    ]


def _people(
    rows: dict[int, Person], source: str, known: Directory, trust_ids: bool, has_ids: bool
) -> dict[str, Person]:
    """Each student of the sheet as they are to be recorded, by id. Refuses the sheet if any row is faulty."""
    mailboxes = Counter(map(mailbox, {person.email.casefold() for person in rows.values()}))
    listed_ids = {person.id for person in rows.values()} - {""}
    first_rows: dict[str, tuple[int, Person]] = {}
    sections: dict[str, set[str]] = defaultdict(set)  # a student of several sections may have a row for each
    people, faults, may_trust = {}, [], False
    for row, listed in rows.items():
        try:
            students = _trusted(listed, known, listed_ids) if trust_ids else known.identify(listed)
        except Disagreement as disagreement:
            faults.append(f"row {row + 1} is about {listed}, but {disagreement}.")
            may_trust = True
            continue
        person = _with_lasting_ids(listed)
        if len(students) == 1:
            person = _updated(known.people[min(students)], person)
        elif not person.id and not (listed_ids and has_ids):
            person = dataclasses.replace(person, id=_id_from_email(person, mailboxes, known))
        twin_row, twin = first_rows.setdefault(person.id.casefold(), (row, listed))
        if len(students) > 1 and not listed.id:
            faults.append(f"row {row + 1} could be any of {', '.join(sorted(students))}.")
        elif fault := _fault_of_id(person.id):
            faults.append(f"row {row + 1}{fault}")
        elif twin.id.casefold() != listed.id.casefold():
            faults.append(f"row {row + 1} and row {twin_row + 1} are recorded as one student, {person.id}.")
            may_trust = True
        elif dataclasses.replace(twin, section=listed.section) != listed:
            faults.append(f"row {row + 1} and row {twin_row + 1} give different students the id {person.id!r}.")
        sections[person.id] |= {listed.section} - {""}
        section = " and ".join(sorted(sections[person.id])) or person.section
        people[person.id] = dataclasses.replace(person, section=section)
    if faults:
        lines = [f"Nobody was imported. Correct {source}, and import it again:", *first_faults(faults)]
        if may_trust:
            lines.append("If the sheet is right, and each of its ids is one student, add --trust-ids.")
        raise Refusal("\n".join(lines))
    return people


def _trusted(listed: Person, known: Directory, listed_ids: set[str]) -> set[str]:
    """Who a row is by its id alone. A student whose own id has another row is someone else."""
    if not listed.id:
        return known.identify(listed)
    return {student for student in known.by_id(listed.id) if student == listed.id or student not in listed_ids}


def _with_lasting_ids(listed: Person) -> Person:
    """The row without the other ids that may be row numbers, which another sheet would give to other people."""
    lasting = {other for other in listed.other_ids if not could_be_row_number(other)}
    return dataclasses.replace(listed, other_ids=tuple(sorted(lasting - {listed.id})))


def _updated(known: Person, listed: Person) -> Person:
    """The known student with the row's details. They keep their id, and the row's becomes another of theirs."""
    other_ids = listed.other_ids if could_be_row_number(listed.id) else (*listed.other_ids, listed.id)
    return combined(dataclasses.replace(listed, id=known.id, other_ids=other_ids), known)


def _fault_of_id(student: str) -> str:
    if not student:
        return " has no id."
    if re.fullmatch(r"\d[.,]\d+E\+?\d+", student, re.IGNORECASE):
        return f": a spreadsheet has rounded the id to {student}. Format the column as text."
    if not is_usable_id(student):
        return f": the id {student!r} cannot name a folder. It must not contain any of / \\ + * ? [ ]."
    return ""


def _id_from_email(person: Person, mailboxes: Counter[str], known: Directory) -> str:
    """An id for a row of a sheet that has none. Where other rows have one, a missing id is an error instead."""
    own = mailbox(person.email)
    if not own:
        return person.lms_user_id or next(iter(person.other_ids), "")
    holders = [known.people[student] for student in known.by_id(own)]
    is_taken = any(each.email or (each.name and not names_overlap(each.name, person.name)) for each in holders)
    if holders and not is_taken:
        return holders[0].id
    return (person.email.casefold() if mailboxes[own] > 1 or is_taken else own).replace("+", "-")


def _links(senders: list[Person], directory: Directory) -> tuple[dict[str, str], list[Problem]]:
    """The student that each earlier sender is, by the test that `collect` uses; and those who remain unknown."""
    claimants = defaultdict(list)
    for person in senders:
        if person.sender and (student := directory.sure_match(person.sender)):
            claimants[student].append(person)
    links: dict[str, str] = {}
    for student, people in claimants.items():
        sources = Counter(person.sender.source for person in people if person.sender and person.sender.number)
        if max(sources.values(), default=0) <= 1:  # or else they are namesakes, of whom the roster has one
            links |= {person.id: student for person in people}
    problems = []
    for person in senders:
        if person.sender and person.id not in links and (candidates := directory.match(person.sender)):
            step = f"Say who it is with `autograder merge {person.id} ID`."
            problems.append(
                (str(person), f"this sender has handed in work, and could be {' or '.join(sorted(candidates))}. {step}")
            )
    return links, problems


def _move_aside(record: Record, keys: dict[str, str], sender: Person, links: dict[str, str]) -> None:
    """Give a sender another id, because the roster gives theirs to someone else."""
    free = next(name for count in itertools.count(1) if (name := f"{sender.id}-sender-{count}") not in keys)
    keys[free] = keys.pop(sender.id)
    if sender.id in links:
        links[free] = links.pop(sender.id)
    change_identities(
        record, {keys[free]: combined(Person(free, sender=sender.sender), sender)}, [], {}, "the roster needs the id"
    )


def _changes(
    people: dict[str, Person], links: dict[str, str], keys: dict[str, str], record: Record
) -> tuple[dict[str, Person], list[Person], dict[str, str]]:
    """The students to update, to enrol and to merge. A sender's own record becomes the student's, if they have none."""
    with record.roster() as roster:
        recorded = roster.people
    keys, updated, merges = dict(keys), {}, {}
    for old, student in links.items():
        if keys.setdefault(student, keys[old]) != keys[old]:
            merges[keys[old]] = keys[student]
    for student, person in people.items():
        if student in keys:
            updated[keys[student]] = combined(person, recorded[keys[student]])
    return updated, [person for student, person in people.items() if student not in keys], merges
