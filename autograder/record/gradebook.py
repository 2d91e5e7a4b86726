"""nbgrader's gradebook, read and written a class at a time.

Its own methods commit once a cell, so this module works on its tables. No other module does.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, select
from sqlalchemy.exc import DatabaseError

from autograder.course.course import Course
from autograder.model.errors import Refusal
from autograder.model.person import Person

STUDENT, SUBMISSION, NOTEBOOK = (t.__table__ for t in (api.Student, api.SubmittedAssignment, api.SubmittedNotebook))
GRADE, COMMENT, CELL = (table.__table__ for table in (api.Grade, api.Comment, api.BaseCell))
Row = dict[str, Any]


@dataclass(frozen=True)
class Mark:
    id: str
    auto: float | None
    manual: float | None
    extra: float | None
    flagged: bool


@dataclass(frozen=True)
class Remark:
    id: str
    text: str | None  # a person's comment


@dataclass
class Entry:
    """One student's rows for one assignment. Marks and remarks are keyed by "notebook/grade id"."""

    id: str
    timestamp: datetime | None
    extension: timedelta | None
    notebooks: dict[str, tuple[str, float | None]] = field(default_factory=dict)  # row id and late penalty
    marks: dict[str, Mark] = field(default_factory=dict)
    remarks: dict[str, Remark] = field(default_factory=dict)


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator["Gradebook"]:
    """Changes count once they are committed, or when the block ends without an error."""
    try:
        with api.Gradebook(course.directory.db_url, course.directory.course_id) as book:
            yield Gradebook(book)
            book.db.commit()
    except DatabaseError as error:
        raise Refusal(
            f"The gradebook cannot be used: {error.orig}. Check the disk's free space and permissions, "
            "or after an upgrade of nbgrader run `nbgrader db upgrade`; then run this again."
        ) from None


class Gradebook:
    def __init__(self, book: api.Gradebook) -> None:
        self.book, self.db = book, book.db

    def commit(self) -> None:
        self.db.commit()

    def assignment(self, name: str, create: bool = False) -> Any:
        found = self.db.query(api.Assignment).filter_by(name=name).one_or_none()
        if found is None and create:
            self.db.add(found := api.Assignment(name, course_id=self.book.course_id))
            self.db.flush()
        return found

    def people(self) -> dict[str, Person]:
        names = ("id", "first_name", "last_name", "email", "lms_user_id")
        rows = self.db.execute(select(*(STUDENT.c[name] for name in names)).order_by(STUDENT.c.id))
        return {row.id: Person(*(value or "" for value in row)) for row in rows}

    def enrol(self, people: Collection[Person]) -> None:
        """Add or update students. A field that is not given keeps its value."""
        known = self.people()
        rows = [
            {name: value or getattr(known.get(person.id), name, None) or None for name, value in vars(person).items()}
            for person in people
        ]
        self._insert(STUDENT, [row for row in rows if row["id"] not in known])
        self.update(STUDENT, [row for row in rows if row["id"] in known])

    def entries(self, name: str, students: Collection[str] | None = None) -> dict[str, Entry]:
        """The rows of the whole class, or of a few students."""
        if (assignment := self.assignment(name)) is None:
            return {}
        names = {notebook.id: notebook.name for notebook in assignment.notebooks}
        keys = {cell.id: f"{names[cell.notebook_id]}/{cell.name}" for cell in self._select(CELL, notebook_id=names)}

        def narrowed(**among: Iterable[str]) -> dict[str, Iterable[str]]:
            return {} if students is None else among

        submissions = self._select(SUBMISSION, assignment_id=[assignment.id], **narrowed(student_id=students or ()))
        entries = {row.id: Entry(row.id, row.timestamp, row.extension) for row in submissions}
        owners = {}
        for row in self._select(NOTEBOOK, notebook_id=names, **narrowed(assignment_id=entries)):
            owners[row.id] = entries[row.assignment_id]
            owners[row.id].notebooks[names[row.notebook_id]] = row.id, row.late_submission_penalty
        for row in self._select(GRADE, cell_id=keys, **narrowed(notebook_id=owners)):
            mark = Mark(row.id, row.auto_score, row.manual_score, row.extra_credit, row.needs_manual_grade)
            owners[row.notebook_id].marks[keys[row.cell_id]] = mark
        for row in self._select(COMMENT, cell_id=keys, **narrowed(notebook_id=owners)):
            owners[row.notebook_id].remarks[keys[row.cell_id]] = Remark(row.id, row.manual_comment)
        return {row.student_id: entries[row.id] for row in submissions}

    def complete(self, name: str, students: Collection[str]) -> dict[str, Entry]:
        """The rows of these students, after making any that are missing."""
        assignment = self.assignment(name, create=True)
        known = {row.id for row in self._select(STUDENT, id=students)}
        self._insert(STUDENT, [{"id": student} for student in students if student not in known])
        entries = self.entries(name, students)
        new: dict[Any, list[Row]] = {SUBMISSION: [], NOTEBOOK: [], GRADE: [], COMMENT: []}

        def add(table: Any, **values: Any) -> str:
            new[table].append({"id": api.new_uuid(), **values})
            return new[table][-1]["id"]

        layout = [
            (notebook.id, notebook.name, self._select(CELL, notebook_id=[notebook.id]))
            for notebook in assignment.notebooks
        ]
        for student in students:
            if student not in entries:
                entries[student] = Entry(add(SUBMISSION, assignment_id=assignment.id, student_id=student), None, None)
            entry = entries[student]
            for notebook, title, cells in layout:
                if title not in entry.notebooks:
                    entry.notebooks[title] = add(NOTEBOOK, assignment_id=entry.id, notebook_id=notebook), None
                for cell in cells:
                    key, place = (
                        f"{title}/{cell.name}",
                        {"notebook_id": entry.notebooks[title][0], "cell_id": cell.id},
                    )
                    if cell.type != "SolutionCell" and key not in entry.marks:
                        entry.marks[key] = Mark(add(GRADE, **place), None, None, None, True)
                    if cell.type != "GradeCell" and key not in entry.remarks:
                        entry.remarks[key] = Remark(add(COMMENT, **place), None)
        for table, rows in new.items():
            self._insert(table, rows)
        return entries

    def update(self, table: Any, rows: list[Row]) -> None:
        """Each row holds an id, and the same columns as the others."""
        if rows:
            values = [{"row_id" if name == "id" else name: value for name, value in row.items()} for row in rows]
            self.db.execute(table.update().where(table.c.id == bindparam("row_id")), values)

    def _insert(self, table: Any, rows: list[Row]) -> None:
        if rows:
            self.db.execute(table.insert(), rows)

    def _select(self, table: Any, **among: Iterable[str]) -> list[Any]:
        conditions = (table.c[column].in_(list(values)) for column, values in among.items())
        return list(self.db.execute(select(table).where(*conditions)))
