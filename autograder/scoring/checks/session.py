"""Collects an assignment's checks with pytest once, and runs them for one student after another."""

import importlib
import inspect
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from autograder.check.student import Student
from autograder.internals.pytest import BARE_OPTIONS, Rerunner
from autograder.model.assignment import Assignment
from autograder.model.cells import grade_id, points_of
from autograder.model.errors import Refusal
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.notebook_solution import NotebookSolution
from autograder.scoring.checks.trace import Trace
from autograder.wire.layouts import Layout

CHECK_FILES = "checks*.py"  # checks.py, and any more that a long one is split into
MARKER = "points(worth, cell, seconds, slips): what a hidden check is worth, its cell, its time limit, a slip's credit"
SLIP_SHARES = (0.6, 0.3)  # of the points, that an answer keeps with one slip and with two


@dataclass(eq=False)
class Check:
    """One hidden check, or one case of a parametrized one."""

    item: pytest.Item
    cell: str
    points: float
    sentence: str
    place: str  # file and line
    seconds: float | None = None  # for each call, if not the course's
    slips: tuple[float, ...] | None = None
    precedent: Trace = field(default_factory=Trace)  # of its run on the solution


@dataclass(frozen=True)
class Terms:
    """What a test's @points says, or its name."""

    worth: float | None
    cell: str
    seconds: float | None
    slips: tuple[float, ...] | None


def terms_of(item: pytest.Function, cells: Collection[str]) -> Terms:
    """Find a test's terms. `test_mean_of_nothing` counts for the cell `check_mean`, unless it says otherwise.

    A test in checks_mean.py does so too, if its name fits no cell.
    """
    markers = [marker.args for marker in item.iter_markers("points")]  # the test's own first, and then its file's
    worth, cell, seconds, slips = (next((each[i] for each in markers if each[i] is not None), None) for i in range(4))
    subject = item.originalname.removeprefix("test_").lower()
    fitting = [name for name in cells if f"{subject}_".startswith(f"{re.sub('^(check|test)_', '', name).lower()}_")]
    if not (cell or fitting) and item.path.stem.startswith("checks_"):
        cell = f"check_{item.path.stem.removeprefix('checks_')}"
    if not (cell or fitting):
        raise Refusal(f"{item.name} needs @points(cell=...), or a name such as test_mean for the cell check_mean.")
    return Terms(worth, cell or max(fitting, key=len), seconds, slips)


def import_paths(root: Path, assignment: str) -> list[str]:
    """List the folders that checks import from: their own, the shared one, and that of the handed-out files."""
    return [str(root / folder) for folder in (f"reference/{assignment}", "reference", f"source/{assignment}")]


class Session:
    """The checks of one assignment, and the pytest plugin that runs them.

    `root` is a private copy of the course's reference/ and source/.
    """

    def __init__(self, root: Path, assignment: Assignment) -> None:
        self.root, self.assignment = root, assignment.name
        self._points = {grade_id(cell): points_of(cell) for cell in assignment.checked_cells}
        self._solution = NotebookSolution(
            lambda: (assignment, root / "source" / assignment.name),
            root / "reference" / assignment.name / "solution.py",
        )
        self.checks: list[Check] = []
        self.broken: dict[str, None] = {}  # the errors that checks have raised on the solution, in order
        self._rerunner = Rerunner()
        self._calls: Calls  # set by `run`
        self._fault: BaseException | None = None  # kept here, since pytest would print it and go on

    def serve(self, work: Callable[[], None]) -> None:
        """Collect the checks, and call `work`, which may use `run` for as long as it likes. Raises Refusal."""
        self._work = work
        sys.path[:0] = import_paths(self.root, self.assignment)
        (self.root / "source" / self.assignment).mkdir(parents=True, exist_ok=True)
        self._solution.install()
        settings = self.root / "pytest.ini"
        settings.write_text(f"[pytest]\nmarkers = {MARKER}\npython_files = {CHECK_FILES}\n")
        # pytest refuses a path with brackets, which an assignment's name may have. So it is given the folder above.
        arguments = [str(self.root / "reference"), "-c", str(settings), f"--rootdir={self.root}", *BARE_OPTIONS]
        status = pytest.main(arguments, plugins=[self, self._rerunner])
        if self._fault:
            raise self._fault
        if status != pytest.ExitCode.OK:
            raise Refusal(f"pytest could not load reference/{self.assignment}: {status!r}.")

    def checks_of(self, cell: str) -> list[Check]:
        return [check for check in self.checks if check.cell == cell]

    def slip_shares(self, cell: str) -> tuple[float, ...]:
        return next((check.slips for check in self.checks_of(cell) if check.slips is not None), SLIP_SHARES)

    @property
    def subjects(self) -> set[str]:
        """The names of the notebook that any check uses."""
        return {name for check in self.checks for name in check.precedent.subjects}

    @property
    def result_layouts(self) -> dict[str, Layout]:
        """Those of the solution's functions."""
        return {name: each for check in self.checks for name, each in check.precedent.result_layouts.items()}

    def reference_functions(self) -> dict[str, Callable[..., Any]]:
        """Return by name the functions and classes of the solution."""
        return {name: value for name, value in vars(importlib.import_module("solution")).items() if callable(value)}

    def run(self, check: Check, calls: Calls) -> BaseException | None:
        """Run one check, and return the exception that ends it, if any."""
        self._calls = calls
        return self._rerunner.run(check.item)

    def relative(self, text: str) -> str:
        """Shorten the paths in a text to those that the author knows."""
        return text.replace(f"{self.root}/", "")

    def describe(self, error: BaseException, place: str) -> str:
        """Say where in the author's files an error arose. `place` stands in if the traceback does not tell."""
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(str(self.root))]
        if isinstance(error, SyntaxError):
            place = f"{error.filename}:{error.lineno}"
        elif frames:
            place = f"{frames[-1].filename}:{frames[-1].lineno}"
        return self.relative(f"{place}: {type(error).__name__}: {getattr(error, 'msg', error)}")

    @pytest.fixture
    def student(self) -> Student:
        return Student(self._calls)

    @pytest.fixture
    def tmp_path(self) -> Iterator[Path]:
        with self._calls.shared_folder() as folder:
            yield folder

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        folder = self.root / "reference" / self.assignment
        return collection_path != folder and not (collection_path.parent == folder and collection_path.is_file())

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            self._fault = Refusal(self.describe(error, str(node.path)))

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
        places = {item: self._place_of(item) for item in functions}
        terms = {}  # by the place of the test's function
        for item, place in places.items():
            if not (item.function.__doc__ or "").strip():
                raise Refusal(f"{place}: {item.name} needs a docstring, which is what the student reads.")
            try:
                terms[_test_of(item)] = terms_of(item, self._points)
            except Refusal as refusal:
                raise Refusal(f"{place}: {refusal}") from None
        cases = Counter(map(_test_of, functions))
        numbers: Counter[tuple[object, str]] = Counter()
        checks = []
        for item, place in places.items():
            own = terms[_test_of(item)]
            worth = self._share_of_the_rest(own.cell, terms.values()) if own.worth is None else own.worth
            sentence = " ".join(item.function.__doc__.split())
            if cases[_test_of(item)] > 1:  # a case's id could give its expected value away
                numbers[_test_of(item)] += 1
                sentence += f" (Case {numbers[_test_of(item)]} of {cases[_test_of(item)]}.)"
            share = worth / cases[_test_of(item)]
            checks.append(Check(item, own.cell, share, sentence, place, own.seconds, own.slips))
        return checks

    def _place_of(self, item: pytest.Function) -> str:
        code = inspect.unwrap(item.function).__code__
        return self.relative(f"{code.co_filename}:{code.co_firstlineno}")

    def _share_of_the_rest(self, cell: str, terms: Iterable[Terms]) -> float:
        """Divide the points of a cell that no check claims among the checks that claim none."""
        worths = [each.worth for each in terms if each.cell == cell]
        rest = self._points.get(cell, 0) - sum(filter(None, worths))
        return max(rest, 0) / worths.count(None)


def _test_of(item: pytest.Function) -> tuple[object, str]:
    """What the cases of one parametrized test have in common."""
    return item.parent, item.originalname
