"""A sheet of students: a plain roster, or the grade sheet of an LMS."""

import re
from pathlib import Path

from autograder.formats.sheet import Rows, Sheet, read_sheet
from autograder.lms.base import HEADINGS, ID_HEADINGS, Columns, GradeColumn
from autograder.lms.known import KNOWN, PLAIN
from autograder.lms.moodle import is_worksheet
from autograder.model.errors import Refusal
from autograder.model.names import run_together, split_name
from autograder.model.person import Person

HEADER_WITHIN = 50  # rows


class ClassList:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.sheet: Sheet = read_sheet(path, _find_header, encoding)
        self.lms = next((lms for lms in KNOWN if lms.wrote(self.sheet)), PLAIN)
        self.students: dict[int, Person] = {}  # by row; with an empty id where the sheet gives none
        columns = self.lms.columns(self.sheet)
        for row in self.sheet.body:
            if not self._is_filler(row) and (student := self.lms.student(self._read(row, columns))):
                self._require_fit(row)
                self.students[row] = student
        if not self.students:
            raise Refusal(f"{path} has headings and no students. Is it the right file?")

    def grade_columns(self) -> list[GradeColumn]:
        return self.lms.grade_columns(self.sheet, list(self.students))

    def _is_filler(self, row: int) -> bool:
        """Is the row a gap, the headings again, or a footer such as "Total: 30 students"?"""
        keys = [run_together(cell) for cell in self.sheet.rows[row]]
        is_footer = re.fullmatch(r"(total|count)\d*(students)?\d*", "".join(keys))
        return not any(keys) or keys == self.sheet.keys or bool(is_footer)

    def _require_fit(self, row: int) -> None:
        if any(self.sheet.rows[row][len(self.sheet.headings) :]):
            raise Refusal(
                f"{self.sheet.name}, row {row + 1} has more cells than there are headings. "
                "Put quotation marks around a name that holds a comma."
            )

    def _read(self, row: int, columns: Columns) -> Person:
        def cell(column: int | None) -> str:
            return self.sheet.cell(row, column)

        given, family, whole = cell(columns.first), cell(columns.last), cell(columns.name)
        if whole and not given:
            given, family = split_name(whole)
        elif whole and not family:
            family = whole  # beside a column of first names, "Name" is the family name
        ids = [_as_id(cell(column)) for column in columns.ids if _as_id(cell(column))]
        own, *others = ids or [""]
        number, section = _as_id(cell(columns.lms)), " ".join(_as_id(cell(columns.section)).split())
        return Person(own, given, family, cell(columns.email), number, tuple(others), section=section)


def _as_id(cell: str) -> str:
    """The id without the mark that keeps it text in Excel, or the .0 that pandas gives a whole number."""
    return re.sub(r"^'|(?<=\d)\.0$", "", cell)


def _find_header(rows: Rows) -> int | None:
    """Of the first rows that name an id or an email, the one with most headings that we know."""
    telling = {*ID_HEADINGS, *HEADINGS["email"]}
    known = telling.union(*HEADINGS.values())
    counts = {}
    for index in [index for index, row in enumerate(rows) if any(row)][:HEADER_WITHIN]:
        if is_worksheet(rows, index):
            return index
        keys = {run_together(cell) for cell in rows[index]}
        is_unsplit = len(keys) == 1 and re.search("[,;\t|]", rows[index][0])  # read with the wrong separator
        if keys & telling and not is_unsplit:
            counts[index] = len(keys & known)
    return max(counts, key=lambda index: counts[index], default=None)
