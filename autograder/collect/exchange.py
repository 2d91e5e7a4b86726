"""nbgrader's exchange: hands out assignments and feedback, and takes in submissions."""

import copy
import functools
import os
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory, default

from autograder.collect.attempts import Attempt, Collected
from autograder.course.course import QUIET, Course
from autograder.formats.dates import from_stamp
from autograder.formats.folder import read_submission
from autograder.model.errors import Refusal
from autograder.model.person import is_usable_id


def exchange_root(course: Course) -> Path:
    return Path(default.Exchange(config=course.config).root)


def publish_assignment(course: Course, assignment: str) -> str:
    """Returns why it could not be published, or nothing."""
    return _try(exchange_step(course, "ReleaseAssignment", assignment, force=True))


def publish_feedback(course: Course, assignment: str, students: set[str]) -> str:
    step = exchange_step(course, "ReleaseFeedback", assignment)
    # nbgrader fails on a page whose submission did not come through the exchange.
    step.coursedir.student_id_exclude = ",".join(set(course.submitters(assignment)) - students)
    return _try(step)


def collect_exchange(course: Course, assignment: str) -> Collected:
    collector = exchange_step(course, "Collect", assignment, update=True)
    if type(collector) is not default.ExchangeCollect:  # an exchange service of the course's own
        before = set(course.submitters(assignment))
        if problem := _try(collector):
            raise Refusal(problem)
        return Collected(new=sorted(set(course.submitters(assignment)) - before), unchanged=sorted(before))
    # nbgrader's collector follows a student's links, deletes the earlier attempt, and stops at one bad name.
    inbound = _inbound(course)
    if not course.directory.course_id or not os.access(inbound, os.R_OK | os.X_OK):
        raise Refusal(
            f"There is no exchange to read at {inbound}. Run `autograder release {assignment}` first, "
            f"or collect a download: `autograder collect {assignment} ZIP_OR_FOLDER`."
        )
    collected = Collected()
    for student, (time, path) in _latest(course, assignment, collected).items():
        read = functools.partial(read_submission, path, course.limits, course.directory.ignore)
        collected.take(course, assignment, student, [Attempt(read, time)])
        if problem := collector.check_owner and _foreign_owner(path, student, inbound):
            collected.problems.append((student, problem))
    return collected


def waiting_in_exchange(course: Course, assignment: str, collected: dict[str, datetime | None]) -> int:
    if not os.access(_inbound(course), os.R_OK | os.X_OK):
        return 0
    latest = _latest(course, assignment, Collected())
    return sum(time > (collected.get(student) or datetime.min) for student, (time, _) in latest.items())


def _inbound(course: Course) -> Path:
    return exchange_root(course) / course.directory.course_id / "inbound"


def _latest(course: Course, assignment: str, collected: Collected) -> dict[str, tuple[datetime, Path]]:
    attempts: dict[str, list[tuple[datetime, Path]]] = defaultdict(list)
    for path in sorted(_inbound(course).iterdir()):
        student, name, stamp, *_ = [*path.name.split("+", 2), "", ""]
        if name == assignment:
            try:
                if not is_usable_id(student) or not path.is_dir():
                    raise ValueError("nbgrader submit did not make it")
                attempts[student].append((_time(course, stamp), path))
            except (ValueError, OverflowError) as error:
                collected.problems.append((path.name, f"not collected: {error}."))
    return {student: max(found) for student, found in attempts.items() if found}


def _time(course: Course, stamp: str) -> datetime:
    """A random string may follow the stamp, after a plus sign like that of an offset."""
    head, _, last = stamp.rpartition("+")
    return from_stamp(head if head and len(last) > 5 else stamp, course.exchange_zone)


def _foreign_owner(path: Path, student: str, inbound: Path) -> str:
    if path.stat().st_uid == inbound.stat().st_uid:
        return ""
    try:
        owner = path.owner()
    except KeyError:  # as on many hubs, where accounts exist only in the students' containers
        return ""
    return "" if owner == student else f"the account {owner} handed this in. Ask who did."


def exchange_step(course: Course, kind: str, assignment: str, **settings: Any) -> Any:
    directory = copy.copy(course.directory)
    directory.assignment_id = assignment
    authenticator = Authenticator(config=course.config, log=QUIET)
    make = getattr(ExchangeFactory(config=course.config), kind)
    return make(coursedir=directory, authenticator=authenticator, config=course.config, log=QUIET, **settings)


def _try(step: Any) -> str:
    try:
        step.start()
    except (ExchangeError, OSError) as error:
        return f"{error} Check c.CourseDirectory.course_id and c.Exchange.root in nbgrader_config.py."
    return ""
