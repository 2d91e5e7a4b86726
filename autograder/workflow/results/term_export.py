"""Writes the grades of all assignments as one sheet. A total never counts as 0 what has no final score."""

import csv
import dataclasses
import io
import tempfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder.formats.sheet import as_cell
from autograder.formats.text import as_text
from autograder.lms.class_list import ClassList
from autograder.lms.grade_sheet import find_column
from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.model.names import run_together
from autograder.model.person import Person
from autograder.model.zero import Zero
from autograder.record.left_out import unsettled
from autograder.record.record import Record
from autograder.record.standing import State
from autograder.workflow.advice import with_commands
from autograder.workflow.attention import Problem
from autograder.workflow.collecting.collect import waiting_in_exchange
from autograder.workflow.results.export import note_exported, write_sheet
from autograder.workflow.results.sheet_filling import fill_in
from autograder.workflow.results.sheet_scores import NEEDS_NOBODY, GradeSheet, blank_sheet, note_score, score_file


@dataclass
class Column:
    """One assignment in the term's sheet."""

    sheet: GradeSheet
    is_graded: bool = True

    @property
    def name(self) -> str:
        return self.sheet.assignment

    @property
    def maximum(self) -> float:
        return max((standing.max_score for standing in self.sheet.standings), default=0)


@dataclass
class Row:
    """One student in the term's sheet."""

    key: str
    person: Person
    cells: dict[str, float | str] = field(default_factory=dict)  # by assignment: the score, or why there is none
    maximum: float = 0  # of the assignments from which they are not excused
    slip_days: int = 0
    slip_days_left: int | None = None  # None without a budget

    @property
    def total(self) -> float | None:
        """The sum of the scores. There is none while an assignment that is not excused has no score."""
        counted = [cell for cell in self.cells.values() if cell != State.EXCUSED]
        scores = [cell for cell in counted if not isinstance(cell, str)]
        return round(sum(scores), 6) if scores and len(scores) == len(counted) else None


@dataclass
class TermSheet:
    into: Path | None
    section: str
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    content: bytes = b""
    filled: int = 0
    left_blank: dict[str, list[str]] = field(default_factory=dict)  # students, by assignment and cause
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    lacks_scores: bool = False  # whether staff have still to act on some work that is left blank

    @property
    def for_terminal(self) -> list[Problem]:
        """All that needs a person, with the commands that resolve it."""
        problems = list(self.problems)
        for column in self.columns:
            advice = with_commands(column.name, column.sheet.concerns)
            problems += [(f"{column.name}, {who}", what) for who, what in advice]
        return problems

    @property
    def is_complete(self) -> bool:
        return not (self.for_terminal or self.lacks_scores)

    @property
    def version(self) -> str:
        """A digest of the scores and of all that is reported about them."""
        rows = [(row.person, row.cells, row.maximum, row.slip_days) for row in self.rows]
        return short_digest(rows, self.filled, self.left_blank, self.notes, self.for_terminal)


def term_scores(record: Record, zero: Collection[Zero] = (), section: str = "") -> TermSheet:
    """Each student's scores on the assignments for which work has come in. The sheet has no content yet."""
    term = TermSheet(None, section)
    with record.locks.writing():
        for name in record.course.assignments():
            if column := _column(record, name, zero, term):
                term.columns.append(column)
    term.rows = _rows(term.columns)
    if section:
        _keep_section(term)
    return term


def make_term_sheet(
    record: Record, into: Path | None = None, zero: Collection[Zero] = (), section: str = ""
) -> TermSheet:
    """A plain CSV with a row for each student, or a copy of an LMS's sheet with each assignment's column filled in."""
    if into and (listing := ClassList(into)).lms.has_sheet_per_assignment:
        raise Refusal(
            f"{into.name} is {listing.lms.name}'s sheet of one assignment. "
            "Name that assignment, or use the sheet of the whole gradebook."
        )
    term = term_scores(record, zero, section)
    if not any(column.is_graded for column in term.columns):
        raise Refusal("No assignment is graded yet. Run `autograder status` to see what to do next.")
    if into:
        _fill_in(record, term, into)
    else:
        _write_plain(term)
    for column in term.columns:
        term.notes += [f"{column.name}: {note}" for note in column.sheet.notes]
        term.problems += [(f"{column.name}, {who}", what) for who, what in column.sheet.problems]
        term.filled += column.sheet.filled
        for cause, students in column.sheet.left_blank.items():
            term.left_blank[f"{column.name}, {cause}"] = list(students)
            term.lacks_scores |= cause not in NEEDS_NOBODY
    return term


def save_term_sheet(record: Record, term: TermSheet, output: Path | None = None) -> Path:
    """Write the sheet to a file, by default in outbox/. The only file that it replaces is an unchanged export."""
    stem = f"term-section-{run_together(term.section)[:40]}" if term.section else "term"
    whole = GradeSheet([], term.into, term.content, notes=term.notes, assignment="")
    with record.locks.writing():
        path = write_sheet(record, whole, stem, output)
        for column in term.columns:
            if column.is_graded and not term.section:
                reported = len(column.sheet.problems)
                note_exported(record, column.sheet)
                term.problems += [(f"{column.name}, {who}", what) for who, what in column.sheet.problems[reported:]]
    return path


def _column(record: Record, name: str, zero: Collection[Zero], term: TermSheet) -> Column | None:
    with record.assignment(name) as opened:
        standings = opened.standings()
        has_work = any(each.attempt or each.override is not None for each in standings)
        if not (has_work or unsettled(opened.facts) or waiting_in_exchange(opened)):
            term.notes.append(f"{name} is left out, because no work has been collected for it.")
            return None
        try:
            return Column(score_file(opened, zero))
        except Refusal as refusal:
            sheet = blank_sheet(name, standings)
            sheet.problems.append(("everyone", str(refusal)))
            return Column(sheet, is_graded=False)


def _rows(columns: list[Column]) -> list[Row]:
    """Make a row for each student. One who was taken off the roster has a standing only where they handed in."""
    rows: dict[str, Row] = {}
    for column in columns:
        maximum = column.maximum
        for standing in column.sheet.standings:
            if standing.key not in rows:
                cells: dict[str, float | str] = {each.name: str(State.MISSING) for each in columns}
                rows[standing.key] = Row(standing.key, standing.person, cells)
            row, score = rows[standing.key], column.sheet.scores[standing.person.id]
            row.cells[column.name] = column.sheet.why_blank[standing.person.id] if score is None else score
            row.maximum += 0 if standing.state is State.EXCUSED else maximum
            row.slip_days += standing.slip_days
            if (left := standing.slip_days_left) is not None:
                row.slip_days_left = left if row.slip_days_left is None else min(left, row.slip_days_left)
    return sorted(rows.values(), key=lambda row: row.person.id)


def _keep_section(term: TermSheet) -> None:
    sections = sorted({row.person.section for row in term.rows} - {""})
    if term.rows and term.section not in sections:
        raise Refusal(f"Nobody is in the section {term.section!r}. This course has: {', '.join(sections) or 'none'}.")
    term.rows = [row for row in term.rows if row.person.section == term.section]
    students = {row.person.id for row in term.rows}
    for column in term.columns:
        column.sheet.scores = {id: score for id, score in column.sheet.scores.items() if id in students}
        concerns = []
        for concern in column.sheet.concerns:
            own = [standing for standing in concern.students if standing.person.id in students]
            if own or not concern.students:
                concerns.append(dataclasses.replace(concern, students=own))
        column.sheet.concerns = concerns


def _write_plain(term: TermSheet) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    head = ["student_id", "last_name", "first_name", "email", "section"]
    writer.writerow([*head, *(as_cell(each.name) for each in term.columns), "slip_days_used", "total", "max_total"])
    for row in term.rows:
        person, total = row.person, row.total
        about = map(as_cell, (person.id, person.last_name, person.first_name, person.email, person.section))
        cells = [cell if isinstance(cell, str) else as_text(cell) for cell in row.cells.values()]
        writer.writerow([*about, *cells, row.slip_days, as_text(total), "" if total is None else as_text(row.maximum)])
    term.content = text.getvalue().encode("utf-8-sig")
    for column in term.columns:
        for student in column.sheet.scores:
            note_score(column.sheet, student)


def _fill_in(record: Record, term: TermSheet, into: Path) -> None:
    """Fill one column after another, each in the sheet that the last has left. `term` keeps only those columns."""
    term.into, filled = into, []
    with tempfile.TemporaryDirectory(prefix="autograder-sheet-") as folder:
        copy, listing = Path(folder, into.name), ClassList(into)
        for column in _with_a_place(term, listing):
            try:
                fill_in(record, column.sheet, listing)
            except Refusal as refusal:
                term.problems.append((column.name, f"its column was not filled in. {refusal}"))
                continue
            filled.append(column)
            term.notes.append(f"{column.name} is in the column {column.sheet.column!r}.")
            term.content = column.sheet.content
            copy.write_bytes(term.content)
            listing = ClassList(copy)
    if not filled:
        raise Refusal("\n".join(["Nothing was filled in.", *(f"{who}: {what}" for who, what in term.problems)]))
    term.columns = filled


def _with_a_place(term: TermSheet, listing: ClassList) -> list[Column]:
    """The graded assignments that each have a column of their own in the sheet. The others become problems."""
    namesakes = Counter(run_together(column.name) for column in term.columns)
    placed = []
    for column in term.columns:
        alone = f"Name its column with `autograder export {column.name} --into FILE --column TITLE`."
        if not column.is_graded:
            term.problems += [
                (column.name, f"its column was not filled in. {what}") for _, what in column.sheet.problems
            ]
        elif namesakes[run_together(column.name)] > 1:
            term.problems.append((column.name, f"another assignment has nearly the same name. {alone}"))
        else:
            try:
                find_column(listing, column.name, None)
                placed.append(column)
            except Refusal:
                term.problems.append((column.name, f"no single column of the sheet has this name. {alone}"))
    return placed
