"""submitted/ as a view of the record: each student's folder holds the attempt that counts.

A change is committed first, and the folders follow. So after a crash a folder holds what it last showed, or what it
is to show, or nothing. Anything else was put there by a person or by `nbgrader collect`, and is read in.
"""

import contextlib
import dataclasses
import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course.course import Course, names_with_folder
from autograder.formats.folder import move_folder, remove, replace_folder
from autograder.model.person import EXCHANGE, SUBMITTED, Person, Sender
from autograder.record.attempts import Attempt, Attempts
from autograder.record.class_facts import ClassFacts
from autograder.record.facts import Arrived, Chosen, Contested, Received
from autograder.record.ledger import Ledger
from autograder.record.roster import Roster
from autograder.record.work import Content, Work, attempts_folder, keep, kept_folder

BY_HAND = "found in submitted/"
STAMP_CHANGED = "timestamp.txt was changed"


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
    """Reads in and writes one assignment's folders. It outlasts a transaction, since files move after the commit."""

    def __init__(self, facts: ClassFacts, owners: dict[str, list[str]]) -> None:
        self.facts, self.course, self.assignment = facts, facts.course, facts.assignment
        self._owners = {key: owners.get(key, []) for key in facts.keys}
        self._shown = facts.ledger.shown(Placed, self.assignment, "folder", facts.only)
        self._changes: dict[str, Placed | None] = {}
        self._actual: dict[str, Content] = {}  # by the folder's name
        self._closed: set[str] = set()  # students whose folder this user may not open

    def read_in(self) -> None:
        for key, names in self._owners.items():
            own = self.facts.id_of(key)
            for name in sorted(names, key=lambda name: name != own):
                if self._folder(name).is_dir():
                    self._read_folder(key, name)
            if own not in self._actual and key not in self._closed and self._shown.get(key) != self._wanted(key):
                self.show_again(key)

    def has_files(self, key: str) -> bool:
        """Is the attempt that counts in the student's folder, or about to be put there?"""
        wanted = self._wanted(key)
        if wanted is None:
            return True
        actual = self._actual.get(wanted.student)
        if actual and actual.work == wanted.content.work:
            return True
        return (
            key not in self._closed and self._shown.get(key) != wanted and self.kept(key, wanted.content.work).is_dir()
        )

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
        shown = self._shown.get(key)
        work = Work.read(self._folder(name), self.course)
        content = work.content
        if shown and content.work != shown.content.work:
            kept = Work.read(kept_folder(self.course, self.assignment, name, shown.content.work), self.course)
            if kept.content.work == content.work and self.kept(key, shown.content.work).is_dir():
                # Nothing was changed: the course's limits or its `ignore` now give another reading of the same files.
                content = shown.content if work.refusal else dataclasses.replace(content, work=shown.content.work)
            elif work.refusal and not os.access(self._folder(name), os.R_OK | os.X_OK):
                self._closed.add(key)
                return
        self._actual[name] = content
        if not work.refusal:
            keep(work, self.kept(key, content.work))
        if name != self.facts.id_of(key):
            if not _is_known(self.facts.attempts(key), content):
                self.facts.add(key, _as_arrival(content), BY_HAND)
        elif Placed(name, content) != shown:
            self._note(key, Placed(name, content))
            if Placed(name, content) != self._wanted(key):
                self._read_change(key, shown.content if shown else None, content)

    def _read_change(self, key: str, before: Content | None, now: Content) -> None:
        """Record what a person or `nbgrader collect` has done to a student's folder."""
        attempts = self.facts.attempts(key)
        # Where staff fill a student's folder by hand, it has the last word. Elsewhere it may be an old backup.
        is_kept_by_hand = attempts.counting is not None and attempts.counting.arrivals[-1].sender.source == SUBMITTED
        is_edited = before is not None and (before.time, before.secret) == (now.time, now.secret)
        is_retimed = before is not None and (before.work, before.secret) == (now.work, now.secret)
        if _is_known(attempts, now):
            if _is_latest_in_exchange(attempts, now) and not is_edited:
                return  # `nbgrader collect --update` brings it back each time, and that undoes no correction
            times = [entry for entry in self.facts.entries(key) if isinstance(entry.fact, Received)]
            if is_retimed and times and times[-1].why == STAMP_CHANGED:
                self.facts.add(key, Received(now.work, None), STAMP_CHANGED)
        elif is_retimed:
            self.facts.add(key, Received(now.work, now.time), STAMP_CHANGED)
        elif before and is_edited:
            edited = attempts.by_work[before.work]
            self.facts.add(key, _as_edited(edited, now), "changed in submitted/")
            if edited.received:
                self.facts.add(key, Received(now.work, edited.received), "as for the attempt that was changed")
            is_kept_by_hand = True
        else:
            self.facts.add(key, _as_arrival(now), BY_HAND)
            if now.secret:
                return
        if self.facts.attempts(key).counting_work == now.work:
            return
        if is_kept_by_hand:
            self.facts.add(key, Chosen(now.work, is_firm=False), BY_HAND)
        elif not self.facts.attempts(key).is_undecided:
            self.facts.add(key, Contested(), f"an earlier attempt was {BY_HAND}")

    def _wanted(self, key: str) -> Placed | None:
        attempt = self.facts.attempts(key).counting
        if attempt is None:
            return None
        last = attempt.last_arrival
        return Placed(self.facts.id_of(key), Content(attempt.work, attempt.received or last.time, last.secret))

    def _place(self, key: str) -> None:
        student, wanted = self.facts.id_of(key), self._wanted(key)
        if self._shown.get(key) == wanted or key in self._closed:
            return
        folder, actual = self._folder(student), self._actual.get(student)
        if wanted is None:
            if actual:
                move_folder(folder, self.kept(key, self._actual.pop(student).work))
        elif actual != wanted.content:
            work = Work.read(self.kept(key, wanted.content.work), self.course)
            if work.refusal and work.content.work != wanted.content.work:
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


def _is_known(attempts: Attempts, content: Content) -> bool:
    """Has this very work come in before, with this time or with none?"""
    attempt = attempts.by_work.get(content.work)
    return bool(attempt and content.time in (None, attempt.received, *(each.time for each in attempt.arrivals)))


def _is_latest_in_exchange(attempts: Attempts, content: Content) -> bool:
    arrivals = [each for each in attempts.arrivals() if each.sender.source == EXCHANGE]
    return bool(arrivals) and max(arrivals, key=lambda each: each.time or datetime.min).work == content.work


def _as_arrival(content: Content) -> Arrived:
    """Make the arrival for a folder that was found. One with a secret was brought by `nbgrader collect`."""
    sender = Sender(EXCHANGE if content.secret else SUBMITTED)
    return Arrived(content.work, sender, content.time, secret=content.secret)


def _as_edited(edited: Attempt, content: Content) -> Arrived:
    """Make the arrival for files that were edited in place. They are a new attempt, with the old time."""
    last = edited.last_arrival
    return Arrived(
        content.work,
        Sender(SUBMITTED),
        edited.first_handed_in,
        is_late=last.is_late,
        returned_as=last.returned_as,
        secret=last.secret,
    )
