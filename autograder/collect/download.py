"""Collects from an LMS download, or from a plain folder or zip."""

import contextlib
import dataclasses
import functools
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from autograder.collect.attempts import Attempt, Collected
from autograder.collect.directory import Directory
from autograder.collect.names import Claim, read_names, read_plain_name
from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.archive import DAMAGE, is_zip, members, read_member
from autograder.formats.class_list import ClassList
from autograder.formats.dates import parse_moment
from autograder.formats.folder import Allowance, walk
from autograder.model.errors import Refusal, Unreadable
from autograder.model.limits import MB, Limits
from autograder.model.person import is_usable_id
from autograder.record.gradebook import Gradebook
from autograder.record.origin import Origin
from autograder.record.receipt import SECRET
from autograder.scoring.repair.submission import NotThisAssignment, Repairer

MOST_FILES = 200_000
SAMPLE = 20
BY_FOLDER = "put it in a folder named for the student's id, and collect the folder above that"
Reader = Callable[[Allowance], bytes]


def collect_download(
    course: Course, gradebook: Gradebook, assignment: str, download: Path, worksheet: Path | None = None
) -> Collected:
    collected = Collected()
    times = _times(course, worksheet) if worksheet else {}
    with _opened(download, course.limits) as readers:
        directory = Directory(gradebook.people().values())
        senders: dict[tuple[str, str], dict[str, Claim]] = defaultdict(dict)
        for path, claim in _claims(list(readers), directory, course, assignment):
            time = times.get(claim.sender.lms_user_id, claim.time)
            senders[claim.lms, claim.sender.id][path] = dataclasses.replace(claim, time=time)
        _require_assignment(course, assignment, download, [_read(c, readers, course.limits) for c in senders.values()])
        if not directory.people:  # with no roster, the download is the class
            newcomers = [next(iter(claims.values())).sender for claims in senders.values()]
            newcomers = list({person.id: person for person in newcomers if is_usable_id(person.id)}.values())
            gradebook.enrol(newcomers)
            gradebook.commit()
            collected.enrolled = [person.id for person in newcomers]
        for student, claims in _assigned(senders, collected).items():
            attempts = [_read(attempt, readers, course.limits) for attempt in _attempts(claims, course, assignment)]
            collected.take(course, assignment, student, attempts)
    return collected


def _require_assignment(course: Course, assignment: str, download: Path, attempts: list[Attempt]) -> None:
    """Next week's download would displace everyone's work, as a later attempt."""
    repairer, own, foreign = Repairer(load_assignment(course, assignment)), 0, 0
    for attempt in attempts[:SAMPLE]:
        try:
            repairer.repair(attempt.read())
            own += 1
        except NotThisAssignment:
            foreign += 1
        except Unreadable:
            pass
        if 3 * own >= SAMPLE:
            break
    if foreign > 3 * own:
        raise Refusal(
            f"{download} holds few or no notebooks of {assignment}, so nothing was collected. "
            "Check that it is this assignment's download."
        )


@contextlib.contextmanager
def _opened(download: Path, limits: Limits) -> Iterator[dict[str, Reader]]:
    def read_file(path: str, size: int, allowance: Allowance) -> bytes:
        allowance.take(size)
        return Path(path).read_bytes()

    with contextlib.ExitStack() as stack:
        try:
            if download.is_dir():
                sizes = {name: (entry.path, entry.stat().st_size) for name, entry in walk(download)}
                readers: dict[str, Reader] = {name: functools.partial(read_file, *at) for name, at in sizes.items()}
                total = sum(size for _, size in sizes.values())
            else:
                archive = stack.enter_context(zipfile.ZipFile(download))
                readers = {name: functools.partial(read_member, archive, info) for name, info in members(archive)}
                total = sum(info.file_size for info in archive.infolist())
        except FileNotFoundError:
            raise Refusal(f"There is no {download}. Check the path.") from None
        except (*DAMAGE, Unreadable) as error:
            step = "Download it again" if is_zip(download.name) else f"To collect one file, {BY_FOLDER}"
            raise Refusal(f"{download} is neither a folder nor a sound zip ({error}). {step}.") from None
        if total > limits.download_mb * MB or len(readers) > MOST_FILES:
            raise Refusal(
                f"{download} holds more than {limits.download_mb} MB or {MOST_FILES} files. "
                "Collect it in parts, or raise c.Autograder.download_mb."
            )
        if not readers:
            raise Refusal(f"{download} is empty. Download it again.")
        yield readers


def _claims(paths: list[str], directory: Directory, course: Course, assignment: str) -> Iterator[tuple[str, Claim]]:
    claims = read_names(paths, directory, course.zone)
    # A plain name such as ada_2027_01_hw.ipynb reads as Canvas's too; in Canvas's own downloads, nearly all do.
    is_lms = any(claim.lms != "Canvas" for claim in claims.values()) or (
        2 * len(claims) > len(paths) and (not directory.people or any(claim.students for claim in claims.values()))
    )
    wrapper = _wrapper(paths, directory)
    for path in paths:
        claim, inner = claims.get(path), path.removeprefix(wrapper)
        if claim and (claim.students or is_lms) and not directory.by("id", inner.partition("/")[0]):
            yield path, claim
        elif not (is_lms and inner == "index.html"):  # Brightspace's list of contents
            yield path, read_plain_name(inner, directory, assignment)


def _wrapper(paths: list[str], directory: Directory) -> str:
    """The folders around everything, unless one of them is a student's."""
    wrapper = ""
    for part in posixpath.commonpath([posixpath.dirname(path) for path in paths]).split("/"):
        if not part or directory.by_login(part) or directory.by_name(part):
            break
        wrapper += f"{part}/"
    return wrapper


def _assigned(senders: dict[tuple[str, str], dict[str, Claim]], collected: Collected) -> dict[str, dict[str, Claim]]:
    """Each student's files. Those of a sender who is nobody or several, or who has a namesake, are listed instead."""
    by_student: dict[str, list[dict[str, Claim]]] = defaultdict(list)
    for (_, sender), claims in senders.items():
        students = {sender} & set(collected.enrolled) or {s for claim in claims.values() for s in claim.students}
        if len(students) == 1:
            by_student[students.pop()].append(claims)
        else:
            whom = f"could be any of {', '.join(sorted(students))}" if students else "matches nobody on the roster"
            _list(claims, whom, collected)
    assigned = {}
    for student, groups in by_student.items():
        if sum(bool(next(iter(claims.values())).lms) for claims in groups) > 1:
            for claims in groups:
                _list(claims, f"is from one of {len(groups)} senders who all look like {student}", collected)
        else:
            assigned[student] = {path: claim for claims in groups for path, claim in claims.items()}
    return assigned


def _list(claims: dict[str, Claim], what: str, collected: Collected) -> None:
    step = f"Import the LMS's grade sheet with `autograder roster`, or {BY_FOLDER}."
    collected.problems += [(path, f"{what}. {step}") for path, claim in claims.items() if claim.file]


def _attempts(claims: dict[str, Claim], course: Course, assignment: str) -> list[dict[str, Claim]]:
    """The latest first. Files belong to one attempt unless their times differ or one replaces another."""
    by_time: dict[datetime, dict[str, Claim]] = defaultdict(dict)
    for path, claim in claims.items():
        by_time[claim.time or datetime.min][path] = claim
    attempts = [by_time[time] for time in sorted(by_time, reverse=True)]
    if len(attempts) > 1 or not any(claim.attempt for claim in claims.values()):
        # A later upload that holds no notebook adds to the attempt before it, and does not replace it.
        while len(attempts) > 1 and not any(c.file.lower().endswith((".ipynb", ".zip")) for c in attempts[0].values()):
            attempts[:2] = [attempts[1] | attempts[0]]
        return attempts
    # Canvas numbers each file, and adds -1 to a name that it has seen before.
    given = {path.name for path in course.source(assignment).iterdir()}
    attempts = []
    for path, claim in sorted(claims.items(), key=lambda item: -item[1].attempt):
        name = claim.file if claim.file in given else re.sub(r"-\d{1,2}(?=\.\w+$)", "", claim.file)
        home = next((each for each in attempts if all(other.file != name for other in each.values())), None)
        if home is None:
            attempts.append(home := {})
        home[path] = dataclasses.replace(claim, file=name)
    return attempts


def _read(claims: dict[str, Claim], readers: dict[str, Reader], limits: Limits) -> Attempt:
    latest = max(claims.values(), key=lambda claim: (claim.time or datetime.min, claim.attempt, claim.returned_as))
    origin = Origin(latest.lms, latest.returned_as, latest.attempt, False if latest.time else latest.late, latest.time)
    allowance = Allowance(limits)
    own = {claim.file: readers[path] for path, claim in claims.items() if claim.file not in ("", SECRET)}
    return Attempt(lambda: {name: read(allowance) for name, read in own.items()}, latest.time, origin)


def _times(course: Course, worksheet: Path) -> dict[str, datetime]:
    """Moodle's download has no times; its grading worksheet has."""
    listing = ClassList(worksheet)
    column = listing.column("lastmodifiedsubmission")
    if listing.lms != "Moodle" or column is None:
        raise Refusal(
            f"{worksheet} has no column 'Last modified (submission)'. "
            "Download Moodle's grading worksheet with your language set to English."
        )
    typed = {each.person.lms_user_id: listing.cell(each.row, column) for each in listing.students}
    return {number: parse_moment(text, course.zone) for number, text in typed.items() if text.strip("-")}
