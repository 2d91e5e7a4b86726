"""What the exchange and an LMS have in common for practice: they offer submissions, and take pages back."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from autograder.model.assignment import Files
from autograder.record.facts import Practised

Tell = Callable[[str, str], None]  # tells staff something: whom or what it is about, and a sentence


class NotNow(Exception):
    """One submission cannot be read, or one page cannot be sent, at present. Staff have been told why."""


@dataclass(frozen=True)
class Offer:
    """One student's submission that has no practice page yet."""

    upload: str  # a digest that tells it from every other
    key: str  # the student's
    team: frozenset[str]  # the keys of all who share tries with the student, and the student's own
    time: datetime  # of handing in, as its source gives it
    came: datetime  # the same, unless that is surely untrue. The deadline and the queue go by this
    address: str  # by which a page finds the student
    due: datetime | None = None  # the student's deadline in the LMS


class Channel(Protocol):
    name: str
    place: str  # names it in the record

    def poll(self, answered: Container[str]) -> list[Offer]:
        """Return submissions that are not among the `answered` uploads. It may be called as often as one likes.

        One that stays unanswered, since it could not be read, comes again after a pause.
        """

    def read(self, offer: Offer) -> Files:
        """Return a submission's files. Raises Unreadable or NotNow."""

    def send(self, fact: Practised, page: Callable[[], bytes]) -> None:
        """Return a page, unless it is there already or final feedback is. Raises NotNow, and may be repeated."""

    def close(self) -> None: ...
