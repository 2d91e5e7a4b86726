"""nbgrader's exchange: hands out assignments and feedback, and takes in submissions."""

import contextlib
import functools
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.dates import from_stamp
from autograder.formats.folder import read_submission
from autograder.internals.nbgrader_exchange import (
    StepFailed,
    collect_into,
    exchange_root,
    is_folder_exchange,
    release_feedback,
    run_step,
)
from autograder.lms.delivery import Delivery
from autograder.model.errors import Refusal
from autograder.model.person import EXCHANGE, Sender, is_usable_id
from autograder.record.work import STAMP

CHECK_SETTINGS = "Check c.CourseDirectory.course_id and the exchange's settings in nbgrader_config.py."


@dataclass
class Inbox:
    deliveries: list[Delivery] = field(default_factory=list)  # each student's earliest first
    problems: list[tuple[str, str]] = field(default_factory=list)  # a file or a student, and what is wrong


def publish_assignment(course: Course, assignment: str) -> str:
    """Put the release into the exchange. Returns why that could not be done, or nothing.

    Only the folder exchange is told to replace an earlier release. ngshare would delete every submission with it.
    """
    may_replace = is_folder_exchange(course.config, "ReleaseAssignment")
    try:
        run_step(course.config, course.directory, "ReleaseAssignment", assignment, force=may_replace)
    except StepFailed as failure:
        if may_replace:
            return f"{failure} {CHECK_SETTINGS}"
        return (
            f"the exchange answered: {failure} An earlier release there is never replaced, since that can delete "
            f"the submissions. To replace it, run `autograder collect {assignment}` first, and then "
            f"`nbgrader release_assignment {assignment} --force`."
        )
    return ""


def publish_feedback(course: Course, assignment: str, students: dict[str, str]) -> str:
    """Return these students' pages, given by login. Returns why that could not be done, or nothing."""
    folders = {login: course.feedback(assignment, student) for login, student in students.items()}
    try:
        release_feedback(course.config, course.directory, assignment, folders)
    except StepFailed as failure:
        return f"{failure} {CHECK_SETTINGS}"
    return ""


@contextlib.contextmanager
def open_inbox(course: Course, assignment: str) -> Iterator[Inbox]:
    """Everything that students have handed in."""
    if is_folder_exchange(course.config, "Collect"):
        # nbgrader's collector follows a student's links, deletes the earlier attempt, and stops at one bad name.
        require_inbound(course, assignment, f"or collect a download: `autograder collect {assignment} ZIP_OR_FOLDER`")
        yield _read_inbound(course, assignment)
        return
    with tempfile.TemporaryDirectory() as scratch:  # a service's collector deletes what it replaces
        try:
            folders = collect_into(course.config, course.directory, assignment, Path(scratch))
        except StepFailed as failure:
            raise Refusal(f"{failure} Nothing was collected. {CHECK_SETTINGS}") from None
        inbox = Inbox()
        for student, folder in folders.items():
            stamp = folder / STAMP
            _add(inbox, course, student, folder, stamp.read_text() if stamp.is_file() else "")
        yield inbox


def waiting_in_folder(course: Course, assignment: str) -> list[Delivery]:
    """What lies in a folder exchange. A service is not asked."""
    return _read_inbound(course, assignment).deliveries if _can_read_inbound(course) else []


def require_inbound(course: Course, assignment: str, other_way: str) -> None:
    """Refuse unless the folder exchange can be read. `other_way` ends the advice."""
    if not _can_read_inbound(course):
        raise Refusal(
            f"There is no exchange to read at {inbound_folder(course)}. "
            f"Run `autograder release {assignment}` first, {other_way}."
        )


def page_stem(course: Course, assignment: str, theirs: list[str]) -> str:
    """Choose the name of a student's page. nbgrader finds it by the name that they gave one of their notebooks."""
    ours = [path.stem for path in course.notebooks(assignment)]
    return next((stem for stem in ours if stem in theirs), (theirs or ours)[0])


def split_folder_name(name: str) -> tuple[str, str, str]:
    """Return the student, the assignment and the time of a submission. A random string may follow the time."""
    student, assignment, stamp, *_ = [*name.split("+", 2), "", ""]
    head, _plus, last = stamp.rpartition("+")
    return student, assignment, head if head and len(last) > len("00:00") else stamp


def foreign_owner(course: Course, folder: Path, student: str) -> str:
    """Name the account that made a submission, if that is neither the student's nor the exchange's own."""
    if (
        not course.config.ExchangeCollect.get("check_owner", True)
        or folder.stat().st_uid == folder.parent.stat().st_uid
    ):
        return ""
    try:
        owner = folder.owner()
    except KeyError:  # as on many hubs, where accounts exist only in the students' containers
        return ""
    return "" if owner == student else owner


def inbound_folder(course: Course) -> Path:
    return exchange_root(course.config) / course.directory.course_id / "inbound"


def _can_read_inbound(course: Course) -> bool:
    return bool(course.directory.course_id) and os.access(inbound_folder(course), os.R_OK | os.X_OK)


def _read_inbound(course: Course, assignment: str) -> Inbox:
    inbox = Inbox()
    for path in sorted(inbound_folder(course).iterdir()):
        student, name, stamp = split_folder_name(path.name)
        if name != assignment:
            continue
        _add(inbox, course, student, path, stamp)
        if path.is_dir() and (owner := foreign_owner(course, path, student)):
            inbox.problems.append((student, f"the account {owner} handed in {path.name}. Ask who did."))
    inbox.deliveries.sort(key=lambda delivery: delivery.time or datetime.min)
    return inbox


def _add(inbox: Inbox, course: Course, student: str, folder: Path, stamp: str) -> None:
    try:
        if not is_usable_id(student) or not folder.is_dir():
            raise ValueError("nbgrader submit did not make it")
        time = from_stamp(stamp, course.exchange_zone)
    except ValueError as error:
        inbox.problems.append((folder.name, f"not collected: {error}."))
        return
    read = functools.partial(read_submission, folder, course.limits, course.directory.ignore)
    inbox.deliveries.append(Delivery(Sender(EXCHANGE, login=student), (folder.name,), read, time))
