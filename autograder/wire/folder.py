"""Keeps a folder of a test and one of the code that it calls in step."""

import contextlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from autograder.wire.errors import Garbage
from autograder.wire.kinds.base import LARGEST_BLOCK

CODE_FILES = (".py", ".pyc", ".pyd", ".so", ".pth")  # never taken from the other side, since a test may import them
MOST_FILE_BYTES = 200 << 20


class Folder:
    """A folder of which the other side has a copy. The files in `fixed` are neither sent nor replaced."""

    def __init__(self, path: Path, fixed: Collection[str] = ()) -> None:
        self.path, self._fixed = path, frozenset(fixed)
        self._known: dict[str, object] = {}
        self._room = MOST_FILE_BYTES

    @property
    def names(self) -> list[str]:
        return sorted(self._known)

    def changes(self) -> list[tuple[str, bytes | bool]]:
        """List what has changed since the last look: a file's content, True for a folder, False for a removal."""
        old, self._known = self._known, dict(self._stamps(self.path, ""))
        changes: list[tuple[str, bytes | bool]] = [(name, False) for name in sorted(old.keys() - self._known)[::-1]]
        for name, stamp in self._known.items():
            if old.get(name) != stamp:
                with contextlib.suppress(OSError):
                    changes.append((name, stamp is True or (self.path / name).read_bytes()))
        return changes

    def apply(self, name: str, content: bytes | bool) -> None:
        """Make one change that the other side reports. Raises Garbage."""
        parts = PurePosixPath(name).parts if type(name) is str else ()
        self._room -= 4096 + (len(content) if type(content) is bytes else 0)
        if not parts or parts[0].startswith("/") or ".." in parts or "\\" in name or ":" in name or self._room < 0:
            raise Garbage("the file cannot be taken")
        name, path = "/".join(parts), self.path.joinpath(*parts)
        if name in self._fixed:
            return
        with contextlib.suppress(OSError, ValueError):
            if content is True:
                path.mkdir(exist_ok=True)
            elif type(content) is bytes:
                path.write_bytes(content)
            elif path.is_dir():
                path.rmdir()
            else:
                path.unlink()
        self._known.pop(name, None)
        if os.path.exists(path):
            self._known[name] = _stamp(path)

    def _stamps(self, folder: Path, prefix: str) -> Iterator[tuple[str, object]]:
        with contextlib.suppress(OSError):
            for entry in sorted(os.scandir(folder), key=lambda each: each.name):
                name = prefix + entry.name
                if name in self._fixed or entry.name == "__pycache__" or entry.is_symlink():
                    continue
                if entry.is_dir():
                    yield name, True
                    yield from self._stamps(Path(entry.path), f"{name}/")
                elif entry.stat().st_size <= LARGEST_BLOCK:
                    yield name, _stamp(Path(entry.path))


def _stamp(path: Path) -> object:
    """Times on files are too coarse to tell two quick writes apart, so a small file's content counts too."""
    if path.is_dir():
        return True
    status = path.stat()
    return status.st_mtime_ns, status.st_size, status.st_size < 1 << 16 and path.read_bytes()
