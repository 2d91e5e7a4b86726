"""Canvas. A file is named like doejane_LATE_1234_98765_hw.ipynb, and a column like "Homework (4567)"."""

import dataclasses
import posixpath
import re
from zoneinfo import ZoneInfo

from autograder.formats.sheet import Sheet
from autograder.lms.base import Columns, GradeColumn, Lms, Upload, columns_with, joined, read_each, titled_columns
from autograder.model.directory import Directory
from autograder.model.person import Person, Sender

CANVAS = "Canvas"
NAME = re.compile(
    r"(?P<name>.+?)_(?P<late>(?i:LATE)_)?(?P<number>\d+)_(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?:text|link)\.html)"
)
ANONYMOUS_NAME = re.compile(
    r"(?P<late>LATE_)?anon_(?P<number>[A-Za-z0-9]{5})_(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?:text|link)\.html)"
)
MOST_READINGS = 10


class Canvas(Lms):
    name = CANVAS
    excused_mark = "EX"
    has_own_late_policy = True
    shares_group_grades = True
    returns_under_own_name = True

    def wrote(self, sheet: Sheet) -> bool:
        is_named = "student" in sheet.keys or "sisloginid" in sheet.keys or _has_split_names(sheet)
        has_own_column = any(re.search(r"^section$|^sis|\(\d+\)$", heading.lower()) for heading in sheet.headings)
        return is_named and "id" in sheet.keys and has_own_column

    def columns(self, sheet: Sheet) -> Columns:
        ids = columns_with(sheet, ("sisloginid", "sisuserid", "id"))
        return dataclasses.replace(super().columns(sheet), ids=ids, lms=sheet.column("id"))

    def student(self, row: Person) -> Person | None:
        """Rows such as "Points Possible" have no number, and Canvas adds a pretend student of its own."""
        return row if row.lms_user_id and row.name != "Test Student" else None

    def grade_columns(self, sheet: Sheet, students: list[int]) -> list[GradeColumn]:
        return titled_columns(sheet, students, r"(?P<title>.+?) ?[(（]\d+[)）]")

    def read_names(self, paths: list[str], directory: Directory, zone: ZoneInfo) -> dict[str, Upload]:
        """Read the names, if most are Canvas's. A plain name such as ada_2027_01_hw.ipynb fits the pattern too."""
        uploads = read_each(paths, lambda part, rest: _read_name(part, rest, directory))
        known = {
            path: each for path, each in uploads.items() if each.sender.is_anonymous or directory.match(each.sender)
        }
        has_roster = any(person.is_on_roster for person in directory.people.values())
        return uploads if 2 * len(uploads) > len(paths) and (known or not has_roster) else known

    def attempts(self, uploads: dict[str, Upload], given: set[str]) -> list[dict[str, Upload]]:
        """Sort files into attempts. Canvas adds -1 to a name that it has seen, and that file replaces the earlier."""
        attempts: list[dict[str, Upload]] = []
        for path, upload in sorted(uploads.items(), key=lambda item: -item[1].sequence):
            file = upload.file if upload.file in given else without_copy_number(upload.file)
            lacking = [attempt for attempt in attempts if file not in {other.file for other in attempt.values()}]
            if not lacking:
                attempts.append({})
            home = lacking[0] if lacking else attempts[-1]
            home[path] = dataclasses.replace(upload, file=file)
        return attempts


def without_copy_number(file: str) -> str:
    """Remove the number that Canvas adds to a name that it has seen, as in hw-1.ipynb."""
    return re.sub(r"-\d{1,2}(?=\.\w+$)", "", file)


def _read_name(part: str, rest: str, directory: Directory) -> Upload | None:
    """A person's name may hold underscores and digits too, so each number in turn is tried for the student's."""
    starts = [0, *(number.start() + 1 for number in re.finditer(r"_\d+_", part))]
    readings = []
    for start in starts[:MOST_READINGS]:
        if parts := NAME.fullmatch(part, start):
            sender = Sender(CANVAS, number=parts["number"], is_lms_user_id=True, name=part[: parts.end("name")])
            readings.append(_upload(sender, parts, rest))
    known = [upload for upload in readings if directory.match(upload.sender)]
    if parts := ANONYMOUS_NAME.fullmatch(part):
        return _upload(Sender(CANVAS, number=f"anon-{parts['number']}"), parts, rest)
    return next(iter(known or readings), None)


def _upload(sender: Sender, parts: re.Match[str], rest: str) -> Upload:
    """Feedback keeps the ending of the student's file, since they get it under that file's name."""
    returned_as = ""
    if parts["attachment"]:
        returned_as = f"{parts.string[: parts.end('attachment')]}_feedback{posixpath.splitext(parts['file'])[1]}"
    return Upload(
        sender,
        joined(parts["file"] or "online-text.html", rest),
        returned_as=returned_as,
        sequence=int(parts["attachment"] or 0),
        is_late=bool(parts["late"]),
    )


def _has_split_names(sheet: Sheet) -> bool:
    """A plain roster can have these headings too, but not Canvas's numbered columns."""
    has_item = any(re.search(r"\(\d+\)$", heading) for heading in sheet.headings)
    return {"lastname", "firstname"} <= set(sheet.keys) and has_item
