"""A pytest plugin, so that `pytest reference/<assignment>` runs the hidden checks on the solution or any notebook.

pytest loads it in every project of the environment. So it claims no name that a project could want for itself: its
fixture and marker exist only where there are hidden checks, and it imports nothing more until it meets some.
"""

import sys
import tempfile
from collections.abc import Generator, Iterable
from pathlib import Path

import pytest

SHORT_OPTIONS = {"--notebook": "--autograder-notebook", "--no-sandbox": "--autograder-no-sandbox"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder", "hidden checks (or --notebook and --no-sandbox, where those are free)")
    group.addoption(
        "--autograder-notebook", type=Path, metavar="PATH", help="run the checks on this notebook, not the solution"
    )
    group.addoption("--autograder-no-sandbox", action="store_true", help="run that notebook unconfined")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None, None, None]:
    """Read --notebook and --no-sandbox as ours, unless a conftest.py or another plugin has defined them."""
    yield
    if not any(argument.partition("=")[0] in SHORT_OPTIONS for argument in args):
        return
    _, unclaimed = parser.parse_known_and_unknown_args(args)
    for position, argument in enumerate(args):
        option, equals, value = argument.partition("=")
        if option in SHORT_OPTIONS and argument in unclaimed:
            args[position] = SHORT_OPTIONS[option] + equals + value


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    if parent.session.isinitpath(file_path):  # pytest takes a named file itself, through the next hook
        return None
    return pytest_pycollect_makemodule(file_path, parent)


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    return ChecksModule.from_parent(parent, path=module_path) if _holds_checks(module_path) else None


def _holds_checks(path: Path) -> bool:
    """Tell whether this is reference/<assignment>/checks*.py in a course that has source/<assignment>."""
    return path.match("reference/*/checks*.py") and (path.parents[2] / "source" / path.parent.name).is_dir()


class ChecksModule(pytest.Module):
    """A file of hidden checks."""

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        from autograder import rehearsal
        from autograder.scoring.checks.session import MARKER, import_paths

        root, assignment = self.path.parents[2], self.path.parent.name
        _forget_other_assignments(root, assignment)
        sys.path[:0] = import_paths(root, assignment)
        folder = tempfile.TemporaryDirectory()
        self.config.add_cleanup(folder.cleanup)
        rehearsal.offer_solution(root, assignment, Path(folder.name))
        self.config.addinivalue_line("markers", MARKER)
        # As if the file had imported the fixtures, so that no other test sees them.
        for name in ("autograder_rehearsal", "autograder_calls", "autograder_student", "autograder_tmp_path"):
            setattr(self.obj, name, getattr(rehearsal, name))
        return super().collect()


def _forget_other_assignments(root: Path, assignment: str) -> None:
    """Unload the modules of the course's other assignments, since each has a `solution` of its own."""

    def is_of_another(folder: Path) -> bool:
        return folder.parent in (root / "reference", root / "source") and folder.name != assignment

    sys.path[:] = [entry for entry in sys.path if not is_of_another(Path(entry))]
    for name, module in list(sys.modules.items()):
        if is_of_another(Path(getattr(module, "__file__", None) or "").parent):
            del sys.modules[name]
