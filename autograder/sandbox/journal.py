"""The file in which a kernel, its processes and its supervisor note the obstacles that the code meets.

Student code can write to it too. A forged note can only make a person look at the work.
"""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.model.obstacle import Barrier, Obstacle
from autograder.sandbox.backend import DEVICES, Access, Enclosure

NAME = "journal"
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT  # the flags by which opening a file is writing
LONGEST_SUBJECT = 300
MOST_NOTES = 2000  # from one process
MOST_BYTES = 2 << 20


@dataclass(frozen=True)
class Note:
    obstacle: Obstacle
    is_fatal: bool = False  # whether it ended a cell or a call; otherwise the code went on
    names: tuple[str, ...] = ()  # those that a failed import would have defined


class Journal:
    """The writing end. It must be opened before confinement."""

    def __init__(self, access: Access, enclosure: Enclosure) -> None:
        self._file = os.open(access.sockets / NAME, os.O_WRONLY | os.O_APPEND)
        writable: list[Path | str] = [access.scratch, *DEVICES, *enclosure.also_writable]
        self._writable = _prefixes(writable)
        self._readable = _prefixes([*writable, *access.readable, access.sockets])
        self._written: set[Note] = set()

    def write(self, barrier: Barrier, subject: str = "", is_fatal: bool = False, names: tuple[str, ...] = ()) -> None:
        printable = subject[:LONGEST_SUBJECT].encode(errors="replace").decode()
        note = Note(Obstacle(barrier, printable), is_fatal, names)
        if note not in self._written and len(self._written) < MOST_NOTES:
            self._written.add(note)
            with contextlib.suppress(OSError):  # student code may have closed the file
                os.write(self._file, msgspec.json.encode(note) + b"\n")

    def begin_anew(self) -> None:
        """From now on, write even the notes that were written before."""
        self._written.clear()

    def allows(self, path: str, writes: bool) -> bool:
        """Tell whether the sandbox lets this absolute path be used, going by its spelling alone."""
        return f"{os.path.normpath(path)}/".startswith(self._writable if writes else self._readable)

    def write_if_refused(self, path: str, writes: bool) -> None:
        if not self.allows(path, writes):
            self.write(Barrier.WRITING if writes else Barrier.READING, os.path.normpath(path))

    def was_written(self, path: str) -> bool:
        """Tell whether this process has tried to write to a path, and was refused."""
        return Note(Obstacle(Barrier.WRITING, path)) in self._written

    def close(self) -> None:
        os.close(self._file)


class JournalReader:
    """The grader's end. It makes the file."""

    def __init__(self, sockets: Path) -> None:
        self._file = (sockets / NAME).open("x+b", buffering=0)
        self._room = MOST_BYTES

    def new_notes(self) -> list[Note]:
        text = self._file.read(self._room)
        self._room -= len(text)
        notes = []
        for line in text.splitlines():
            with contextlib.suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                notes.append(msgspec.json.decode(line, type=Note))
        return [note for note in notes if len(note.obstacle.subject) <= LONGEST_SUBJECT]

    def close(self) -> None:
        self._file.close()


def _prefixes(paths: list[Path | str]) -> tuple[str, ...]:
    return tuple(f"{str(path).removesuffix('/')}/" for path in paths)
