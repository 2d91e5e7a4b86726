"""Makes harmless the lines that belong to a student's own machine or to Colab, and that would fail on any other."""

import importlib.abc
import os
import re
import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any

from autograder.sandbox.journal import Journal

WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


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


def install(journal: Journal) -> None:
    sys.meta_path.append(Colab())
    _stay_in_working_folder(journal)


def _stay_in_working_folder(journal: Journal) -> None:
    """Make `os.chdir` do nothing if it is given a folder of another machine, or one that cannot be read here.

    Such a line names the folder of the student's notebook, which is where the kernel is already.
    """
    change_directory = os.chdir

    def chdir(path: Any) -> None:
        if not isinstance(path, int):
            name = os.fsdecode(path)
            is_absent = (os.path.isabs(name) or WINDOWS_PATH.match(name)) and not os.path.exists(name)
            if is_absent:
                return
            if not journal.allows(os.path.abspath(name), writes=False):
                journal.write_if_refused(os.path.abspath(name), writes=False)
                return
        change_directory(path)

    os.chdir = chdir
