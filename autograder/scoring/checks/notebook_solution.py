"""Makes the source notebook importable as `solution`, for an assignment that has no solution.py."""

import ast
import contextlib
import importlib.abc
import importlib.machinery
import io
import os
import sys
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.formats.python import statements_that_run
from autograder.model.assignment import Assignment
from autograder.model.cells import is_code, is_test
from autograder.wire import seeds


class NotebookSolution(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`load` gives the assignment, and `folder` holds a copy of its handed-out files."""

    def __init__(self, load: Callable[[], tuple[Assignment, Path]], origin: Path) -> None:
        self._load, self._origin = load, origin

    def install(self) -> None:
        """Take the place of any earlier one."""
        sys.meta_path[:] = [self, *(each for each in sys.meta_path if not isinstance(each, NotebookSolution))]

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        """A real file comes first, but not a bare folder, such as that of an assignment with this name."""
        if name != "solution":
            return None
        on_path = importlib.machinery.PathFinder.find_spec(name)
        return None if on_path and on_path.has_location else importlib.machinery.ModuleSpec(name, self)

    def exec_module(self, module: types.ModuleType) -> None:
        """Run all cells but the tests. As in Jupyter, an error ends only its own cell."""
        assignment, folder = self._load()
        os.environ["MPLBACKEND"] = "agg"
        errors: list[str] = []

        def missing(name: str) -> None:
            raise AttributeError("; ".join([f"the source notebook does not define {name}", *errors[:3]]))

        vars(module).update(__file__=str(self._origin), __getattr__=missing, display=print, get_ipython=_Idle())
        seeds.fix()
        with (
            contextlib.chdir(folder),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            for master in assignment.masters:
                for cell, solved in zip(master.cells, master.solved, strict=True):
                    if is_code(cell) and not is_test(cell):
                        try:
                            code = ast.Module(statements_that_run(solved), [])
                            exec(compile(code, f"<{master.name}.ipynb>", "exec"), vars(module))
                        except Exception as error:
                            errors.append(f"{assignment.place_of(cell)} raises {type(error).__name__}: {error}")


class _Idle:
    """Stands in for IPython, so that magics and shell lines do nothing."""

    def __getattr__(self, _: str) -> "_Idle":
        return self

    def __call__(self, *_: Any) -> "_Idle":
        return self
