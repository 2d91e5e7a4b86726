"""What a test shares with the code that it calls when both run in one process: random numbers, patches and files."""

import contextlib
import os
import random
import sys
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from autograder.wire.errors import Garbage
from autograder.wire.kinds.base import LARGEST_BLOCK

ABSENT = object()
CODE_FILES = (".py", ".pyc", ".pyd", ".so", ".pth")  # never taken from the other side, since a test may import them
MOST_FILE_BYTES = 200 << 20


class RandomStates:
    """Watches the global generators of Python, NumPy and PyTorch."""

    def __init__(self) -> None:
        self._known = _random_states()

    def changes(self) -> tuple[tuple[str, Any], ...]:
        """Return the states that have changed since the last look."""
        old, self._known = self._known, _random_states()
        return tuple((name, state) for name, state in self._known.items() if old.get(name, state) != state)

    def move_on(self) -> None:
        """Leave the present states unnoticed, so that a seed that leads to them again is seen as a change."""
        random.random()
        np.random.random()
        if torch := sys.modules.get("torch"):
            torch.rand(1)
        self.changes()

    def set(self, name: str, state: Any) -> None:
        if name == "python":
            random.setstate(state)
        elif name == "numpy":
            words, position, has_normal, normal = state
            np.random.set_state(("MT19937", np.frombuffer(words, np.uint32), position, has_normal, normal))
        elif torch := sys.modules.get("torch"):
            torch.set_rng_state(torch.frombuffer(bytearray(state), dtype=torch.uint8))
        self.changes()


def _random_states() -> dict[str, Any]:
    numpy_state: Any = np.random.get_state()
    states = {"python": random.getstate(), "numpy": (numpy_state[1].tobytes(), *numpy_state[2:])}
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states


class Patches:
    """Watches the attributes of modules that a test may replace. It is told their names, and finds the modules."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = set(names) - {"stdout", "stderr"}  # what is printed is passed on anyway
        self._originals: dict[tuple[str, str], Any] = {}
        self._seen: set[str] = {"__main__"}
        self._note("builtins", {"input", "print"})
        self.look_for_modules()

    def look_for_modules(self) -> None:
        """Note what the attributes are now, in the modules that have been loaded since the last look."""
        if self._names:
            for module in sys.modules.keys() - self._seen:
                self._seen.add(module)
                self._note(module, self._names)

    def in_force(self) -> dict[tuple[str, str], Any]:
        """Return what stands in the place of each attribute that has been replaced; ABSENT for a deleted one."""
        now = {
            place: getattr(sys.modules.get(place[0]), "__dict__", {}).get(place[1], ABSENT) for place in self._originals
        }
        return {place: value for place, value in now.items() if value is not self._originals[place]}

    def _note(self, module: str, names: set[str]) -> None:
        members = getattr(sys.modules[module], "__dict__", {})
        for name in names & members.keys():
            self._originals.setdefault((module, name), members[name])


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
