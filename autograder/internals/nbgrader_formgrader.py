"""Puts an object of ours between Formgrader's handlers and what they read, write and show."""

import functools
import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from tornado import web

from autograder.internals.jupyter_server import is_anonymous
from autograder.internals.nbgrader_takeover import Settings, settings_of
from autograder.model.errors import Refusal

Fields = dict[str, Any]


class Guard(Protocol):
    """Serves one request. Each method may raise a Refusal, whose words the browser gets."""

    def tables(self, api: Any) -> Any:
        """Stand in for nbgrader's NbGraderAPI."""

    def page(self, render: Callable[..., str], values: Fields) -> str:
        """Make a page with a table, from the values that its template is about to get."""

    def notebook_page(self, config: Any, path: str, values: Fields) -> tuple[str, dict[str, str]]:
        """Make the page that shows one notebook. Returns it with its headers."""

    def file_headers(self, path: str) -> dict[str, str]:
        """The headers with which a student's file is sent."""

    def check_course_folder(self, folder: str) -> None:
        """Formgrader is about to run the nbgrader_config.py of this folder."""

    def save_assignment(self, name: str, fields: Fields) -> None: ...

    def save_student(self, student: str, fields: Fields) -> None: ...

    def check_edit(self, row: Fields, fields: Fields) -> None:
        """These fields are about to be saved over the row of a score or a comment."""

    def read_in(self, assignment: str, student: str) -> None:
        """Bring one student's rows and the record into step."""

    def editing(self, assignment: str, student: str) -> AbstractContextManager[None]:
        """Within this, the request's user and nobody else changes that student's rows."""


def guard_formgrader(
    guard_for: Callable[[Settings, str], Guard | None], check_folder: Callable[[str, str, Any], None]
) -> None:
    """From now on, each request is served through the guard of its course, or as before if the course has none.

    `guard_for` also gets the user's name, if the server knows it. `check_folder` is asked before Formgrader goes from
    any course to another: it gets the folder, the server's own folder and the request.
    """

    def guard_of(handler: Any) -> Guard | None:
        if not hasattr(handler, "autograder_guard"):
            user = handler.current_user
            name = "" if not user or is_anonymous(handler.identity_provider, user) else user.username
            handler.autograder_guard = guard_for(settings_of(handler.coursedir.parent, handler.coursedir), name)
        return handler.autograder_guard

    stock_open = handlers.FormgraderHandler.get

    def open_course(handler: Any) -> None:
        if folder := handler.get_argument("path", ""):
            check_folder(folder, handler.coursedir.parent.root_dir, handler.request)
            if guard := guard_of(handler):
                guard.check_course_folder(folder)
        before = handler.db_url
        stock_open(handler)
        if handler.db_url != before and handler.settings["nbgrader_gradebook"]:
            handler.settings["nbgrader_gradebook"].close()  # or marks would still go to the course before
            handler.settings["nbgrader_gradebook"] = None

    def around(owner: Any, name: str, ours: Callable[..., Any]) -> None:
        """Have `ours` called with the guard, the handler, the stock method and the arguments."""
        stock = getattr(owner, name)
        method: Any = stock.fget if isinstance(stock, property) else stock

        def guarded(handler: Any, *arguments: Any, **options: Any) -> Any:
            guard, bound = guard_of(handler), functools.partial(method, handler)
            return ours(guard, handler, bound, *arguments, **options) if guard else bound(*arguments, **options)

        # Ours runs before the stock method has asked who is there.
        replacement = web.authenticated(guarded) if name in ("get", "put") else guarded
        setattr(owner, name, property(replacement) if isinstance(stock, property) else replacement)

    around(base.BaseHandler, "api", lambda guard, handler, stock: guard.tables(stock()))
    around(base.BaseHandler, "render", _render)
    around(base.BaseHandler, "exporter", lambda guard, handler, stock: _Exporter(guard, handler, stock().config))
    handlers.FormgraderHandler.get = web.authenticated(open_course)
    around(handlers.SubmissionFilesHandler, "set_extra_headers", _set_file_headers)
    around(apihandlers.AssignmentHandler, "put", _put_assignment)
    around(apihandlers.StudentHandler, "put", _put_student)
    around(apihandlers.GradeCollectionHandler, "get", _get_grades)
    around(apihandlers.GradeHandler, "put", functools.partial(_put_row, "find_grade_by_id"))
    around(apihandlers.CommentHandler, "put", functools.partial(_put_row, "find_comment_by_id"))
    _show_refusals()


class _Exporter:
    def __init__(self, guard: Guard, handler: Any, config: Any) -> None:
        self._guard, self._handler, self._config = guard, handler, config

    def from_filename(self, filename: str, resources: Fields) -> tuple[str, Fields]:
        page, headers = self._guard.notebook_page(self._config, filename, resources)
        for name, value in headers.items():
            self._handler.add_header(name, value)  # a browser obeys both our policy and the server's
        return page, resources


def _render(guard: Guard, handler: Any, stock: Any, name: str, **values: Any) -> str:
    return guard.page(functools.partial(stock, name), values)


def _set_file_headers(guard: Guard, handler: Any, stock: Any, path: str) -> None:
    for name, value in guard.file_headers(path).items():
        handler.set_header(name, value)


def _put_assignment(guard: Guard, handler: Any, stock: Any, name: str) -> None:
    guard.save_assignment(name.strip(), handler.get_json_body() or {})
    handler.write(json.dumps(handler.api.get_assignment(name.strip())))


def _put_student(guard: Guard, handler: Any, stock: Any, student: str) -> None:
    guard.save_student(student.strip(), handler.get_json_body() or {})
    handler.write(json.dumps(handler.api.get_student(student.strip())))


def _get_grades(guard: Guard, handler: Any, stock: Any) -> None:
    guard.read_in(*_owner(handler, "find_submission_notebook_by_id", handler.get_argument("submission_id")))
    stock()


def _put_row(finder: str, guard: Guard, handler: Any, stock: Any, row: str) -> None:
    with guard.editing(*_owner(handler, finder, row)):
        try:
            guard.check_edit(getattr(handler.gradebook, finder)(row).to_dict(), handler.get_json_body() or {})
            stock(row)
        finally:
            handler.gradebook.db.rollback()  # or a save that failed would fail every later one


def _owner(handler: Any, finder: str, row: str) -> tuple[str, str]:
    """The assignment and the student of a row."""
    gradebook = handler.gradebook
    try:
        found = getattr(gradebook, finder)(row)
    except apihandlers.MissingEntry:
        raise web.HTTPError(404) from None
    owner = found.assignment.name, found.student.id
    gradebook.db.rollback()  # the server keeps one session, which must forget the rows that it has read
    return owner


def _show_refusals() -> None:
    stock = base.BaseHandler.write_error

    def write_error(handler: Any, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        if not isinstance(error, Refusal):
            stock(handler, status_code, **details)
            return
        handler.set_status(409)
        handler.set_header("Content-Type", "text/plain; charset=UTF-8")
        handler.finish(str(error))

    def log_exception(handler: Any, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, Refusal):
            super(base.BaseHandler, handler).log_exception(kind, error, traceback)

    base.BaseHandler.write_error = write_error
    base.BaseHandler.log_exception = log_exception
