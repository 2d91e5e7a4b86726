"""A student, and whoever a download says that a file is from."""

import re
from dataclasses import dataclass

FOLDER, SUBMITTED, EXCHANGE = "a folder", "submitted/", "the exchange"  # the sources that are no LMS


@dataclass(frozen=True)
class Sender:
    """Who handed something in, in the words of its source. Each source fills in only what it knows."""

    source: str  # the name of an LMS, or one of the three above
    login: str = ""
    number: str = ""  # the LMS's own
    is_lms_user_id: bool = False  # is that number also the `lms_user_id` in the LMS's sheets?
    name: str = ""
    email: str = ""
    label: str = ""  # a file's or a folder's name, as a person typed it
    assignment: str = ""  # its name may stand in the label too

    @property
    def id(self) -> str:
        """The id under which the work is filed until a roster gives a better one."""
        return self.login or self.number or self.label

    @property
    def is_anonymous(self) -> bool:
        """Does the LMS hide who it is, and give only a number for this assignment?"""
        return bool(self.number) and not (self.login or self.name or self.email or self.is_lms_user_id)

    @property
    def is_account(self) -> bool:
        """Is later work with this sender surely from the same person? Anyone can give a file the same name."""
        return bool(self.login or self.number)


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    other_ids: tuple[str, ...] = ()
    sender: Sender | None = None  # set while the person is known from their work alone, and from no roster
    section: str = ""  # as the roster words it; a student of several has them in one text, such as "A and B"

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def known_name(self) -> str:
        """The name, or else what a download has in its place, such as Canvas's "doejane"."""
        return self.name or (self.sender.name if self.sender else "")

    @property
    def label(self) -> str:
        """What a page calls them."""
        return self.known_name or self.id

    @property
    def is_on_roster(self) -> bool:
        return self.sender is None

    def __str__(self) -> str:
        details = ", ".join(filter(None, (self.known_name, self.email)))
        return f"{self.id} ({details})" if self.id and details else self.id or details


def is_usable_id(text: str) -> bool:
    """Can the text be an id? An id names a folder, and is a part of the exchange's file names."""
    is_plain = re.fullmatch(r"[^\s./\\+*?\[\]][^/\\+*?\[\]]{0,99}", text) and text.isprintable()
    return bool(is_plain) and text == text.strip() and len(text.encode()) < 200


def could_be_row_number(text: str) -> bool:
    """Is this id so short a number that two sheets may well give it to different people?"""
    return text.isdigit() and len(text.lstrip("0")) <= 3
