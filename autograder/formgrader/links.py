"""Declines the requests to which a picture or a link in a student's notebook could lead a TA's browser.

These rules hold on every server, since one that starts in a home folder can be sent into any course below it.
"""

import os
from pathlib import Path
from typing import Any

from jupyter_server.utils import url_path_join
from tornado import httputil, routing, web

from autograder.model.errors import Refusal

MEDIA = ("image", "audio", "video", "track")
NO_COURSE = (
    "That folder may hold students' files, so it is not opened as a course. "
    "Start Jupyter in the course's folder, or in one above it."
)


def is_for_media(request: httputil.HTTPServerRequest) -> bool:
    """Does the browser ask by itself, to fill a picture or a player? Over plain HTTP it sends no Sec-Fetch-Dest."""
    headers = request.headers
    return headers.get("Sec-Fetch-Dest") in MEDIA or headers.get("Accept", "").startswith(MEDIA) or "Range" in headers


def check_course_folder(folder: str, server_root: str, request: httputil.HTTPServerRequest) -> None:
    """Formgrader is about to run the nbgrader_config.py of this folder, which must not be a student's."""
    is_outside = not Path(os.path.abspath(folder)).is_relative_to(os.path.abspath(server_root))
    is_within_course = any(_is_course_of_ours(each) for each in Path(os.path.realpath(folder)).parents)
    if is_for_media(request) or is_outside or is_within_course:
        raise Refusal(NO_COURSE)


def _is_course_of_ours(folder: Path) -> bool:
    """The record's locks show it. The folder's settings cannot be asked, since reading them runs them."""
    return any(os.path.lexists(folder / name) for name in (".autograder.lock", ".autograder.locks"))


class _MediaAt(routing.PathMatches):
    def match(self, request: httputil.HTTPServerRequest) -> dict[str, Any] | None:
        return super().match(request) if is_for_media(request) else None


def guard_logout(server: Any) -> None:
    """Keep `![](/logout)` from logging its reader out."""
    address = _MediaAt(url_path_join(server.base_url, "logout"))
    server.web_app.add_handlers(".*$", [routing.Rule(address, web.ErrorHandler, {"status_code": 403})])
