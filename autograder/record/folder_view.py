"""submitted/ as a view of the record: each student's folder holds the attempt that counts.

A change is committed first, and the folders follow. So after a crash a folder holds what it last showed, or what it
is to show, or nothing. Anything else was put there by a person or by `nbgrader collect`, and is read in.
"""

import contextlib
import dataclasses
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.course.course import Course, names_with_folder
from autograder.formats.folder import move_folder, remove, replace_folder
from autograder.model.person import SUBMITTED, Person, Sender
from autograder.record.class_facts import ClassFacts
from autograder.record.facts import Arrived, Chosen, Received
from autograder.record.ledger import Ledger
from autograder.record.roster import Roster
from autograder.record.work import Content, Work, attempts_folder, keep, kept_folder

BY_HAND = "found in submitted/"


@dataclass(frozen=True)
class Placed:
    student: str  # the id under which the folder lies
    content: Content


def folder_owners(course: Course, assignment: str, roster: Roster) -> dict[str, list[str]]:
    """The names in submitted/ that have work for the assignment, by student. An unknown name becomes a student."""
    names = names_with_folder(lambda name: course.submitted(assignment, name))
    with_attempts = names_with_folder(lambda name: attempts_folder(course, assignment, name))
    names = sorted(name for name in {*names, *with_attempts} if name.isprintable() and not course.is_excluded(name))
    ids = {name: {name} if name in roster.keys else roster.directory.by_id(name) for name in names}
    owners = defaultdict(list)
    for name, students in ids.items():
        if len(students) == 1:
            key = roster.keys[min(students)]
        else:
            key = roster.enrol(Person(name, sender=Sender(SUBMITTED, login=name)), why=BY_HAND)
        owners[key].append(name)
    return owners


class FolderView:
    """Outlasts a transaction, since files are moved between one and the next."""

    def __init__(self, facts: ClassFacts, owners: dict[str, list[str]]) -> None:
        self.facts, self.course, self.assignment = facts, facts.course, facts.assignment
        self._owners = {key: owners.get(key, []) for key in facts.keys}
        self._shown = facts.ledger.shown(Placed, self.assignment, "folder", facts.only)
        self._changes: dict[str, Placed | None] = {}
        self._actual: dict[str, Content] = {}  # by the folder's name

    def read_in(self) -> None:
        for key, names in self._owners.items():
            own = self.facts.id_of(key)
            for name in sorted(names, key=lambda name: name != own):
                if self._folder(name).is_dir():
                    self._read_folder(key, name)
            if own not in self._actual and self._shown.get(key) != self._wanted(key):
                self.show_again(key)

    def has_files(self, key: str) -> bool:
        """Is the attempt that counts in the student's folder, or about to be put there?"""
        wanted = self._wanted(key)
        if wanted is None:
            return True
        actual = self._actual.get(wanted.student)
        if actual and actual.work == wanted.content.work:
            return True
        return self._shown.get(key) != wanted and self.kept(key, wanted.content.work).is_dir()

    def kept(self, key: str, work: str) -> Path:
        return kept_folder(self.course, self.assignment, self.facts.id_of(key), work)

    def show_again(self, key: str) -> None:
        """Have a folder that is gone put back."""
        if key in self._shown and self.facts.id_of(key) not in self._actual:
            self._note(key, None)

    def is_in_step(self) -> bool:
        """Has `write` nothing to do?"""
        for key, names in self._owners.items():
            if self._shown.get(key) != self._wanted(key) or set(names) - {self.facts.id_of(key)}:
                return False
        return True

    def write(self) -> None:
        """Move the files to where the committed facts say that they belong."""
        for key, names in self._owners.items():
            for name in names:
                if name != self.facts.id_of(key):
                    self._clear_away(key, name)
            self._owners[key] = []
            self._place(key)

    def save(self, ledger: Ledger) -> None:
        """Note what the folders now show."""
        ledger.note_shown(self.assignment, "folder", self._changes)
        self._changes = {}

    @property
    def has_unsaved(self) -> bool:
        return bool(self._changes)

    def _read_folder(self, key: str, name: str) -> None:
        work = Work.read(self._folder(name), self.course)
        content = self._actual[name] = work.content
        shown, wanted = self._shown.get(key), self._wanted(key)
        if not work.refusal:
            keep(work, self.kept(key, content.work))
        if name != self.facts.id_of(key):
            self._arrive(key, content, None)
            return
        if Placed(name, content) == shown:
            return
        self._note(key, Placed(name, content))
        if Placed(name, content) == wanted:
            return
        before = shown.content if shown else None
        if before and (before.work, before.secret) == (content.work, content.secret):
            if content.time:
                self.facts.add(key, Received(content.work, content.time), "timestamp.txt was changed")
            return
        # With an old backup of submitted/, the attempt that counts is nowhere. That is no choice of an earlier one.
        is_old_backup = (
            wanted is not None
            and content.work in self.facts.attempts(key).by_work
            and not self.kept(key, wanted.content.work).is_dir()
        )
        self._arrive(key, content, before)
        attempts = self.facts.attempts(key)
        counts = attempts.counting and attempts.counting.work == content.work
        if not counts and not is_old_backup:
            self.facts.add(key, Chosen(content.work), BY_HAND)

    def _arrive(self, key: str, content: Content, before: Content | None) -> None:
        attempts = self.facts.attempts(key)
        known = attempts.by_work.get(content.work)
        if known and content.time in (None, known.received, *(arrival.time for arrival in known.arrivals)):
            return
        arrival = Arrived(content.work, Sender(SUBMITTED), content.time, secret=content.secret)
        if before and before.time == content.time and (edited := attempts.by_work.get(before.work)):
            last = edited.last_arrival  # a person mended the files in place, which is no new handing in
            arrival = Arrived(
                content.work, arrival.sender, edited.handed_in, 0, last.is_late, last.returned_as, last.secret
            )
        self.facts.add(key, arrival, BY_HAND)

    def _wanted(self, key: str) -> Placed | None:
        attempt = self.facts.attempts(key).counting
        if attempt is None:
            return None
        last = attempt.last_arrival
        return Placed(self.facts.id_of(key), Content(attempt.work, attempt.received or last.time, last.secret))

    def _place(self, key: str) -> None:
        student, wanted = self.facts.id_of(key), self._wanted(key)
        if self._shown.get(key) == wanted:
            return
        folder, actual = self._folder(student), self._actual.get(student)
        if wanted is None:
            if actual:
                move_folder(folder, self.kept(key, self._actual.pop(student).work))
        elif actual != wanted.content:
            work = Work.read(self.kept(key, wanted.content.work), self.course)
            if work.content.work != wanted.content.work:
                return  # its files are lost, and the standing says so
            work = dataclasses.replace(work, time=wanted.content.time, secret=wanted.content.secret)
            # The folder itself is kept, since it may hold more than we read: links, checkpoints, oversized files.
            replace_folder(folder, work.with_notes(), keep_old_as=self.kept(key, actual.work) if actual else None)
            self._actual[student] = wanted.content
        self._note(key, wanted)

    def _clear_away(self, key: str, name: str) -> None:
        """Move what lies under another id of the student to their own attempts."""
        folder, attempts = self._folder(name), attempts_folder(self.course, self.assignment, name)
        own = self._folder(self.facts.id_of(key))
        if own.parent.exists() and folder.parent.samefile(own.parent) and name.lower() == self.facts.id_of(key).lower():
            return  # a file system that ignores letter case
        for attempt in sorted(attempts.glob("[!.]*")):
            move_folder(attempt, attempts_folder(self.course, self.assignment, self.facts.id_of(key)) / attempt.name)
        remove(attempts)
        if name in self._actual:
            move_folder(folder, self.kept(key, self._actual.pop(name).work))
        with contextlib.suppress(OSError):  # it may hold other assignments
            folder.parent.rmdir()

    def _folder(self, name: str) -> Path:
        return self.course.submitted(self.assignment, name)

    def _note(self, key: str, placed: Placed | None) -> None:
        self._changes[key] = placed
        if placed:
            self._shown[key] = placed
        else:
            self._shown.pop(key, None)
