"""Brightspace. A folder is named like "12345-67890 - Jane Doe - Sep 24, 2024 926 PM"."""

import dataclasses
import re
from zoneinfo import ZoneInfo

from autograder.formats.dates import clock_number
from autograder.formats.sheet import Sheet
from autograder.lms.base import GradeColumn, Lms, Upload, joined, local_time, read_each, titled_columns
from autograder.model.directory import Directory
from autograder.model.person import Person, Sender

BRIGHTSPACE = "Brightspace"
NAME = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<date>\w{3,9}\.? \d{1,2}, \d{4}|\d{1,2} \w{3,9}\.?, \d{4}) "
    r"(?P<hour>\d{1,2})[:_ ]?(?P<minute>\d\d)\s?(?P<half>[AP]M)(?: - )?(?P<file>.*)"
)


class Brightspace(Lms):
    name = BRIGHTSPACE

    def wrote(self, sheet: Sheet) -> bool:
        return "endoflineindicator" in sheet.keys or "orgdefinedid" in sheet.keys

    def student(self, row: Person) -> Person | None:
        """Remove the # with which Brightspace begins each id."""
        others = tuple(other.removeprefix("#") for other in row.other_ids if other != "#")
        own = row.id.removeprefix("#") or next(iter(others), "")
        return dataclasses.replace(row, id=own, other_ids=others)

    def grade_columns(self, sheet: Sheet, students: list[int]) -> list[GradeColumn]:
        return titled_columns(
            sheet, students, r"(?P<title>.+) Points Grade(?: <.*?Max ?Points:(?P<points>[\d.,]+).*>)?.*"
        )

    def read_names(self, paths: list[str], directory: Directory, zone: ZoneInfo) -> dict[str, Upload]:
        return read_each(paths, lambda part, rest: _read_name(part, rest, zone))


def _read_name(part: str, rest: str, zone: ZoneInfo) -> Upload | None:
    if not (parts := NAME.fullmatch(part)):
        return None
    day, year = re.findall(r"\d+", parts["date"])[-2:]
    month = "".join(filter(str.isalpha, parts["date"]))[:3]
    clock = f"{parts['hour']}:{parts['minute']} {parts['half']}"
    time = local_time(f"{month} {day} {year} {clock}", "%b %d %Y %I:%M %p", zone)
    stem = part[: parts.end("half")]
    return Upload(
        Sender(BRIGHTSPACE, number=parts["number"], name=parts["name"]),
        joined(parts["file"], rest),
        returned_as=f"{stem}/feedback.html" if rest else f"{stem} - feedback.html",
        time=time,
        sequence=clock_number(time, zone),
    )
