"""What each LMS's module says about its files. The defaults are those of a plain sheet, which no LMS wrote."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.formats.folder import Allowance
from autograder.formats.sheet import Sheet
from autograder.formats.text import as_number
from autograder.model.directory import Directory
from autograder.model.person import Person, Sender

# Headings without their case, spaces and punctuation. Of the ids, the first that a row has is the student's.
ID_HEADINGS = (
    "sisloginid", "username", "userid", "login", "loginid", "netid", "studentid", "id", "studentnumber", "studentno",
    "idnumber", "orgdefinedid", "sisuserid", "sid", "matriculationnumber", "matrikelnummer",
)  # fmt: skip
HEADINGS = {
    "email": ("email", "emailaddress", "mail", "emailadresse", "studentemail"),
    "first": ("firstname", "givenname", "givennames", "forename", "first", "vorname", "prenom"),
    "last": ("lastname", "surname", "familyname", "last", "nachname", "nom"),
    "name": ("name", "fullname", "student", "studentname"),
    "lms": ("lmsuserid",),
    "section": ("section", "sections", "sectionname", "sectionnumber", "coursesection", "labsection"),
}
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3}|[ '’]\d{3}|\.\d{3}(?=,))+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Upload:
    """What the name of one file in a download says."""

    sender: Sender
    file: str  # its own name within the submission; empty for the LMS's receipts
    returned_as: str = ""
    time: datetime | None = None
    sequence: int = 0
    is_late: bool | None = None
    is_draft: bool = False
    is_said_on_time: bool = False


@dataclass(frozen=True)
class Columns:
    """Where a sheet says who each student is."""

    ids: tuple[int, ...]
    email: int | None
    first: int | None
    last: int | None
    name: int | None
    lms: int | None
    section: int | None


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    points: float | None
    scale: str = ""  # the words that it takes in the place of points, as the sheet lists them


@dataclass(frozen=True)
class Reader:
    """One file of a download."""

    read: Callable[[Allowance], bytes]
    dated: datetime | None


class Lms:
    name = ""
    has_ids = True  # does every row of its sheets give an id, if any does?
    has_sheet_per_assignment = False  # with one column of grades, which does not name the assignment
    takes_extra_credit = True  # or else it silently drops a grade above the maximum
    excused_mark = ""  # what its sheets hold for an excused student
    has_own_late_policy = False  # which it applies to any score that is uploaded
    shares_group_grades = False  # a grade for one member of a group may go to all
    returns_under_own_name = False  # feedback reaches a student under the name of the file that it answers
    is_ordered_by_file_dates = False  # its download's names give neither a time nor a number for an upload

    def wrote(self, sheet: Sheet) -> bool:
        """Is this one of its grade sheets?"""
        return False

    def columns(self, sheet: Sheet) -> Columns:
        places = {kind: sheet.column(*keys) for kind, keys in HEADINGS.items()}
        return Columns(ids=columns_with(sheet, ID_HEADINGS), **places)

    def student(self, row: Person) -> Person | None:
        """The student in a row that has been read plainly; None if the row is no student's."""
        return row

    def sender_number(self, student: Person) -> str:
        """The number by which this assignment's download knows the student of a row, where the sheet says."""
        return ""

    def grade_columns(self, sheet: Sheet, students: list[int]) -> list[GradeColumn]:
        """The columns that can take grades. `students` are the rows that hold students."""
        columns = self.columns(sheet)
        taken = {*columns.ids, columns.email, columns.first, columns.last, columns.name, columns.lms, columns.section}
        return [column for column in titled_columns(sheet, students, "(?P<title>.+)") if column.index not in taken]

    def is_locked(self, sheet: Sheet, row: int) -> bool:
        """Does the sheet say that the LMS will drop a grade in this row?"""
        return False

    def read_names(self, paths: list[str], directory: Directory, zone: ZoneInfo) -> dict[str, Upload]:
        """The files of a download that are named in this LMS's way, by path."""
        return {}

    def attempts(self, uploads: dict[str, Upload], given: set[str]) -> list[dict[str, Upload]]:
        """One sender's files, sorted into attempts, the latest first. `given` names the assignment's own files."""
        times = sorted({upload.time or datetime.min for upload in uploads.values()}, reverse=True)
        return [{path: each for path, each in uploads.items() if (each.time or datetime.min) == time} for time in times]


def columns_with(sheet: Sheet, keys: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(column for key in keys if (column := sheet.column(key)) is not None)


def titled_columns(sheet: Sheet, students: list[int], pattern: str) -> list[GradeColumn]:
    """The columns whose heading matches. The maximum is its group `points`, or stands in a row "Points Possible"."""
    above = range(sheet.header + 1, students[0])
    maxima = next((row for row in above if "points possible" in map(str.lower, sheet.rows[row])), None)
    columns = []
    for index, heading in enumerate(sheet.headings):
        if parts := re.fullmatch(pattern, heading, re.IGNORECASE):
            points = parts.groupdict().get("points") or (sheet.cell(maxima, index) if maxima else "")
            columns.append(GradeColumn(index, parts["title"], as_maximum(points)))
    return columns


def as_maximum(text: str) -> float | None:
    """A maximum such as 1,000.00, 1.000,00 or 1 000; None for any other text."""
    if re.fullmatch(r"\d+(?:[.,]\d+)?E\+?\d\d?", text, re.IGNORECASE):  # as a spreadsheet may write it
        return float(text.replace(",", "."))
    return as_number(re.sub(r"(?<=\d)[,. '’](?=\d{3}\b)", "", text) if _IN_THOUSANDS.fullmatch(text) else text)


def read_each(paths: list[str], read: Callable[[str, str], Upload | None]) -> dict[str, Upload]:
    """Try `read(part, rest)` on each part of each path in turn, since a download may lie in folders of its own."""
    uploads = {}
    for path in paths:
        parts = path.split("/")
        for position, part in enumerate(parts):
            if upload := read(part, "/".join(parts[position + 1 :])):
                uploads[path] = upload
                break
    return uploads


def joined(*parts: str | None) -> str:
    return "/".join(filter(None, parts))


def local_time(text: str, pattern: str, zone: ZoneInfo) -> datetime | None:
    """A time in a file's name, which is in the course's zone. None if there is no such time."""
    try:
        moment = datetime.strptime(text, pattern).replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return moment if 1970 <= moment.year < 2200 else None
