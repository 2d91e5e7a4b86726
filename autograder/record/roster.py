"""Who the students are. Each has a key that never changes; their id and their details may."""

import dataclasses
import uuid

from autograder.internals.nbgrader_tables import LONGEST_FIELD, Gradebook, StudentRow
from autograder.model.directory import Directory
from autograder.model.errors import Refusal
from autograder.model.person import SUBMITTED, Person, Sender
from autograder.record.facts import Accommodated, Dropped, Enrolled, Fact, Merged, Removed
from autograder.record.ledger import Ledger

NBGRADER = "nbgrader"  # stands for whoever changed something in Formgrader or through nbgrader's API


class Roster:
    """The people of the course within one transaction, with nbgrader's table of students as their view."""

    def __init__(self, ledger: Ledger, gradebook: Gradebook) -> None:
        self.ledger, self.gradebook = ledger, gradebook
        self.people: dict[str, Person] = {}  # by key
        self.keys: dict[str, str] = {}  # by id
        self.removed: set[str] = set()
        self.dropped: set[str] = set()
        self.accommodations: dict[str, Accommodated] = {}  # by key
        self._merged: dict[str, str] = {}
        self._directory: Directory | None = None
        self._changed: set[str] = set()
        for entry in ledger.entries(""):
            self._apply(entry.student, entry.fact)
        self._shown = ledger.shown(StudentRow, "", "student")
        self._read_in()

    @property
    def directory(self) -> Directory:
        if self._directory is None:
            self._directory = Directory(person for key, person in self.people.items() if key not in self.removed)
        return self._directory

    def on_roster(self) -> list[Person]:
        """Those whom a roster or a member of staff has named, and not merely a download."""
        return [person for key, person in self.people.items() if person.is_on_roster and key not in self.removed]

    def not_on_roster(self) -> list[Person]:
        """Those who are known only from their work."""
        return [person for person in self.people.values() if not person.is_on_roster]

    def find(self, typed: str) -> str:
        """The key of the student whose id or email a member of staff typed."""
        students = {typed} if typed in self.keys else self.directory.by_id(typed) or self.directory.by_email(typed)
        if not students:
            raise Refusal(f"There is no student {typed!r}. Check the id, or import it with `autograder roster FILE`.")
        if len(students) > 1:
            raise Refusal(f"{typed!r} could be any of {', '.join(sorted(students))}. Give one of these ids.")
        return self.keys[students.pop()]

    def current_key(self, key: str) -> str:
        """The key of the record that has taken this one over, if any has."""
        while key in self._merged:
            key = self._merged[key]
        return key

    def with_merged(self, keys: set[str]) -> set[str]:
        """These keys, and those of all the records that were merged into them."""
        return keys | {old for old in self._merged if self.current_key(old) in keys}

    def enrol(self, person: Person, key: str | None = None, why: str = "", by: str = "") -> str:
        """Record a new student, or new details of the one with this key. Returns the key."""
        key = key or self.keys.get(person.id) or uuid.uuid4().hex
        if self.people.get(key) != person or key in self.removed:
            self._append(key, Enrolled(person), why, by)
        return key

    def add(self, key: str, fact: Dropped | Accommodated, why: str) -> None:
        self._append(key, fact, why)

    def merge(self, key: str, into: str, why: str) -> None:
        """Record that two are one. The first must have no rows left for an assignment for which the second has."""
        old, kept = self.people[key], self.people[into]
        if key in self.accommodations and into not in self.accommodations:
            self._append(into, self.accommodations[key], why)
        self._append(key, Merged(into), why)
        self.enrol(combined(kept, old), into, why)
        self.write_view()
        self.gradebook.replace_student(old.id, kept.id)

    def write_view(self) -> None:
        """Bring nbgrader's table of students into step."""
        changes: dict[str, StudentRow | None] = {}
        for key in self._changed:
            wanted = _as_row(self.people[key]) if key in self.people and key not in self.removed else None
            if wanted != self._shown.get(key):
                changes[key] = wanted
        rows = {key: row for key, row in changes.items() if row}
        is_new = {key: key not in self._shown or self._shown[key].id != row.id for key, row in rows.items()}
        self.gradebook.add_students([row for key, row in rows.items() if is_new[key]])
        self.gradebook.update_students([row for key, row in rows.items() if not is_new[key]])
        for key, row in rows.items():
            if is_new[key] and key in self._shown:
                self.gradebook.replace_student(self._shown[key].id, row.id)
        self._note_shown(changes)
        self._changed.clear()

    def _read_in(self) -> None:
        """Record the students whom someone has added, changed or removed in nbgrader."""
        rows = self.gradebook.students()
        changes: dict[str, StudentRow | None] = {}
        for key, shown in self._shown.items():
            row = rows.pop(shown.id, None)
            if row is None:
                self._append(key, Removed(), by=NBGRADER)
            elif row != shown:
                self.enrol(dataclasses.replace(self.people[key], **row._asdict()), key, by=NBGRADER)
            if row != shown:
                changes[key] = row
        with_work = self.gradebook.students_with_work() if rows else set()
        for row in rows.values():
            person = Person(*row)
            if row.id in self.keys:
                person = combined(person, self.people[self.keys[row.id]])
            elif person == Person(row.id) and row.id in with_work:  # nbgrader made the row for a folder's name
                person = Person(row.id, sender=Sender(SUBMITTED, login=row.id))
            changes[self.enrol(person, by=NBGRADER)] = row
        self._note_shown(changes)

    def _note_shown(self, changes: dict[str, StudentRow | None]) -> None:
        self.ledger.note_shown("", "student", changes)
        for key, row in changes.items():
            if row:
                self._shown[key] = row
            else:
                del self._shown[key]

    def _append(self, key: str, fact: Fact, why: str = "", by: str = "") -> None:
        self._apply(key, self.ledger.append("", key, fact, why, by).fact)
        self._changed.add(key)
        self._directory = None

    def _apply(self, key: str, fact: Fact) -> None:
        if isinstance(fact, Dropped):
            self.dropped = self.dropped | {key} if fact.is_dropped else self.dropped - {key}
            return
        if isinstance(fact, Accommodated):
            self.accommodations[key] = fact
            return
        if isinstance(fact, Removed):
            self.removed.add(key)
            return
        if key in self.people:
            del self.keys[self.people.pop(key).id]
        self.removed.discard(key)
        if isinstance(fact, Merged):
            self._merged[key] = fact.into
        elif isinstance(fact, Enrolled):
            self.people[key], self.keys[fact.person.id] = fact.person, key


def combined(person: Person, other: Person) -> Person:
    """The person, with what only the other knows of them, and with all the other's ids."""
    lms_user_id = person.lms_user_id or other.lms_user_id
    ids = {*person.other_ids, *other.other_ids, other.id} | ({other.lms_user_id} - {lms_user_id})
    named = person if person.name else other
    return Person(
        id=person.id,
        first_name=named.first_name or (other.first_name if other.is_on_roster else ""),
        last_name=named.last_name or (other.last_name if other.is_on_roster else ""),
        email=person.email or other.email,
        lms_user_id=lms_user_id,
        other_ids=tuple(sorted(ids - {"", person.id})),
        sender=person.sender if other.sender else None,
        section=person.section or other.section,
    )


def _as_row(person: Person) -> StudentRow:
    details = (person.first_name, person.last_name, person.email, person.lms_user_id)
    return StudentRow(person.id, *(text[:LONGEST_FIELD] for text in details))
