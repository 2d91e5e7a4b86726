"""What an LMS offers through its API. All ids are the LMS's own, and all times are UTC without a zone."""

import contextlib
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from autograder.formats.folder import Allowance
from autograder.model.errors import Refusal
from autograder.model.person import Person

NEVER = datetime(2100, 1, 1)  # the deadline of a student who has none, while others have one


class LmsError(Refusal):
    """The LMS turned down one request. Other requests may still work. The message never holds the token."""


class Unreachable(LmsError):
    """The LMS does not answer, or does not take the token, so there is no use in going on."""


@contextlib.contextmanager
def expected_form(lms: str) -> Iterator[None]:
    """Turn a fault in reading an answer into an LmsError. It can decorate a method."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise LmsError(f"The server's answer does not have the form of {lms}'s API. Check the address.") from None


def page_name(page: bytes) -> str:
    """The name of a feedback page in the LMS. It changes only when the page does."""
    return f"feedback-{hashlib.sha256(page).hexdigest()[:10]}.html"


def is_page_name(name: str) -> bool:
    return bool(re.fullmatch(r"feedback-[0-9a-f]{10}\.html", name))


def practice_page_name(upload: str) -> str:
    """The name of the practice page that answers the upload with this digest."""
    return f"practice-{upload[:10]}.html"


def is_practice_page_name(name: str) -> bool:
    return bool(re.fullmatch(r"practice-[0-9a-f]{10}\.html", name))


@dataclass(frozen=True)
class RemoteAssignment:
    id: str
    name: str
    due: datetime | None
    maximum: float | None
    grading: str = "points"  # or else the LMS's own word for it, such as "pass_fail" or "scale". Only points are sent
    charges_lateness: bool = False  # does the LMS take points off a late student's grade by itself?
    shares_group_grade: bool = False  # does a grade that is written for one member go to the whole group?
    hides_grades: bool = False  # until staff publish them in the LMS
    obstacle: str = ""  # a whole sentence with the next step, if grades cannot be sent, as under anonymous marking


@dataclass(frozen=True)
class RemoteFile:
    name: str  # as the student named it
    url: str
    size: int


@dataclass(frozen=True)
class RemoteAttempt:
    time: datetime
    files: tuple[RemoteFile, ...]
    is_draft: bool = False


@dataclass(frozen=True)
class Grade:
    """What the LMS's gradebook holds for one student. The score is as it was entered, before any late penalty."""

    score: float | None = None
    is_excused: bool = False


@dataclass(frozen=True)
class RemoteSubmission:
    """One student's part in one assignment. A student who has handed nothing in has one too."""

    user: str  # the `lms_user_id` of one of the students
    attempts: tuple[RemoteAttempt, ...] = ()  # the oldest first; a group's are given for each of its members
    due: datetime | None = None  # the student's own deadline, if the LMS has one; it may equal the assignment's
    group: str = ""  # a name that no other group of this assignment has
    grade: Grade = Grade()
    is_grade_automatic: bool = False  # the LMS gave it by a rule for missing work, and no person did
    grade_obstacle: str = ""  # a whole sentence with the next step, if the grade cannot be changed for now
    pages: tuple[str, ...] = ()  # the names of the files that staff have attached as feedback
    page_obstacle: str = ""  # a whole sentence with the next step, if no page can be attached for now
    graded_with: str | None = None  # the group that shares their grade, if that need not be the one that handed in


def has_page(submission: RemoteSubmission, name: str) -> bool:
    """Tell whether a page is attached. The LMS may have added a number to its name."""
    return any(each.startswith(name.removesuffix(".html")) for each in submission.pages)


class Remote(Protocol):
    """One course in one LMS. A client is made as `Client(http, course_id)`. Each method may raise LmsError."""

    name: str  # "Canvas" or "Moodle"
    takes_extra_credit: bool  # does it keep a grade above the maximum?
    takes_excusals: bool

    def course_name(self) -> str:
        """The course's title. This also checks that the token is good, and may grade in the course."""

    def students(self) -> list[Person]:
        """The active students, with `lms_user_id` and section. The id is the login, or the best that the LMS shows."""

    def assignments(self) -> list[RemoteAssignment]:
        """The course's assignments."""

    def submissions(self, assignment: RemoteAssignment) -> list[RemoteSubmission]:
        """One for each student who has the assignment. Calling it again reads back what was written."""

    def download(self, file: RemoteFile, allowance: Allowance) -> bytes:
        """A file's content. It raises Unreadable if the file is more than the allowance has left."""

    def write_grades(self, assignment: RemoteAssignment, grades: Sequence[tuple[str, Grade]]) -> dict[str, str]:
        """Write up to 100 users' grades, and wait until that is done. It is safe to repeat.

        Returns why, by user, for those that are known to have failed. The caller reads all of them back.
        """

    def attach_page(self, assignment: RemoteAssignment, submission: RemoteSubmission, name: str, page: bytes) -> None:
        """Give one student, and not their group, a feedback file. Their grade stays as `submission` has it."""
