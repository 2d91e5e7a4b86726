"""Habits from a laptop or from Colab that would fail here, and must cost nothing."""

import _multiprocessing
import ctypes
import importlib.abc
import mmap
import multiprocessing.synchronize
import os
import sys
import types
import warnings
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList

from autograder.model.limits import Limits

_SEMAPHORES: list[mmap.mmap] = []


class Absent(types.ModuleType):
    """Stands in for google.colab: has every attribute, and does nothing when called."""

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return None if args else {}  # files.upload() gives a dict


class Colab(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Asked last, so a real `google` package is still found."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if f"{name}.colab.".startswith("google.colab.") else None

    def create_module(self, spec: ModuleSpec) -> types.ModuleType | None:
        return None if spec.name == "google" else Absent(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        pass


def _semaphore(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
    """For pools of threads and of forked processes. A named semaphore would be a file in /dev/shm, which all share."""
    _SEMAPHORES.append(memory := mmap.mmap(-1, mmap.PAGESIZE))
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
    return _multiprocessing.SemLock._rebuild(address, kind, most, None)


def install(shell: InteractiveShell, limits: Limits) -> None:
    work, home = Path.cwd(), Path.home().resolve()
    # As in IPython: after the standard library. The handed-out modules are found from any directory.
    place = next((i for i, path in enumerate(sys.path) if path.endswith("-packages")), 0)
    sys.path[place:place] = ["", str(work)]
    shell.db = {}  # %cd and %store would write to the profile, outside the sandbox
    shell.ask_exit = lambda: None  # type: ignore[attr-defined]

    def skip(command: str = "", *args: Any, **kwargs: Any) -> SList:
        print(f"Not run while grading: {command}")
        return SList()

    def skip_quietly(command: str = "") -> None:
        skip(command)

    for magic in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(skip_quietly, "line", magic)
    if limits.sandbox and not limits.allow_subprocesses:
        shell.system, shell.getoutput = skip_quietly, skip  # type: ignore[assignment, method-assign]

    shown = sys.stdout

    def show_warning(message: Any, category: Any, filename: str, lineno: int, *_: Any, **__: Any) -> None:
        # On stderr it would fail an assert cell, and so it would in an output that a test has captured.
        print(f"{category.__name__}: {message}", file=shown)

    warnings.showwarning = show_warning
    change_directory = os.chdir

    def stay_home(path: Any) -> None:
        target = None if isinstance(path, int) else Path(os.path.realpath(os.fsdecode(path)))
        if target is None or (target.is_relative_to(home) and target != home and target.is_dir()):
            change_directory(path)

    os.chdir = stay_home
    if limits.sandbox:
        multiprocessing.synchronize._multiprocessing = types.SimpleNamespace(SemLock=_semaphore)  # type: ignore[attr-defined]
    sys.meta_path.append(Colab())
