"""Makes harmless the lines that belong to a student's own machine or to Colab, and that would fail on any other."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import Journal

WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


class Colab:
    """Stands in for anything from google.colab: has every attribute, and does nothing when called."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def __getattr__(self, name: str) -> "Colab":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def upload(self, *args: Any) -> "Uploads":
        return Uploads(self._journal)


class Uploads(Mapping[str, bytes]):
    """What `files.upload()` returns. A file is found by its name, but which ones the student chose is not known."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def __getitem__(self, name: str) -> bytes:
        return Path(name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        self._journal.write(Barrier.INPUT)
        return iter(())

    def __len__(self) -> int:
        return len(list(iter(self)))


def stay_in_working_folder(journal: Journal) -> None:
    """Make `os.chdir` do nothing if it is given a folder of another machine, or one that cannot be read here.

    Such a line names the folder of the student's notebook, which is where the kernel is already.
    """
    change_directory = os.chdir

    def chdir(path: Any) -> None:
        if not isinstance(path, int):
            name = os.fsdecode(path)
            if (os.path.isabs(name) or WINDOWS_PATH.match(name)) and not os.path.exists(name):
                return
            if not journal.allows(os.path.abspath(name), writes=False):
                journal.write(Barrier.READING, os.path.abspath(name))
                return
        change_directory(path)

    os.chdir = chdir
