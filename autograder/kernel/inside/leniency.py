"""Makes harmless the habits from a laptop or from Colab that would fail here, so that they cost nothing."""

import importlib.abc
import os
import sys
import types
import warnings
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from autograder.internals import ipython
from autograder.internals.multiprocessing import use_unnamed_semaphores
from autograder.model.limits import Limits

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


class Absent(types.ModuleType):
    """Stands in for google.colab: has every attribute, and does nothing when called."""

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return None if args else {}  # files.upload() gives a dict


class Colab(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Lets google.colab and its modules be imported. It is asked last, so a real `google` package is still found."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name in ("google", "google.colab") or name.startswith("google.colab."):
            return ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> types.ModuleType | None:
        return None if spec.name == "google" else Absent(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        pass


def install(shell: InteractiveShell, limits: Limits) -> None:
    """Apply every leniency to this process, which must be in its working folder."""
    _import_from_working_folder()
    _print_warnings()
    _keep_working_folder_inside(Path.home().resolve())
    sys.meta_path.append(Colab())
    ipython.keep_database_in_memory(shell)  # the profile is outside the sandbox
    ipython.ignore_exit(shell)
    for magic in INSTALLERS:
        shell.register_magic_function(_skip, "line", magic)
    if limits.sandbox:
        use_unnamed_semaphores()
        if not limits.allow_subprocesses:
            ipython.divert_shell_commands(shell, _skip)


def _skip(command: str = "") -> None:
    print(f"Not run while grading: {command}")


def _import_from_working_folder() -> None:
    """Find the handed-out modules from any folder. As in IPython, they come after the standard library."""
    place = next((i for i, path in enumerate(sys.path) if path.endswith("-packages")), 0)
    sys.path[place:place] = ["", str(Path.cwd())]


def _print_warnings() -> None:
    """Send warnings to the cell's own stdout. On stderr, or in text that a test captures, they would fail the test."""
    stdout = sys.stdout

    def show_warning(message: Any, category: Any, filename: str, lineno: int, *_: Any, **__: Any) -> None:
        print(f"{category.__name__}: {message}", file=stdout)

    warnings.showwarning = show_warning


def _keep_working_folder_inside(home: Path) -> None:
    """Make `os.chdir` do nothing unless its target is a folder below `home`."""
    change_directory = os.chdir

    def change_if_inside(path: Any) -> None:
        if isinstance(path, int):  # a descriptor
            change_directory(path)
            return
        target = Path(os.path.realpath(os.fsdecode(path)))
        if home in target.parents and target.is_dir():
            change_directory(path)

    os.chdir = change_if_inside
