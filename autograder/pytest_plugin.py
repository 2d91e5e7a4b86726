"""A pytest plugin, so that `pytest reference/<assignment>` runs the hidden checks on the solution or any notebook.

pytest loads it in every project of the environment, so it imports nothing more until it meets a checks.py.
"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from autograder.check import Student
    from autograder.rehearsal import Rehearsal


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder")
    group.addoption("--notebook", type=Path, help="run hidden checks on this notebook, and not on the solution")
    group.addoption("--no-sandbox", action="store_true", help="run that notebook unconfined")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(worth, cell): a hidden check, its worth, and its grade cell")


def _is_checks(path: Path) -> bool:
    return path.match("checks*.py") and path.parent.parent.name == "reference"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    if _is_checks(file_path) and not parent.session.isinitpath(file_path):  # pytest takes a named file itself
        return pytest.Module.from_parent(parent, path=file_path)
    return None


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Every assignment has a `solution` of its own, so those of the one before are forgotten."""
    if isinstance(collector, pytest.Module) and _is_checks(collector.path):
        from autograder.scoring.session import import_paths

        root, own = collector.path.parents[2], collector.path.parent.name
        for name, module in list(sys.modules.items()):
            folder = Path(getattr(module, "__file__", None) or "").parent
            if folder.parent in (root / "reference", root / "source") and folder.name != own:
                del sys.modules[name]
        sys.path[:0] = import_paths(root, own)


@pytest.fixture(scope="module")
def autograder_rehearsal(request: pytest.FixtureRequest) -> Iterator["Rehearsal"]:
    from autograder.model.errors import Refusal, Unreadable
    from autograder.rehearsal import Rehearsal

    notebook = request.config.getoption("--notebook")
    try:
        rehearsal = Rehearsal(request.path.parent, notebook, sandbox=not request.config.getoption("--no-sandbox"))
    except (Refusal, Unreadable, OSError) as error:
        pytest.exit(str(error), returncode=2)
    with contextlib.closing(rehearsal):
        yield rehearsal


@pytest.fixture
def student(request: pytest.FixtureRequest, autograder_rehearsal: "Rehearsal") -> "Student":
    """The notebook, run as far as this check's cell."""
    from autograder.check.marks import marked
    from autograder.model.errors import Refusal

    if (mark := marked(request.node)) is None:
        pytest.fail("A check needs @points(..., cell=...).", pytrace=False)
    try:
        return autograder_rehearsal.student_at(mark[1])
    except Refusal as refusal:
        pytest.fail(str(refusal), pytrace=False)
