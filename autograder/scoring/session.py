"""Collects an assignment's checks with pytest once, and runs them for one student after another."""

import inspect
import sys
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from autograder.check.failure import Failure
from autograder.check.student import Student
from autograder.internals.pytest import BARE_OPTIONS, Rerunner
from autograder.model.errors import Refusal

CHECK_FILES = "checks*.py"  # checks.py, and any more that a long one is split into
MARKER = "points(worth, cell): what a hidden check is worth, and the grade cell that it counts for"


class BrokenCheck(Exception):
    """A check neither passed nor failed. That is the author's fault or ours, and never the student's zero."""


@dataclass(frozen=True)
class Check:
    """One hidden check, or one case of a parametrized one."""

    item: pytest.Item
    cell: str
    points: float
    sentence: str
    place: str  # file and line


@dataclass(frozen=True)
class PointsMarker:
    worth: float
    cell: str


def points_marker(item: pytest.Item) -> PointsMarker | None:
    """Return the arguments of a test's @points, if it has one."""
    marker = item.get_closest_marker("points")
    return PointsMarker(*marker.args) if marker else None


def import_paths(root: Path, assignment: str) -> list[str]:
    """List the folders that checks import from: their own, the shared one, and that of the handed-out files."""
    return [str(root / folder) for folder in (f"reference/{assignment}", "reference", f"source/{assignment}")]


class Session:
    """The checks of one assignment, and the pytest plugin that runs them.

    `root` is a private copy of the course's reference/ and source/.
    """

    def __init__(self, root: Path, assignment: str) -> None:
        self.root, self.assignment = root, assignment
        self.checks: list[Check] = []
        self._rerunner = Rerunner()
        self._student: Student  # set by `run`
        self._fault: BaseException | None = None  # kept here, since pytest would print it and go on

    def serve(self, work: Callable[[], None]) -> None:
        """Collect the checks, and call `work`, which may use `run` for as long as it likes. Raises Refusal."""
        self._work = work
        sys.path[:0] = import_paths(self.root, self.assignment)
        settings = self.root / "pytest.ini"
        settings.write_text(f"[pytest]\nmarkers = {MARKER}\npython_files = {CHECK_FILES}\n")
        # pytest refuses a path with brackets, which an assignment's name may have. So it is given the folder above.
        arguments = [str(self.root / "reference"), "-c", str(settings), f"--rootdir={self.root}", *BARE_OPTIONS]
        status = pytest.main(arguments, plugins=[self, self._rerunner])
        if self._fault:
            raise self._fault
        if status != pytest.ExitCode.OK:
            raise Refusal(f"pytest could not load reference/{self.assignment}/checks.py: {status!r}.")

    def checks_of(self, cell: str) -> list[Check]:
        return [check for check in self.checks if check.cell == cell]

    def reference_functions(self) -> dict[str, Callable[..., Any]]:
        """Return by name the functions of solution.py, if the checks have imported it."""
        if "solution" not in sys.modules:
            return {}
        return {name: value for name, value in vars(sys.modules["solution"]).items() if callable(value)}

    def run(self, check: Check, student: Student) -> Failure | None:
        """Run one check, and return its failure if it fails. Raises BrokenCheck."""
        self._student = student
        error = self._rerunner.run(check.item)
        if error is None or isinstance(error, Failure):
            return error
        if isinstance(error, AssertionError | pytest.fail.Exception):
            # Libraries put the expected value into the messages of their assertions.
            raised_in = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
            return Failure(str(error) if self.root in raised_in.parents else "")
        raise BrokenCheck(self._describe(error, check.place))

    def relative(self, text: str) -> str:
        """Shorten the paths in a text to those that the author knows."""
        return text.replace(f"{self.root}/", "")

    def _describe(self, error: BaseException, place: str) -> str:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(str(self.root))]
        if isinstance(error, SyntaxError):
            place = f"{error.filename}:{error.lineno}"
        elif frames:
            place = f"{frames[-1].filename}:{frames[-1].lineno}"
        return self.relative(f"{place}: {type(error).__name__}: {getattr(error, 'msg', error)}")

    @pytest.fixture
    def student(self) -> Student:
        return self._student

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        folder = self.root / "reference" / self.assignment
        return collection_path != folder and not (collection_path.parent == folder and collection_path.is_file())

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            self._fault = Refusal(self._describe(error, str(node.path)))

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self._fault:
                self.checks = self._read(session.items)
                self._work()
        except Exception as error:
            self._fault = error
        return True

    def _read(self, items: list[pytest.Item]) -> list[Check]:
        """Turn pytest's tests into checks. The cases of a parametrized check share its points."""
        functions = [item for item in items if isinstance(item, pytest.Function)]
        cases = Counter(item.function for item in functions)
        checks = []
        for item in functions:
            code = inspect.unwrap(item.function).__code__
            place = self.relative(f"{code.co_filename}:{code.co_firstlineno}")
            sentence = " ".join((item.function.__doc__ or "").split())
            if not sentence:
                raise Refusal(f"{place}: {item.name} needs a docstring, which is what the student reads.")
            marker = points_marker(item)
            if marker is None:
                raise Refusal(f"{place}: {item.name} needs @points(..., cell=...).")
            checks.append(Check(item, marker.cell, marker.worth / cases[item.function], sentence, place))
        return checks
