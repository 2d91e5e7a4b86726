"""Moodle. A folder is named like "Jane Doe_4711_assignsubmission_file", and its sheet is a grading worksheet."""

import dataclasses
import re
from zoneinfo import ZoneInfo

from autograder.formats.sheet import Rows, Sheet
from autograder.lms.base import Columns, GradeColumn, Lms, Upload, as_maximum, joined, read_each
from autograder.model.directory import Directory
from autograder.model.names import run_together, split_name
from autograder.model.person import Person, Sender

MOODLE = "Moodle"
NAME = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")


class Moodle(Lms):
    """Headings are translated with the site, so columns are also known by their place and their content."""

    name = MOODLE
    has_ids = False
    has_sheet_per_assignment = True
    takes_extra_credit = False
    is_ordered_by_file_dates = True

    def wrote(self, sheet: Sheet) -> bool:
        return is_worksheet(sheet.rows, sheet.header)

    def columns(self, sheet: Sheet) -> Columns:
        plain = super().columns(sheet)
        first = next((index for index, heading in enumerate(sheet.headings) if heading), 0)
        identifier = sheet.column("identifier") or first
        cells = (each for row in sheet.body for each in enumerate(sheet.rows[row]))
        email = plain.email or next((index for index, cell in cells if re.fullmatch(r"\S+@\S+", cell)), None)
        ids = tuple(column for column in plain.ids if column != identifier)
        # Under anonymous marking, a teacher's worksheet has no column of names.
        is_named = first + 1 not in (sheet.column("status"), email) and (email or len(sheet.headings) - first > 8)
        name = plain.name or (first + 1 if is_named else None)
        return dataclasses.replace(plain, ids=ids, email=email, name=name, lms=identifier)

    def student(self, row: Person) -> Person | None:
        number = re.fullmatch(r"\D+?(\d+)", row.lms_user_id)
        other_ids = (*row.other_ids, participant(number[1])) if number else row.other_ids
        if row.lms_user_id and row.name.startswith(row.lms_user_id):  # anonymous, as in "Participant 29 (Jane Doe)"
            given, family = split_name(
                row.name.removeprefix(row.lms_user_id).strip().removeprefix("(").removesuffix(")")
            )
            row = dataclasses.replace(row, first_name=given, last_name=family)
        return dataclasses.replace(row, lms_user_id="", other_ids=other_ids)

    def sender_number(self, student: Person) -> str:
        return next((each for each in student.other_ids if each.startswith(participant(""))), "")

    def grade_columns(self, sheet: Sheet, students: list[int]) -> list[GradeColumn]:
        """The grade stands before the maximum, which is the same number in every row."""
        if (scale := sheet.column("scale")) and (grade := sheet.column("grade")):
            return [GradeColumn(grade, sheet.headings[grade], None, sheet.cell(students[0], scale))]
        values = [{sheet.cell(row, column) for row in students} for column in range(len(sheet.headings))]
        constant = [column for column, cells in enumerate(values) if len(cells) == 1 and as_maximum(min(cells))]
        maximum = sheet.column("maximumgrade") or max(constant, default=0)
        if maximum < 3:
            return []
        grade = sheet.column("grade") or maximum - 1
        points = max((as_maximum(cell) or 0 for cell in values[maximum]), default=0)
        return [GradeColumn(grade, sheet.headings[grade], points or None)]

    def is_locked(self, sheet: Sheet, row: int) -> bool:
        return sheet.cell(row, sheet.column("gradecanbechanged")).lower() == "no"

    def read_names(self, paths: list[str], directory: Directory, zone: ZoneInfo) -> dict[str, Upload]:
        """Under anonymous marking, the word "Participant" or its translation stands in the place of every name."""
        uploads = read_each(paths, _read_name)
        senders = {upload.sender for upload in uploads.values()}
        names = {sender.name for sender in senders}
        is_one_word = (
            len(senders) > 1 and len(names) == 1 and " " not in min(names) and not directory.by_name(min(names))
        )
        if names != {"Participant"} and not is_one_word:
            return uploads
        return {
            path: dataclasses.replace(upload, sender=dataclasses.replace(upload.sender, name=""))
            for path, upload in uploads.items()
        }


def participant(number: str) -> str:
    """Moodle's number for a student is for one assignment alone, and must never pass for a user's id."""
    return f"participant-{number}"


def is_worksheet(rows: Rows, header: int) -> bool:
    """Does a worksheet begin at this row? In any language, its first column holds a word and a number."""
    keys = [run_together(cell) for cell in rows[header]]
    if "identifier" in keys and ("grade" in keys or "fullname" in keys):
        return True
    headings, *body = [row for row in rows[header : header + 200] if any(row)]
    if len(keys) < 7 or not body or len(body[0]) != len(keys) or re.search(r"\d", headings[0]):
        return False
    identifiers = [re.fullmatch(r"([^\W\d]\D{3,}?)\d+", row[0]) for row in body]
    words = {identifier[1] if identifier else "" for identifier in identifiers}
    if len(words) != 1 or "" in words:
        return False
    # Unlike ids such as student01, the word ends in a space, or the sheet has Moodle's dash for "never".
    return min(words).endswith(" ") or any("-" in row for row in body)


def _read_name(part: str, rest: str) -> Upload | None:
    if not (parts := NAME.fullmatch(part)):
        return None
    return Upload(
        Sender(MOODLE, number=participant(parts["number"]), name=parts["name"]),
        joined(parts["file"], rest) if parts["kind"] == "file" else "online-text.html",
        returned_as=f"{parts['name']}_{parts['number']}_assignsubmission_file_/feedback.html",
    )
