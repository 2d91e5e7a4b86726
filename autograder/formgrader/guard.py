"""What Formgrader reads, writes and shows in a course of ours."""

import contextlib
import functools
import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autograder.formgrader import dialogs
from autograder.formgrader.courses import open_course
from autograder.formgrader.links import NO_COURSE
from autograder.formgrader.notebook_page import notebook_page
from autograder.formgrader.tables import Tables
from autograder.internals.nbgrader_exchange import exchange_root
from autograder.internals.nbgrader_takeover import Settings
from autograder.model.errors import Refusal
from autograder.record.record import Record
from autograder.record.roster import NBGRADER

Fields = dict[str, Any]
SCRIPT = f"<script>{Path(__file__).with_name('pages.js').read_text(encoding='utf-8')}</script>"
# A student's file is shown as a page of no site, in which nothing runs and nothing is fetched.
FILE_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class CourseGuard:
    """Serves one request. internals/nbgrader_formgrader.py says when each method is called."""

    def __init__(self, settings: Settings, user: str) -> None:
        self._settings, self._user = settings, user

    def tables(self, api: Any) -> Tables:
        course = self._record.course
        exchange = exchange_root(course.config)
        if api.exchange_missing and exchange.parent == course.root and not exchange.exists():
            exchange.mkdir()  # git does not keep it, and without it there is no button that would make it
            api.exchange_missing = False
        return Tables(api, self._record)

    def page(self, render: Callable[..., str], values: Fields) -> str:
        if "error_code" in values:
            return render(**values)
        values = _without_markup(values)
        if "default_timezone" in values:
            values["default_timezone"] = self._record.course.zone.key
        return render(**values).replace("</body>", f"{SCRIPT}</body>")

    def notebook_page(self, config: Any, path: str, values: Fields) -> tuple[str, dict[str, str]]:
        return notebook_page(config, Path(path), _without_markup(values), SCRIPT)

    def file_headers(self, path: str) -> dict[str, str]:
        headers = {"Content-Security-Policy": FILE_POLICY, "X-Content-Type-Options": "nosniff"}
        if path.lower().endswith(".pdf"):  # browsers show none under that policy
            headers["Content-Disposition"] = "attachment"
        return headers

    def check_course_folder(self, folder: str) -> None:
        """The course's settings may put students' work outside the course's own folder."""
        real = Path(os.path.realpath(folder))
        if any(real.is_relative_to(each) for each in self._record.course.secrets()):
            raise Refusal(NO_COURSE)

    def save_assignment(self, name: str, fields: Fields) -> None:
        dialogs.save_assignment(self._record, name, fields)

    def save_student(self, student: str, fields: Fields) -> None:
        dialogs.save_student(self._record, student, fields)

    def check_edit(self, row: Fields, fields: Fields) -> None:
        if "seen" in fields and not any(values.items() <= row.items() for values in fields["seen"]):
            raise Refusal("Someone else has changed this since you opened the page. Reload the page and look again.")
        if "max_score" in row:  # it is the row of a score, and not of a comment
            if not _is_allowed(fields.get("manual_score"), row["manual_score"], row["max_score"]):
                raise Refusal(f"The score must be a number between 0 and the {row['max_score']:g} points.")
            if not _is_allowed(fields.get("extra_credit"), row["extra_credit"], math.inf):
                raise Refusal("Extra credit must be a number of 0 or more. To take points away, lower the score.")

    def read_in(self, assignment: str, student: str) -> None:
        self._record.read_in(assignment, [self._record.find(student, assignment)])

    @contextlib.contextmanager
    def editing(self, assignment: str, student: str) -> Iterator[None]:
        with self._record.locks.writing():
            only = [self._record.find(student, assignment)]
            self._record.read_in(assignment, only)
            yield
            self._record.read_in(assignment, only, editor=self._user or NBGRADER)

    @functools.cached_property
    def _record(self) -> Record:
        return Record(open_course(self._settings), self._user)


def _is_allowed(typed: Any, stored: float | None, most: float) -> bool:
    """Tell whether a number may be saved. The page sends the whole row, so a value that stays as it is may."""
    if typed is None or typed == stored:
        return True
    try:
        number = float(typed)
    except (TypeError, ValueError, OverflowError):
        return False
    return math.isfinite(number) and 0 <= number <= most


def _without_markup(values: Fields) -> Fields:
    """Formgrader's templates paste ids and names into HTML and into scripts as they are."""
    cleaned = {}
    for name, value in values.items():
        if isinstance(value, str):
            value = re.sub(r'[<>"]' if name == "current_config" else r'[<>"\\\n\r]', _as_reference, value)
        cleaned[name] = _without_markup(value) if name == "resources" else value
    return cleaned


def _as_reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"
