"""Collects an assignment's checks with pytest once, and runs them for one student after another."""

import inspect
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from autograder.check.failure import Failure
from autograder.check.marks import MARKER, marked
from autograder.check.student import Student
from autograder.model.errors import Refusal

CHECK_FILES = "checks*.py"  # checks.py, and any more that a long one is split into
UNNEEDED = "terminal capture cacheprovider faulthandler logging junitxml warnings unraisableexception threadexception"


class BrokenCheck(Exception):
    """A check neither passed nor failed. That is the author's fault or ours, and never the student's zero."""


@dataclass(frozen=True)
class Check:
    item: pytest.Item
    cell: str
    points: float
    sentence: str
    place: str


def import_paths(root: Path, assignment: str) -> list[str]:
    """Checks import their neighbours, modules that assignments share, and what students are given."""
    return [str(root / folder) for folder in (f"reference/{assignment}", "reference", f"source/{assignment}")]


class Session:
    """A pytest plugin. `root` is a private copy of the course's reference/ and source/."""

    def __init__(self, root: Path, assignment: str) -> None:
        self.root, self.assignment = root, assignment
        self.checks: list[Check] = []
        self._student: Student
        self._error: BaseException | None = None
        self._fault: BaseException | None = None

    def serve(self, work: Callable[[], None]) -> None:
        """Collect the checks, and call `work`, which may use `run` for as long as it likes."""
        self._work = work
        sys.path[:0] = import_paths(self.root, self.assignment)
        (self.root / "pytest.ini").write_text(f"[pytest]\nmarkers = {MARKER}\n")
        checks = sorted(map(str, (self.root / "reference" / self.assignment).glob(CHECK_FILES)))
        plugins = [f"-pno:{name}" for name in UNNEEDED.split()]
        options = ["--assert=plain", "--disable-plugin-autoload", f"--rootdir={self.root}", *plugins]
        status = pytest.main([*checks, "-c", str(self.root / "pytest.ini"), *options], plugins=[self])
        if self._fault or status:
            raise self._fault or Refusal(f"pytest could not load {self.relative(checks[0])}: {status!r}.")

    def run(self, check: Check, student: Student) -> Failure | None:
        self._student, self._error = student, None
        check.item.ihook.pytest_runtest_protocol(item=check.item, nextitem=None)
        error: BaseException | None = self._error
        if error is None or isinstance(error, Failure):
            return error
        if isinstance(error, AssertionError | pytest.fail.Exception):
            # Libraries put the expected value into the messages of their assertions.
            own = self.root in Path(traceback.extract_tb(error.__traceback__)[-1].filename).parents
            return Failure(str(error) if own else "")
        raise BrokenCheck(self._describe(error, check.place))

    def relative(self, text: str) -> str:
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

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            self._fault = Refusal(self._describe(error, str(node.path)))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        if call.excinfo:  # taken away, since pytest's own report is slow and nobody reads it
            self._error, call.excinfo = self._error or call.excinfo.value, None
            report = yield
            report.outcome = "failed"
            return report
        return (yield)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self._fault:
                self.checks = self._read(session.items)
                self._work()
        except Exception as error:
            self._fault = error
        return True

    def _read(self, items: list[pytest.Item]) -> list[Check]:
        """The cases of a parametrized check share its points."""
        functions = [item for item in items if isinstance(item, pytest.Function)]
        cases = Counter(item.function for item in functions)
        checks = []
        for item in functions:
            code = inspect.unwrap(item.function).__code__
            place = self.relative(f"{code.co_filename}:{code.co_firstlineno}")
            sentence = " ".join((item.function.__doc__ or "").split())
            mark = marked(item)
            if mark is None or not sentence:
                lacks = "@points(..., cell=...)" if sentence else "a docstring, which is what the student reads"
                raise Refusal(f"{place}: {item.name} needs {lacks}.")
            checks.append(Check(item, mark[1], mark[0] / cases[item.function], sentence, place))
        return checks
