"""Puts attempts into submitted/. The latest is graded, and earlier ones are kept beside it."""

import contextlib
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.course import Course
from autograder.formats.dates import as_stamp
from autograder.formats.folder import beside, digest, replace_folder
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.record.origin import Origin, handed_in, read_origin, write_origin
from autograder.record.receipt import STAMP, work_fingerprint


@dataclass(frozen=True)
class Attempt:
    files: Files
    time: datetime | None = None
    origin: Origin = field(default_factory=Origin)


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    enrolled: list[str] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)  # a file or a student, and what to do


def store(course: Course, assignment: str, student: str, attempt: Attempt) -> bool:
    """Returns whether the attempt is now the one to grade, and was not before."""
    folder = course.submitted(assignment, student)
    # A student's own timestamp.txt would move their deadline.
    files = {name: content for name, content in attempt.files.items() if name.split("/")[0].lower() != STAMP}
    files |= {STAMP: as_stamp(attempt.time)} if attempt.time else {}
    earlier = beside(folder, "attempts")
    keep_as = None
    if folder.exists():
        current: Files = {}
        time = None
        with contextlib.suppress(Unreadable, ValueError):
            current = course.read_submission(assignment, student)
            time = handed_in(course, assignment, student)
        origin = read_origin(course, assignment, student)
        is_same = work_fingerprint(current) == work_fingerprint(files)
        if is_same and (attempt.time == time if attempt.time else attempt.origin.attempt == origin.attempt):
            write_origin(course, assignment, student, attempt.origin)
            return False
        if (attempt.time and time and attempt.time < time) or 0 < attempt.origin.attempt < origin.attempt:
            if not (earlier / _label(files, attempt.time)).exists():
                replace_folder(earlier / _label(files, attempt.time), files)
            return False
        keep_as = earlier / _label(current, time)
    replace_folder(folder, files, keep_old_as=keep_as)
    write_origin(course, assignment, student, attempt.origin)
    return True


def _label(files: Files, time: datetime | None) -> str:
    return f"{time:%Y-%m-%d-%H%M%S}-{digest(files)[:8]}" if time else digest(files)[:8]
