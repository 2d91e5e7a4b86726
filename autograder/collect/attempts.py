"""Puts attempts into submitted/. The latest is graded, and earlier ones are kept beside it."""

import contextlib
import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.course import REFUSED, Course
from autograder.formats.dates import as_stamp
from autograder.formats.folder import beside, read_submission, replace_folder, without_clashes
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.record.origin import Origin, handed_in, read_origin, write_origin
from autograder.record.receipt import STAMP, work_fingerprint


@dataclass(frozen=True)
class Attempt:
    read: Callable[[], Files]  # may raise Unreadable
    time: datetime | None = None
    origin: Origin = field(default_factory=Origin)


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    enrolled: list[str] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)  # a file or a student, and what to do

    def take(self, course: Course, assignment: str, student: str, attempts: list[Attempt]) -> None:
        """The latest attempt comes first. One that is refused still displaces older work, whose score is not its."""
        is_new = False
        for attempt in attempts:
            try:
                files = attempt.read()
            except Unreadable as error:
                files = {REFUSED: str(error).encode(errors="replace")}
                self.problems += [(student, f"not collected: {error}")] * (attempt is attempts[0])
            stored = _store(course, assignment, student, attempt, files)
            is_new |= bool(stored)
            if stored is None and attempt is attempts[0]:
                folder = course.shown(course.submitted(assignment, student))
                what = f"this is an attempt that another has replaced. To go back to it, delete {folder} and collect."
                self.problems.append((student, what))
        (self.new if is_new else self.unchanged).append(student)


def _store(course: Course, assignment: str, student: str, attempt: Attempt, files: Files) -> bool | None:
    """Is the attempt now the one to grade, when it was not before? None if nothing tells which is the later."""
    folder = course.submitted(assignment, student)
    # A student's own timestamp.txt would move their deadline.
    files = {name: content for name, content in without_clashes(files).items() if name.split("/")[0].lower() != STAMP}
    files |= {STAMP: as_stamp(attempt.time)} if attempt.time else {}
    earlier = beside(folder, "attempts")
    keep_as, new = None, attempt.origin
    if folder.exists():
        current: Files = {}
        old = read_origin(course, assignment, student)
        time = old.time
        with contextlib.suppress(Unreadable):
            current = read_submission(folder, course.limits)
        with contextlib.suppress(ValueError):
            time = time or handed_in(course, assignment, student)
        is_same = work_fingerprint(current) == work_fingerprint(files)
        if is_same and (attempt.time == time if attempt.time else new.attempt in (0, old.attempt)):
            if attempt.time:
                write_origin(course, assignment, student, new)
            return False
        if (attempt.time and time and attempt.time < time) or 0 < new.attempt < old.attempt:
            if not (earlier / _label(files, attempt.time)).exists():
                replace_folder(earlier / _label(files, attempt.time), files)
            return False
        is_later = (attempt.time and attempt.time != time) or new.attempt > old.attempt
        if not is_later and any(earlier.glob(f"*{_label(files, None)}")):
            return None
        keep_as = earlier / _label(current, time)
        new = dataclasses.replace(new, returned_as=new.returned_as or old.returned_as)
    replace_folder(folder, files, keep_old_as=keep_as)
    write_origin(course, assignment, student, new)
    return True


def _label(files: Files, time: datetime | None) -> str:
    return (f"{time:%Y-%m-%d-%H%M%S}-" if time else "") + work_fingerprint(files)[:8]
