"""Reads whose a file is from the name that an LMS gave it."""

import contextlib
import functools
import itertools
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.collect.directory import Directory
from autograder.formats.class_list import participant
from autograder.model.person import Person, words

USUAL = "a assignment copy ex exercise final homework hw lab late notebook ps solution submission v week"
MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
BRIGHTSPACE = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>\w{3,9}\.? \d{1,2}, \d{4} \d{1,2}[:_ ]?\d\d\s?[AP]M)(?: - )?(?P<file>.*)"
)
BLACKBOARD = re.compile(r"(?P<head>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
CANVAS = re.compile(
    r"(?P<name>.+?)_(?P<late>(?i:LATE)_)?(?P<number>\d+)_(?:(?P<attempt>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)


@dataclass(frozen=True)
class Claim:
    """What the name of one file says."""

    lms: str
    sender: Person  # as the download knows them; the id tells senders apart
    students: frozenset[str]  # all on the roster whom that could be
    file: str  # its own name within the submission; empty for the LMS's receipts
    returned_as: str = ""
    time: datetime | None = None
    attempt: int = 0
    late: bool | None = False


def read_names(paths: list[str], directory: Directory, zone: ZoneInfo) -> dict[str, Claim]:
    """The claims by the one LMS that accounts for most files. A student's own file name can look like another's."""
    heads = [found["head"] for path in paths for part in path.split("/") if (found := BLACKBOARD.fullmatch(part))]
    blackboard = functools.partial(_blackboard, posixpath.commonprefix(heads))
    readers: list[Callable[..., Claim | None]] = [_moodle, _brightspace, blackboard, _canvas]
    readings: list[dict[str, Claim]] = [{} for _ in readers]
    for path in paths:
        parts = path.split("/")
        for reader, claims in zip(readers, readings, strict=True):
            tries = (reader(part, "/".join(parts[i + 1 :]), directory, zone) for i, part in enumerate(parts))
            if claim := next(filter(None, tries), None):
                claims[path] = claim
    return max(readings, key=len)


def _sender(name: str, student_id: str, lms_user_id: str = "") -> Person:
    given, _, family = name.strip().rpartition(" ")
    return Person(student_id, given, family, lms_user_id=lms_user_id)


def _moodle(part: str, rest: str, directory: Directory, zone: ZoneInfo) -> Claim | None:
    if not (found := MOODLE.fullmatch(part)):
        return None
    number, name = participant(found["number"]), found["name"]
    students = {s for s in directory.by("lms", number) if directory.may_be_called(s, name)} or directory.by_name(name)
    file = posixpath.join(found["file"], rest).strip("/") if found["kind"] == "file" else "online-text.html"
    folder = f"{name}_{found['number']}_assignsubmission_file_"
    sender = _sender(name, number.replace(" ", "-"), number)
    return Claim("Moodle", sender, frozenset(students), file, f"{folder}/feedback.html", late=None)


def _brightspace(part: str, rest: str, directory: Directory, zone: ZoneInfo) -> Claim | None:
    if not (found := BRIGHTSPACE.fullmatch(part)):
        return None
    month, day, year, clock, half = re.findall(r"[A-Za-z]+|\d{1,2}[:_ ]?\d\d(?=\s?[AP]M)|\d+", found["time"])
    digits = re.sub(r"\D", "", clock).zfill(4)
    time = _local(f"{month[:3]} {day} {year} {digits} {half}", "%b %d %Y %I%M %p", zone)
    file, stem = posixpath.join(found["file"], rest).strip("/"), part[: found.end("time")]
    returned_as = f"{stem}/feedback.html" if rest else f"{stem} - feedback.html"
    students = frozenset(directory.by_name(found["name"]))
    return Claim("Brightspace", _sender(found["name"], found["number"]), students, file, returned_as, time, late=None)


def _blackboard(shared: str, part: str, rest: str, directory: Directory, zone: ZoneInfo) -> Claim | None:
    if not (found := BLACKBOARD.fullmatch(part)):
        return None
    # Both the assignment's title and the username may hold underscores. The title is within what all names share.
    pieces = found["head"].split("_")
    logins = ["_".join(pieces[i:]) for i in range(1, max(shared.count("_"), 1) + 1)]
    login = next((login for login in logins if directory.by_login(login)), logins[-1])
    time = _local(found["time"], "%Y-%m-%d-%H-%M-%S", zone)
    file = posixpath.join(found["file"] or "", rest).strip("/")
    returned_as = f"{part[: found.end('time')]}_feedback.html"
    students = frozenset(directory.by_login(login))
    return Claim("Blackboard", Person(login), students, file, returned_as, time, late=None)


def _canvas(part: str, rest: str, directory: Directory, zone: ZoneInfo) -> Claim | None:
    """A name may hold underscores and digits too, so each number in turn is tried for the student's."""
    starts = [0, *(found.start() for found in re.finditer(r"_\d+_", part))]
    claims = []
    for start in starts[:10]:
        if not (found := CANVAS.fullmatch(part, start + bool(start))):
            continue
        name, number = part[: found.end("name")], found["number"]
        by_id = {s for s in directory.by("id", number) if directory.may_be_called(s, name)}
        students = directory.by("lms", number) or by_id or directory.by_name(name, number)
        file = posixpath.join(found["file"] or "online-text.html", rest).strip("/")
        claims.append(
            Claim(
                "Canvas",
                Person(number, lms_user_id=number),
                frozenset(students),
                file,
                f"{part[: found.end('attempt')]}_feedback.html" if found["attempt"] else "",
                attempt=int(found["attempt"] or 0),
                late=bool(found["late"]),
            )
        )
    return next((claim for claim in claims if claim.students), claims[0] if claims else None)


def read_plain_name(path: str, directory: Directory, assignment: str) -> Claim:
    """A folder or a file that a person named after the student."""
    top, _, rest = path.partition("/")
    label = top if rest else posixpath.splitext(top)[0]
    students = directory.by_login(label) or directory.by_name(label)
    pieces = [] if students else [piece for piece in re.split(r"([\s_,()-]+)", label) if piece][:40]
    weak: set[str] = set()
    for start, end in itertools.combinations(range(len(pieces) + 1), 2):
        run = "".join(pieces[start:end])
        if len(run) > 2 and not (run.isdigit() and len(run) < 4):  # a short number is as likely the homework's
            found = directory.by_login(run) | directory.by_name(run)
            (weak if run.isalpha() else students).update(found)
    # The id "mark" is a word in "Mark Jones" too, so a word counts only if the rest of the name is explained.
    known = " ".join([assignment, USUAL, *(f"{each} {directory.people[each].name}" for each in weak | students)])
    if set(words(re.sub(r"\d", " ", label))) <= set(words(re.sub(r"\d", " ", known))) or len(weak) > 1:
        students |= weak
    return Claim("", Person(label), frozenset(students), rest or top, late=None)


def _local(text: str, pattern: str, zone: ZoneInfo) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        return datetime.strptime(text, pattern).replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
    return None
