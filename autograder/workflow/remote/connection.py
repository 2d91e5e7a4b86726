"""Connects a course to its course in an LMS. lms.json holds the connection, and never the token."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from autograder.course.course import Course
from autograder.formats.folder import replace_file
from autograder.formats.tokens import VARIABLE, find_token, save_token
from autograder.lms.canvas import CANVAS
from autograder.lms.moodle import MOODLE
from autograder.lms.remote.base import Remote, RemoteAssignment
from autograder.model.errors import Refusal
from autograder.model.names import run_together
from autograder.workflow.summaries import Summary

if TYPE_CHECKING:
    from autograder.lms.remote.http import Http

FILE = "lms.json"
COURSE_PAGES = {
    CANVAS: r"(?P<address>https?://[^/?#@\s]+)/courses/(?P<course>\d+)([/?#].*)?",
    MOODLE: r"(?P<address>https?://[^?#@\s]+)/course/view\.php\?id=(?P<course>\d+)([&#].*)?",
}


class Connection(msgspec.Struct, frozen=True):
    lms: str
    address: str
    course: str
    assignments: dict[str, str] = {}  # the LMS's id for each of ours; empty where staff said that it has none

    def place(self, assignment: str) -> str:
        """Names the LMS's assignment in the record, so that what was sent to another one is not taken for its."""
        return f"{self.address} {self.course} {self.assignments[assignment]}"


@dataclass(frozen=True)
class Linked:
    """One of our assignments, and the LMS's assignment that stands for it."""

    name: str
    remote: Remote
    assignment: RemoteAssignment
    place: str


def read_connection(course: Course) -> Connection | None:
    try:
        return msgspec.json.decode((course.root / FILE).read_bytes(), type=Connection)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise Refusal(f"{FILE} cannot be read: {error}. Delete it, and run `autograder connect` again.") from None


def linked_lms(course: Course, assignment: str) -> str:
    """The name of the LMS to which this assignment is linked; or nothing."""
    connection = read_connection(course)
    return connection.lms if connection and connection.assignments.get(assignment) else ""


def connect(course: Course, url: str | None, links: Mapping[str, str], ask_token: Callable[[bool], str]) -> Summary:
    """Check the token and the course, link the assignments, and save the connection.

    `links` gives the LMS's id or name for some of ours, or "" for none. The rest are linked where the names agree.
    `ask_token` is told whether there is a token already. One that it returns is saved, once it has worked.
    """
    connection = _connection_to(course, url)
    token = find_token(connection.address, course.root)
    typed = ask_token(bool(token)) if url else ""
    with _opened(connection, typed or token) as remote:
        title, theirs = remote.course_name(), remote.assignments()
    ids = {each.id for each in theirs}
    linked = {name: each for name, each in connection.assignments.items() if each in ids or not each}
    linked |= {course.require(name): _chosen(wanted, theirs) for name, wanted in links.items()}
    for name in course.assignments():
        alike = [each.id for each in theirs if run_together(each.name) == run_together(name)]
        if name not in linked and len(alike) == 1 and alike[0] not in linked.values():
            linked[name] = alike[0]
    for each in theirs:
        if len(ours := [name for name in linked if linked[name] == each.id]) > 1:
            raise Refusal(f"{' and '.join(ours)} would both go to {each.name}. Add --link {ours[0]}=none.")
    if typed:
        save_token(connection.address, typed, course.root)
    connection = msgspec.structs.replace(connection, assignments=linked)
    replace_file(course.root / FILE, msgspec.json.format(msgspec.json.encode(connection)) + b"\n")
    return _summary(course, connection, title, theirs)


@contextlib.contextmanager
def open_course(course: Course) -> Iterator[Remote]:
    connection = _connection_to(course, None)
    with _opened(connection, find_token(connection.address, course.root)) as remote:
        yield remote


@contextlib.contextmanager
def open_assignment(course: Course, assignment: str) -> Iterator[Linked]:
    name, connection = course.require(assignment), _connection_to(course, None)
    step = f"Run `autograder connect --link {name}=ID`. To see the ids, run `autograder connect` alone."
    if not connection.assignments.get(name):
        raise Refusal(f"{name} is not linked to an assignment in {connection.lms}. {step}")
    with open_course(course) as remote:
        theirs = next((each for each in remote.assignments() if each.id == connection.assignments[name]), None)
        if theirs is None:
            raise Refusal(f"{connection.lms} no longer has the assignment to which {name} is linked. {step}")
        yield Linked(name, remote, theirs, connection.place(name))


def _connection_to(course: Course, url: str | None) -> Connection:
    """The saved connection, unless the url is that of another course."""
    saved = read_connection(course)
    if url is None:
        if saved is None:
            raise Refusal(
                "The course is not connected to an LMS. "
                "Run `autograder connect` with the address of the course's page in the LMS."
            )
        return saved
    for lms, pattern in COURSE_PAGES.items():
        if parts := re.fullmatch(pattern, url.strip()):
            new = Connection(lms, parts["address"], parts["course"])
            return saved if saved and (saved.address, saved.course) == (new.address, new.course) else new
    raise Refusal(
        "Give the address of the course's page, as your browser shows it: https://canvas.example.edu/courses/123 "
        "or https://moodle.example.edu/course/view.php?id=123."
    )


@contextlib.contextmanager
def _opened(connection: Connection, token: str) -> Iterator[Remote]:
    from autograder.lms.remote.http import Http  # only a connected course waits for requests to load

    if not token:
        raise Refusal(
            f"You have no token for {connection.address}. Run `autograder connect` in a terminal, with the address "
            f'of the course\'s page, or set {VARIABLE} to "{connection.address} TOKEN".'
        )
    with contextlib.closing(Http(connection.address, token)) as http:
        yield _client(connection, http)


def _client(connection: Connection, http: "Http") -> Remote:
    if connection.lms == MOODLE:
        from autograder.lms.remote.moodle import MoodleApi

        return MoodleApi(http, connection.course)
    from autograder.lms.remote.canvas import CanvasApi

    return CanvasApi(http, connection.course)


def _chosen(wanted: str, theirs: list[RemoteAssignment]) -> str:
    if not wanted:
        return ""
    matches = [each for each in theirs if each.id == wanted] or [each for each in theirs if each.name == wanted]
    if len(matches) != 1:
        raise Refusal(
            f"{wanted!r} does not match exactly one assignment in the LMS. "
            "To see their ids, run the command without --link."
        )
    return matches[0].id


def _summary(course: Course, connection: Connection, title: str, theirs: list[RemoteAssignment]) -> Summary:
    names = {each.id: f"{each.name} (id {each.id})" for each in theirs}
    linked = {name: each for name, each in connection.assignments.items() if each}
    lists = {"Linked": [f"{name}: {names[each]}" for name, each in linked.items()]}
    notes = ["Next: autograder roster"]
    if unlinked := [name for name in course.assignments() if name not in linked]:
        lists["Not linked"] = unlinked
        lists[f"Other assignments in {connection.lms}"] = [names[each] for each in names if each not in linked.values()]
        notes.append(f"To link an assignment: autograder connect --link {unlinked[0]}=ID")
    return Summary(f"Connected to {title} in {connection.lms}.", notes, lists)
