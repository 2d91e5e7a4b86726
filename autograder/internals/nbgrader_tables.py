"""nbgrader's tables, read and written a class at a time. Its own methods commit once for each cell."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import Column, Connection, MetaData, String, Table, bindparam, inspect, select

STUDENT, COURSE, ASSIGNMENT = api.Student.__table__, api.Course.__table__, api.Assignment.__table__
NOTEBOOK, CELL = api.Notebook.__table__, api.BaseCell.__table__
SUBMISSION, SUBMITTED_NOTEBOOK = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
GRADE, COMMENT = api.Grade.__table__, api.Comment.__table__
ALEMBIC = Table("alembic_version", MetaData(), Column("version_num", String(32), nullable=False))
ALEMBIC_HEAD = "e43177bfe90b"  # nbgrader runs a program to find this out, which takes a second
LONGEST_FIELD = 128
Row = dict[str, Any]


class StudentRow(NamedTuple):
    id: str
    first_name: str
    last_name: str
    email: str
    lms_user_id: str


class Grade(NamedTuple):
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool


NO_GRADE = Grade(None, None, None, True)


@dataclass
class Submission:
    """One student's rows for one assignment. Grades and comments are keyed by "notebook/grade id"."""

    id: str
    timestamp: datetime | None = None
    extension: timedelta | None = None
    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)
    auto_comments: dict[str, str | None] = field(default_factory=dict)
    row_ids: dict[tuple[str, str], str] = field(default_factory=dict)  # by the table's name and the key


def create_tables(connection: Connection) -> None:
    """Make nbgrader's tables in an empty database, as nbgrader would."""
    if not inspect(connection).has_table(STUDENT.name):
        api.Base.metadata.create_all(connection)
        ALEMBIC.create(connection, checkfirst=True)
        connection.execute(ALEMBIC.insert().values(version_num=ALEMBIC_HEAD))


class Gradebook:
    """Works within the caller's transaction. The rows that it reads stay locked until that ends."""

    def __init__(self, connection: Connection, course_id: str) -> None:
        self.connection, self.course_id = connection, course_id

    def students(self) -> dict[str, StudentRow]:
        query = select(*(STUDENT.c[name] for name in StudentRow._fields)).order_by(STUDENT.c.id)
        return {row.id: StudentRow(*(value or "" for value in row)) for row in self._read(query)}

    def students_with_work(self) -> set[str]:
        return set(self.connection.scalars(select(SUBMISSION.c.student_id)))

    def add_students(self, students: Collection[StudentRow]) -> None:
        self._insert(STUDENT, [_student_values(student) for student in students])

    def update_students(self, students: Collection[StudentRow]) -> None:
        self._update(STUDENT, [_student_values(student) for student in students])

    def replace_student(self, old: str, new: str) -> None:
        """Give one student's submissions to another, who has none of those assignments, and delete the first."""
        self.connection.execute(SUBMISSION.update().where(SUBMISSION.c.student_id == old).values(student_id=new))
        self.connection.execute(STUDENT.delete().where(STUDENT.c.id == old))

    def deadlines(self) -> dict[str, datetime | None]:
        """The due date of every assignment that the gradebook has."""
        return {row.name: row.duedate for row in self._read(select(ASSIGNMENT))}

    def set_deadline(self, assignment: str, due: datetime | None) -> None:
        self._update(ASSIGNMENT, [{"id": self.assignment_id(assignment), "duedate": due}])

    def assignment_id(self, assignment: str) -> str:
        """The id of the assignment's row, which is made if it is missing."""
        if known := self.connection.scalar(select(ASSIGNMENT.c.id).where(ASSIGNMENT.c.name == assignment)):
            return known
        if not self.connection.execute(select(COURSE).where(COURSE.c.id == self.course_id)).first():
            self._insert(COURSE, [{"id": self.course_id}])
        new = api.new_uuid()
        self._insert(ASSIGNMENT, [{"id": new, "name": assignment, "course_id": self.course_id}])
        return new

    def cells(self, assignment: str) -> list[Any]:
        """Rows with the id, name and type of each graded or answer cell, and the id and name of its notebook."""
        columns = CELL.c.id, CELL.c.name, CELL.c.type, CELL.c.notebook_id, NOTEBOOK.c.name.label("notebook")
        query = select(*columns).select_from(CELL.join(NOTEBOOK).join(ASSIGNMENT))
        return list(self.connection.execute(query.where(ASSIGNMENT.c.name == assignment)))

    def notebooks(self, assignment: str) -> dict[str, str]:
        """The names of the assignment's notebooks, by the ids of their rows."""
        query = select(NOTEBOOK).select_from(NOTEBOOK.join(ASSIGNMENT)).where(ASSIGNMENT.c.name == assignment)
        return {row.id: row.name for row in self.connection.execute(query)}

    def submissions(self, assignment: str, students: Collection[str] | None = None) -> dict[str, Submission]:
        """The rows of the whole class, or of a few students, by student."""
        chosen = SUBMISSION.c.assignment_id.in_(select(ASSIGNMENT.c.id).where(ASSIGNMENT.c.name == assignment))
        if students is not None:
            chosen &= SUBMISSION.c.student_id.in_(list(students))
        rows = self._read(select(SUBMISSION).where(chosen))
        by_id = {row.id: Submission(row.id, row.timestamp, row.extension) for row in rows}
        notebooks, owners = self.notebooks(assignment), {}
        of_chosen = SUBMITTED_NOTEBOOK.c.assignment_id.in_(select(SUBMISSION.c.id).where(chosen))
        for row in self._read(select(SUBMITTED_NOTEBOOK).where(of_chosen)):
            if row.notebook_id in notebooks:
                owners[row.id] = owner = by_id[row.assignment_id]
                owner.penalties[notebooks[row.notebook_id]] = row.late_submission_penalty
                owner.row_ids[SUBMITTED_NOTEBOOK.name, notebooks[row.notebook_id]] = row.id
        keys = {cell.id: f"{cell.notebook}/{cell.name}" for cell in self.cells(assignment)}
        for row_id, owner_id, cell, *values in self._cell_rows(GRADE, Grade._fields, keys, owners):
            owners[owner_id].grades[keys[cell]] = _finite(Grade(*values))
            owners[owner_id].row_ids[GRADE.name, keys[cell]] = row_id
        texts = ("manual_comment", "auto_comment")
        for row_id, owner_id, cell, manual, automatic in self._cell_rows(COMMENT, texts, keys, owners):
            owners[owner_id].comments[keys[cell]] = manual or None
            owners[owner_id].auto_comments[keys[cell]] = automatic
            owners[owner_id].row_ids[COMMENT.name, keys[cell]] = row_id
        return {row.student_id: by_id[row.id] for row in rows}

    def complete(self, assignment: str, students: Collection[str]) -> dict[str, Submission]:
        """The rows of these students, after making any that are missing."""
        assignment_id, submissions = self.assignment_id(assignment), self.submissions(assignment, students)
        notebooks, cells = self.notebooks(assignment), self.cells(assignment)
        new: dict[Table, list[Row]] = {SUBMISSION: [], SUBMITTED_NOTEBOOK: [], GRADE: [], COMMENT: []}

        def add(table: Table, **values: str) -> str:
            new[table].append({"id": api.new_uuid(), **values})
            return new[table][-1]["id"]

        for student in students:
            if student not in submissions:
                submissions[student] = Submission(add(SUBMISSION, assignment_id=assignment_id, student_id=student))
            submission = submissions[student]
            for notebook_id, name in notebooks.items():
                if name not in submission.penalties:
                    row_id = add(SUBMITTED_NOTEBOOK, assignment_id=submission.id, notebook_id=notebook_id)
                    submission.row_ids[SUBMITTED_NOTEBOOK.name, name], submission.penalties[name] = row_id, None
            for cell in cells:
                key = f"{cell.notebook}/{cell.name}"
                place = {"notebook_id": submission.row_ids[SUBMITTED_NOTEBOOK.name, cell.notebook], "cell_id": cell.id}
                if cell.type != "SolutionCell" and key not in submission.grades:
                    submission.row_ids[GRADE.name, key], submission.grades[key] = add(GRADE, **place), NO_GRADE
                if cell.type != "GradeCell" and key not in submission.comments:
                    submission.row_ids[COMMENT.name, key] = add(COMMENT, **place)
                    submission.comments[key] = submission.auto_comments[key] = None
        for table, rows in new.items():
            self._insert(table, rows)
        return submissions

    def write(self, changes: Collection[tuple[Submission, Submission]]) -> None:
        """Write the rows that differ, for each pair of a submission as it was read and as it is to be."""
        rows: dict[Table, list[Row]] = {SUBMISSION: [], SUBMITTED_NOTEBOOK: [], GRADE: [], COMMENT: []}
        for old, new in changes:
            if (old.timestamp, old.extension) != (new.timestamp, new.extension):
                rows[SUBMISSION].append({"id": old.id, "timestamp": new.timestamp, "extension": new.extension})
            for name, penalty in new.penalties.items():
                if penalty != old.penalties[name]:
                    row_id = old.row_ids[SUBMITTED_NOTEBOOK.name, name]
                    rows[SUBMITTED_NOTEBOOK].append({"id": row_id, "late_submission_penalty": penalty})
            for key, grade in new.grades.items():
                if grade != old.grades[key]:
                    rows[GRADE].append({"id": old.row_ids[GRADE.name, key], **grade._asdict()})
            for key, comment in new.comments.items():
                if (comment, new.auto_comments[key]) != (old.comments[key], old.auto_comments[key]):
                    texts = {"manual_comment": comment, "auto_comment": new.auto_comments[key]}
                    rows[COMMENT].append({"id": old.row_ids[COMMENT.name, key], **texts})
        for table, changed in rows.items():
            self._update(table, changed)

    def delete_submission(self, submission: Submission) -> None:
        notebooks = select(SUBMITTED_NOTEBOOK.c.id).where(SUBMITTED_NOTEBOOK.c.assignment_id == submission.id)
        for table in (GRADE, COMMENT):
            self.connection.execute(table.delete().where(table.c.notebook_id.in_(notebooks)))
        self.connection.execute(SUBMITTED_NOTEBOOK.delete().where(SUBMITTED_NOTEBOOK.c.assignment_id == submission.id))
        self.connection.execute(SUBMISSION.delete().where(SUBMISSION.c.id == submission.id))

    def _cell_rows(
        self, table: Table, columns: Collection[str], cells: Collection[str], notebooks: Collection[str]
    ) -> list[Any]:
        query = select(table.c.id, table.c.notebook_id, table.c.cell_id, *(table.c[name] for name in columns))
        query = query.where(table.c.cell_id.in_(list(cells)))
        if len(notebooks) <= 200:  # with more, looking each one up is slower than reading them all
            query = query.where(table.c.notebook_id.in_(list(notebooks)))
        return [row for row in self._read(query) if row[1] in notebooks]

    def _read(self, query: Any) -> list[Any]:
        return list(self.connection.execute(query.with_for_update()).all())

    def _insert(self, table: Table, rows: list[Row]) -> None:
        if rows:
            self.connection.execute(table.insert(), rows)

    def _update(self, table: Table, rows: list[Row]) -> None:
        """Each row holds an id, and the same columns as the others."""
        if rows:
            values = [{"row_id" if name == "id" else name: value for name, value in row.items()} for row in rows]
            self.connection.execute(table.update().where(table.c.id == bindparam("row_id")), values)


def _finite(grade: Grade) -> Grade:
    """nbgrader stores whatever number it is given. Infinity and NaN are no scores."""
    if math.isfinite((grade.auto_score or 0) + (grade.manual_score or 0) + (grade.extra_credit or 0)):
        return grade
    return NO_GRADE


def _student_values(student: StudentRow) -> Row:
    return {name: value or None for name, value in student._asdict().items()}
