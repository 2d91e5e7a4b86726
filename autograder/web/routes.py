"""How a screen names its addresses, and what it may answer.

An address is a fixed name. Assignments, students and questions travel as parameters, since their names may hold
any character.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.web.visit import Visit


@dataclass(frozen=True)
class Html:
    content: bytes


@dataclass(frozen=True)
class File:
    content: bytes
    media_type: str
    save_as: str = ""  # the name of a download; without one the browser shows the file


@dataclass(frozen=True)
class Done:
    """The answer to a form. The browser goes on to `go_to`, or reloads its page, and then shows the message."""

    message: str = ""
    go_to: str = ""


Reply = Html | File | Done | dict[str, Any]
Route = Callable[[Visit], Reply]
ROUTES: dict[tuple[str, str], Route] = {}  # by method and name


def page(name: str) -> Callable[[Route], Route]:
    """Register what a GET of this name shows. It must not change a grade."""
    return lambda route: ROUTES.setdefault(("GET", name), route)


def action(name: str) -> Callable[[Route], Route]:
    """Register what a POST to this name does. A Refusal is shown beside the form, which keeps what was typed."""
    return lambda route: ROUTES.setdefault(("POST", name), route)
