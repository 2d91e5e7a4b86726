"""Where a collected submission came from, and when it was handed in."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.course.course import Course
from autograder.formats.dates import from_stamp
from autograder.formats.folder import beside, replace_file
from autograder.record.receipt import STAMP


@dataclass(frozen=True)
class Origin:
    lms: str = ""
    returned_as: str = ""  # the name under which the LMS takes this student's feedback back
    attempt: int = 0  # grows with each attempt, where the LMS gives no time
    late: bool | None = False  # for work with no time: what the LMS says, or None if it does not say
    time: datetime | None = None  # by the download; `received` may have put another into timestamp.txt


def read_origin(course: Course, assignment: str, student: str) -> Origin:
    path = _path(course, assignment, student)
    return msgspec.json.decode(path.read_bytes(), type=Origin) if path.exists() else Origin()


def write_origin(course: Course, assignment: str, student: str, origin: Origin) -> None:
    if origin != read_origin(course, assignment, student):
        replace_file(_path(course, assignment, student), msgspec.json.encode(origin))


def handed_in(course: Course, assignment: str, student: str) -> datetime | None:
    """Raises ValueError if there is a timestamp that cannot be read."""
    path = course.submitted(assignment, student) / STAMP
    if path.is_symlink() or not path.is_file():
        return None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(100).strip()
    try:
        return from_stamp(text, course.exchange_zone) if text else None
    except OverflowError as error:
        raise ValueError(text) from error


def _path(course: Course, assignment: str, student: str) -> Path:
    return beside(course.submitted(assignment, student), "origin.json")
