"""Has a function of ours run in the place of each of nbgrader's steps for staff.

nbgrader's commands, its Python API and Formgrader all end in the `start` of a converter or of an exchange's step.
It has no setting that replaces a converter, and those for the exchange are in use by plugins such as ngshare's.
"""

import copy
import functools
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.apps import api, dbapp
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.converters.base import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.plugins import CsvExportPlugin
from traitlets.config import Config

from autograder.internals.nbgrader_steps import is_own_step

CONVERTERS = (GenerateAssignment, Autograde, GenerateFeedback)
EXCHANGE_STEPS = ("ReleaseAssignment", "Collect", "ReleaseFeedback", "List")


class Declined(NbGraderException, ExchangeError):
    """Ends a step whose log says why. nbgrader's commands then exit with 1, and show no traceback."""


@dataclass(frozen=True)
class Settings:
    """What nbgrader has read, for one command or one request."""

    config: Config
    directory: CourseDirectory
    given: Config  # the part of `config` that was typed, or that a script gave to nbgrader's API


@dataclass(frozen=True)
class Step:
    """One of nbgrader's steps that is about to run."""

    kind: str  # a name from above, "Export", "SetDueDate", or for a List that deletes, "Remove"
    settings: Settings
    log: logging.Logger
    run_stock: Callable[..., Any]
    force: bool = False
    inbound: bool = False  # whether Remove deletes submissions
    file: str = ""  # where Export writes
    due: str = ""  # as it was typed for SetDueDate, whose `run_stock` takes another as `duedate`


def settings_of(part: Any, directory: CourseDirectory) -> Settings:
    """`part` is anything configurable that an application of nbgrader has made."""
    application = part
    while application is not None and not hasattr(application, "cli_config"):
        application = application.parent
    given = part.config if application is None else application.cli_config
    return Settings(copy.deepcopy(part.config), copy.copy(directory), copy.deepcopy(given))


def take_over_steps(run: Callable[[Step], Any]) -> None:
    """From now on, `run` is called in the place of each step, except those that the toolkit itself starts."""
    for converter in CONVERTERS:
        _take_over_converter(converter, run)
    for kind in EXCHANGE_STEPS:
        _take_over_exchange(kind, run)
    _take_over_due_dates(run)
    _take_over_export(run)
    _leave_out_tracebacks()


def _take_over_converter(converter: Any, run: Callable[[Step], Any]) -> None:
    stock = converter.start

    def start(self: Any) -> Any:
        if is_own_step(self):
            return stock(self)
        settings = settings_of(self, self.coursedir)
        return run(Step(converter.__name__, settings, self.log, functools.partial(stock, self), self.force))

    converter.start = start


def _take_over_exchange(kind: str, run: Callable[[Step], Any]) -> None:
    make_stock = getattr(ExchangeFactory, kind)

    def make(factory: Any, *arguments: Any, **options: Any) -> Any:
        step = make_stock(factory, *arguments, **options)
        stock = step.start

        def start() -> Any:
            # Students list assignments too, and may clear their own cache.
            if is_own_step(step) or (kind == "List" and (step.cached or not step.remove)):
                return stock()
            name, settings = "Remove" if kind == "List" else kind, settings_of(step, step.coursedir)
            force, inbound = getattr(step, "force", False), getattr(step, "inbound", False)
            return run(Step(name, settings, step.log, stock, force, inbound))

        step.start = start
        return step

    setattr(ExchangeFactory, kind, make)


def _take_over_due_dates(run: Callable[[Step], Any]) -> None:
    """A command of `nbgrader db` has already started when it imports us, but has not yet opened its gradebook."""

    class CommandsGradebook(Gradebook):
        def update_or_create_assignment(self, name: str, **fields: Any) -> Any:
            stock, command = (
                functools.partial(super().update_or_create_assignment, name, **fields),
                self.authenticator.parent,
            )
            if not fields.get("duedate"):
                return stock()
            settings = settings_of(command, command.coursedir)
            try:
                return run(Step("SetDueDate", settings, command.log, stock, due=fields["duedate"]))
            except Declined:
                raise SystemExit(1) from None

    dbapp.Gradebook = CommandsGradebook


def _take_over_export(run: Callable[[Step], Any]) -> None:
    stock = CsvExportPlugin.export

    def export(self: Any, gradebook: Any) -> None:
        def run_stock() -> None:
            stock(self, gradebook)
            gradebook.db.rollback()  # or its reading would block the record's transaction

        directory = getattr(self.parent, "coursedir", None) or CourseDirectory(config=self.config)
        try:
            run(Step("Export", settings_of(self, directory), self.log, run_stock, file=self.to or "grades.csv"))
        except Declined:
            raise SystemExit(1) from None  # this command catches nothing

    CsvExportPlugin.export = export


def _leave_out_tracebacks() -> None:
    """Formgrader shows the traceback of whatever ended a step, beneath its log."""
    stock = api.capture_log

    def capture_log(*arguments: Any, **options: Any) -> dict[str, Any]:
        result = stock(*arguments, **options)
        if result.get("error", "").rstrip().endswith(f"{Declined.__module__}.{Declined.__name__}"):
            del result["error"]
        return result

    api.capture_log = capture_log
