"""A table in a CSV or Excel file, which can be written back with a few cells changed and all else as it was."""

import csv
import dataclasses
import functools
import io
import itertools
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from autograder.formats.text import as_number
from autograder.model.errors import Refusal
from autograder.model.limits import MB
from autograder.model.names import run_together

LARGEST_MB = 50
MOST_ROWS = 100_000
MOST_CELLS = 5_000_000
DELIMITERS = ",;\t|"
WESTERN = "windows-1252"
Rows = list[list[str]]
Changes = dict[tuple[int, int], str]  # by row and column


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Rows
    header: int  # the index of the row of headings
    delimiter: str
    rewritten: Callable[[Changes], bytes]
    is_western: bool = False  # it is not Unicode, and was read in the encoding of Western Windows for want of better

    @property
    def headings(self) -> list[str]:
        return self.rows[self.header]

    @functools.cached_property
    def keys(self) -> list[str]:
        """The headings without their letter case, spaces and punctuation."""
        return [run_together(heading) for heading in self.headings]

    @property
    def body(self) -> range:
        """The indexes of the rows below the headings."""
        return range(self.header + 1, len(self.rows))

    def cell(self, row: int, column: int | None) -> str:
        cells = self.rows[row]
        return cells[column] if column is not None and column < len(cells) else ""

    def column(self, *keys: str) -> int | None:
        """The index of the column with the first of these keys that the sheet has."""
        for key in keys:
            if self.keys.count(key) > 1:
                raise Refusal(f"{self.name} has two columns {self.headings[self.keys.index(key)]!r}. Remove one.")
            if key in self.keys:
                return self.keys.index(key)
        return None


def read_sheet(path: Path, find_header: Callable[[Rows], int | None], encoding: str | None = None) -> Sheet:
    """Read the one table in a file. `find_header` gives the index of the row of headings, if there is one."""
    try:
        if path.stat().st_size > LARGEST_MB * MB:
            raise Refusal(f"{path} is larger than {LARGEST_MB} MB. Is it the right file?")
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(f"Cannot open {path}: {error.strerror}. Check the file's name and permissions.") from None
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if is_workbook:
        sheets = _read_workbook(path.name, content, find_header)
    else:
        sheets = _read_csv(path.name, content, find_header, encoding)
    if not sheets:
        raise Refusal(
            f"{path} has no row of headings that names a student's id, username or email. "
            "Add one, such as: id,first_name,last_name,email"
        )
    return sheets[0]


def _refuse_oversize(name: str, rows: int, cells: int) -> None:
    if rows > MOST_ROWS or cells > MOST_CELLS:
        raise Refusal(f"{name} has more than {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Is it the right file?")


def _read_csv(
    name: str, content: bytes, find_header: Callable[[Rows], int | None], encoding: str | None
) -> list[Sheet]:
    """Read a text with each delimiter. Return the readings that have headings, with the widest first."""
    # A list of names is too little for any detector to tell one old encoding from another.
    decoded = UnicodeDammit(content, user_encodings=[encoding or "utf-8", WESTERN, "iso-8859-1"])
    text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    _refuse_oversize(name, max(map(text.count, "\r\n")), max(map(text.count, DELIMITERS)))
    lines, mark = io.StringIO(text, newline="").readlines(), content.removesuffix(decoded.markup)
    readings = filter(None, (_split(name, lines, delimiter, find_header, mark, used) for delimiter in DELIMITERS))
    is_western = used in (WESTERN, "iso-8859-1") and used != (encoding or "").lower()
    sheets = [dataclasses.replace(sheet, is_western=is_western) for sheet in readings]
    return sorted(sheets, key=lambda sheet: -len(sheet.headings))


def _split(
    name: str, lines: list[str], delimiter: str, find_header: Callable[[Rows], int | None], mark: bytes, encoding: str
) -> Sheet | None:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, starts = [], [0]
    try:
        for row in reader:
            rows.append([_tidy(cell) for cell in row])
            starts.append(reader.line_num)
    except csv.Error:
        return None
    if (header := find_header(rows)) is None:
        return None
    last = "".join(lines[starts[-2] :])
    if last.count('"') % 2 and starts[-1] - starts[-2] > 1:
        raise Refusal(f"{name}, line {starts[-2] + 1}: a quotation mark is never closed. Close or remove it.")
    other = f"[^{re.escape(delimiter)}]*"
    field = re.compile(rf'(?:^|(?<={re.escape(delimiter)}))(?: *"(?:[^"]|"")*"{other}|{other})')

    def rewritten(changes: Changes) -> bytes:
        records = ["".join(lines[start:end]) for start, end in itertools.pairwise(starts)]
        for (row, column), value in changes.items():
            body = records[row].rstrip("\r\n")
            fields = field.findall(body)
            fields += [""] * (column + 1 - len(fields))
            quoted = delimiter in value or fields[column].startswith('"')
            fields[column] = f'"{value}"' if quoted else value
            records[row] = delimiter.join(fields) + records[row][len(body) :]
        return mark + "".join(records).encode(encoding)

    return Sheet(name, rows, header, delimiter, rewritten)


def _read_workbook(name: str, content: bytes, find_header: Callable[[Rows], int | None]) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    _refuse_bomb(name, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = {}
        for tab in book.sheet_names:
            cells = book.get_sheet_by_name(tab, load_merged_cells=False)
            last_row, last_column = cells.end or (0, 0)
            _refuse_oversize(name, last_row, last_row * last_column)
            tabs[tab] = cells.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise Refusal(f"{name} cannot be read as a workbook ({error}). Save it again, or as CSV.") from None
    sheets = []
    for tab, values in tabs.items():
        rows = [[_tidy(_as_text(value)) for value in row] for row in values]
        if (header := find_header(rows)) is not None:
            _restore_zeros(content, tab, values, rows)
            sheets.append(Sheet(name, rows, header, "", functools.partial(_edit, name, content, tab)))
    if any(sheet.rows != sheets[0].rows for sheet in sheets):
        raise Refusal(f"{name} has students on several sheets. Save the one that you mean as a file of its own.")
    return sheets


def _refuse_bomb(name: str, content: bytes) -> None:
    file = io.BytesIO(content)
    parts = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
    if sum(part.file_size for part in parts) > 4 * LARGEST_MB * MB:
        raise Refusal(f"{name} unpacks to more than {4 * LARGEST_MB} MB. Is it the right file?")


def _restore_zeros(content: bytes, tab: str, values: list[list[Any]], rows: Rows) -> None:
    """Excel keeps the id 00123 as the number 123 and a format of five zeros, which calamine does not report."""
    if b"xl/workbook.xml" not in content or not any(isinstance(v, float | int) for row in values for v in row):
        return
    import openpyxl

    for cells in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[tab].iter_rows():
        for cell in cells:
            if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
                rows[cell.row - 1][cell.column - 1] = str(cell.value).zfill(len(cell.number_format))


def _edit(name: str, content: bytes, tab: str, changes: Changes) -> bytes:
    import openpyxl

    if b"xl/workbook.xml" not in content:
        raise Refusal(f"{name} is in a format that cannot be filled in. Save it as .xlsx or CSV.")
    book = openpyxl.load_workbook(io.BytesIO(content))
    for (row, column), value in changes.items():
        book[tab].cell(row + 1, column + 1, value if as_number(value) is None else as_number(value))
    written = io.BytesIO()
    book.save(written)
    return written.getvalue()


def _as_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _tidy(cell: str) -> str:
    """Remove invisible signs and extra spaces. Read ="00123", which keeps leading zeros in Excel, as 00123."""
    cell = " ".join(cell.replace("\u200b", "").replace("\ufeff", "").rstrip("\0").split())
    formula = re.fullmatch(r'="(.*)"', cell)
    return formula[1] if formula else cell


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text
