"""A student's work as files: its fingerprint, and the copies of it that are kept beside submitted/."""

import contextlib
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.dates import as_stamp, from_stamp
from autograder.formats.folder import beside, digest, is_litter, read_submission, replace_folder, without_clashes
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable

STAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # nbgrader's notes on a submission, and no part of the work
REFUSED = "not-collected.txt"  # stands in for an attempt that could not be taken in, and says why
LONGEST_SECRET = 1000  # bytes


@dataclass(frozen=True)
class Content:
    """What a folder holds, in brief."""

    work: str
    time: datetime | None = None
    secret: str = ""


@dataclass(frozen=True)
class Work:
    files: Files
    time: datetime | None = None
    secret: str = ""

    @classmethod
    def of(cls, files: Files, course: Course) -> "Work":
        """The work among some files, as it will be read back once it is stored."""
        own = {}
        for name, content in without_clashes(files).items():
            parts = name.split("/")
            if parts[0] not in (STAMP, SECRET) and not any(is_litter(part, course.directory.ignore) for part in parts):
                own[name] = content
        time = None
        with contextlib.suppress(ValueError):
            time = from_stamp(files.get(STAMP, b"")[:100].decode("utf-8-sig"), course.exchange_zone)
        return cls(own, time, secret_in(files.get(SECRET, b"")))

    @classmethod
    def refused(cls, error: Unreadable) -> "Work":
        return cls({REFUSED: f"{error.cause}\n{error.advice}".encode(errors="replace")})

    @classmethod
    def read(cls, folder: Path, course: Course) -> "Work":
        try:
            return cls.of(read_submission(folder, course.limits, course.directory.ignore), course)
        except Unreadable as error:
            return cls.refused(error)

    @property
    def refusal(self) -> Unreadable | None:
        """Why there are no files to grade, if there are none."""
        if list(self.files) != [REFUSED]:
            return None
        cause, _, advice = self.files[REFUSED][:500].decode(errors="replace").partition("\n")
        return Unreadable(cause, advice)

    @property
    def content(self) -> Content:
        return Content(digest(self.files), self.time, self.secret)

    def with_notes(self) -> Files:
        """The files as nbgrader expects them in submitted/."""
        files = dict(self.files)
        if self.time:
            files[STAMP] = as_stamp(self.time)
        if self.secret:
            files[SECRET] = self.secret.encode()
        return files


def secret_in(content: bytes) -> str:
    """Read the content of nbgrader's secret file, which a student could have filled with anything."""
    return re.sub(rb"[^\t-~]", b"?", content[:LONGEST_SECRET]).decode()


def attempts_folder(course: Course, assignment: str, student: str) -> Path:
    return beside(course.submitted(assignment, student), "attempts")


def kept_folder(course: Course, assignment: str, student: str, work: str) -> Path:
    """Where an attempt is kept. The one that counts is kept too, since `nbgrader collect` deletes its folder."""
    return attempts_folder(course, assignment, student) / work[:16]


def left_out_folder(course: Course, assignment: str, work: str) -> Path:
    """Where an attempt is kept that is filed under nobody."""
    return beside(course.root / course.directory.submitted_directory / assignment, "left-out") / work[:16]


def keep(work: Work, folder: Path) -> None:
    if not folder.exists():
        replace_folder(folder, work.with_notes())
