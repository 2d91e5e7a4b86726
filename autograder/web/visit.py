"""One request, as a screen sees it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from autograder.course.course import Course
from autograder.model.errors import Refusal
from autograder.record.record import Record
from autograder.web.site import Site
from autograder.workflow.typed_text import checked_reason

Message = TypeVar("Message")


@dataclass(frozen=True)
class Visit:
    site: Site
    user: str  # the name under which changes are recorded
    is_name_fixed: bool  # whether the server's log-in gave that name
    base: str  # the app's address, ending in a slash
    xsrf: str
    parameters: Mapping[str, list[str]]  # of the address and of a form
    body: bytes

    @functools.cached_property
    def record(self) -> Record:
        return self.site.record(self.user)

    @property
    def course(self) -> Course:
        return self.record.course

    @property
    def assignment(self) -> str:
        return self.course.require(self.text("assignment"))

    @property
    def reason(self) -> str:
        """The form's reason, for the history."""
        return checked_reason(self.text("reason"))

    def text(self, name: str) -> str:
        """A parameter, or nothing."""
        return self.parameters.get(name, [""])[-1]

    def number(self, name: str) -> int:
        """A parameter that must be a whole number."""
        text = self.text(name)
        if not (text.isdecimal() and len(text) < 10):
            raise Refusal(f"{text[:40]!r} is not a valid number. Reload the page, and choose again.")
        return int(text)

    def message(self, kind: type[Message]) -> Message:
        """The JSON that one of our scripts has sent."""
        try:
            return msgspec.json.decode(self.body, type=kind)
        except msgspec.DecodeError as error:
            raise Refusal(f"The request cannot be read: {error}. Reload the page.") from None

    def url(self, name: str, /, **parameters: object) -> str:
        """The address of a route. Parameters that are None or empty are left out."""
        query = urlencode({key: value for key, value in parameters.items() if value not in (None, "")})
        return f"{self.base}{name}?{query}" if query else f"{self.base}{name}"
