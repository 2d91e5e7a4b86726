"""Reads a student's folder in autograded/, for as long as it is that of one grading."""

import json
import os
import posixpath
from dataclasses import dataclass
from pathlib import Path

from autograder.formats.folder import walk
from autograder.model.cells import Cell
from autograder.model.person import Person
from autograder.record.marked_answers import notebooks_fingerprint, notebooks_in


@dataclass(frozen=True)
class GradedFiles:
    """What one grading left in autograded/. It holds no content, and may be kept after its transaction.

    Once the folder is replaced it gives nothing, since another attempt's answer would get a wrong mark.
    """

    folder: Path
    person: Person
    fingerprint: str = ""  # of the notebooks; empty if the folder is not that of the grading in force
    stamp: tuple[int, int] | None = None  # of the folder: two attempts may differ only in a file beside the notebook

    def notebooks(self) -> dict[str, list[Cell]]:
        """The cells of each notebook, by its name without the ending. Each call reads the files."""
        try:
            files = notebooks_in(self.folder)
        except OSError:
            return {}
        if notebooks_fingerprint(files) != self.fingerprint or not self.is_in_place():
            return {}
        return {name.removesuffix(".ipynb"): json.loads(content)["cells"] for name, content in sorted(files.items())}

    def names(self) -> list[str]:
        """The paths of the files beside the notebooks."""
        return list(self._others())

    def read(self, name: str, most_bytes: int) -> bytes | None:
        """The start of a file beside the notebooks; None if there is none. Only what `names` lists can be read."""
        path = self._others().get(posixpath.normpath(name))
        if path is None:
            return None
        try:
            with Path(path).open("rb") as file:
                content = file.read(most_bytes)
        except OSError:
            return None
        return content if self.is_in_place() else None

    def _others(self) -> dict[str, str]:
        try:
            paths = {name: entry.path for name, entry in walk(self.folder) if not name.endswith(".ipynb")}
        except OSError:
            return {}
        return paths if self.is_in_place() else {}

    def is_in_place(self) -> bool:
        return self.stamp is not None and folder_stamp(self.folder) == self.stamp


def folder_stamp(folder: Path) -> tuple[int, int] | None:
    """Changes when a folder is replaced. None if it is absent."""
    try:
        status = os.lstat(folder)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
