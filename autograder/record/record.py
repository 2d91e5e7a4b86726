"""The way into the record: transactions on the roster and on one assignment."""

import contextlib
import getpass
import os
from collections.abc import Callable, Collection, Iterator

from autograder.course.course import Course
from autograder.internals.nbgrader_tables import Gradebook
from autograder.record import migrations
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import ClassFacts
from autograder.record.database import open_engine, transaction
from autograder.record.facts import Entry
from autograder.record.folder_view import FolderView, folder_owners
from autograder.record.ledger import Ledger
from autograder.record.locks import Locks
from autograder.record.roster import NBGRADER, Roster


class Record:
    """A course's record, as one member of staff uses it. `on_wait` is called before waiting for another command."""

    def __init__(self, course: Course, user: str = "", on_wait: Callable[[], None] = lambda: None) -> None:
        self.course, self.user = course, user or current_user()
        self.locks = Locks(course.root, on_wait)
        self._engine = open_engine(course.database)
        self._is_upgraded = False

    @contextlib.contextmanager
    def roster(self) -> Iterator[Roster]:
        """A transaction on the people of the course."""
        with self._ledger() as ledger:
            roster = Roster(ledger, self._gradebook(ledger))
            yield roster
            roster.write_view()

    @contextlib.contextmanager
    def assignment(
        self, name: str, only: Collection[str] | None = None, editor: str = NBGRADER
    ) -> Iterator[AssignmentRecord]:
        """A transaction on one assignment, for the students with these keys or for everyone.

        What people have changed in either view is read in first. If the block ends without an error, its facts are
        committed together with nbgrader's tables, and then the folders are brought into step. Marks and
        comments that are read in are recorded as by `editor`.
        """
        with self.locks.writing():
            with self.roster() as roster:
                owners = folder_owners(self.course, name, roster)
                facts = ClassFacts(self.course, name, roster, only)
                folders = FolderView(facts, owners)
                folders.read_in()
                folders.save(roster.ledger)
                if not folders.is_in_step():  # a crash has left work undone, or a folder bears an old id
                    roster.write_view()
                    roster.ledger.commit()
                    folders.write()
                opened = AssignmentRecord(facts, folders, editor)
                yield opened
                opened.rows.write(opened.standings())
                folders.save(roster.ledger)
            folders.write()
            if folders.has_unsaved:
                with self._ledger() as ledger:
                    folders.save(ledger)

    def read_in(self, name: str, only: Collection[str] | None = None, editor: str = NBGRADER) -> None:
        """Record what people have changed in an assignment's views, and bring those into step."""
        with self.assignment(name, only, editor):
            pass

    def entries_after(self, number: int) -> list[Entry]:
        """What has been recorded since the entry with this number. Neither view is read, so this is quick."""
        with self._ledger() as ledger:
            return ledger.entries_after(number)

    def entries_with(self, assignment: str, field: str) -> list[Entry]:
        """The entries of an assignment whose fact sets this field. Neither view is read, so this is quick."""
        with self._ledger() as ledger:
            return ledger.entries_with(assignment, field)

    def find(self, student: str, assignment: str | None = None) -> str:
        """The key for a typed id, which may so far be only the name of a folder in submitted/."""
        with self.roster() as roster:
            if student in roster.keys:
                return roster.keys[student]
        self.find_folders(assignment)
        with self.roster() as roster:
            return roster.find(student)

    def find_folders(self, assignment: str | None = None) -> None:
        """Enrol everyone who has a folder in submitted/ and no record yet."""
        with self.roster() as roster:
            for name in [assignment] if assignment else self.course.assignments():
                folder_owners(self.course, name, roster)

    def assignments(self) -> list[str]:
        """Every assignment that has a source, or of which anything is recorded."""
        with self._ledger() as ledger:
            return sorted({*self.course.assignments(), *ledger.assignments(), *self._gradebook(ledger).deadlines()})

    @contextlib.contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        with self.locks.writing():
            if not self._is_upgraded:
                with transaction(self._engine) as connection:
                    migrations.upgrade(self.course, Ledger(connection, self.user))
                self._is_upgraded = True
            with transaction(self._engine) as connection:
                yield Ledger(connection, self.user)

    def _gradebook(self, ledger: Ledger) -> Gradebook:
        return Gradebook(ledger.connection, self.course.directory.course_id)


def current_user() -> str:
    """The name under which this person's changes are recorded."""
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
