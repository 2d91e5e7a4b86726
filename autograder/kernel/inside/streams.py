"""Standard output and error, arranged so that only a test's own complaint fails it.

nbgrader fails a test cell that writes anything to standard error. But a warning or a progress bar is no error.
"""

import os
import sys
import tempfile
import traceback
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from autograder.internals.ipykernel import CappedStream
from autograder.kernel.inside.cells import Cells
from autograder.model.cells import Role
from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import Journal

WARNING_MODULES = ("warnings", "_py_warnings")


class Descriptor:
    """Collects what C libraries and child processes write to descriptor 1 or 2.

    ipykernel passes such text on from a thread, so it can land in a later cell. Here it is fetched as the cell ends.
    """

    def __init__(self, number: int) -> None:
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 - for the kernel's whole life
        os.dup2(self._file.fileno(), number)

    def take(self, most: int) -> str:
        if not self._file.seek(0, os.SEEK_END):
            return ""
        self._file.seek(0)
        text = self._file.read(most).decode(errors="replace")
        self._file.truncate(0)
        return text


class Streams:
    def __init__(self, shell: InteractiveShell, cells: Cells, journal: Journal, cell_characters: int) -> None:
        assert isinstance(sys.stdout, CappedStream) and isinstance(sys.stderr, CappedStream)
        self._out, self._err = sys.stdout, sys.stderr
        self._cells, self._journal, self._most = cells, journal, cell_characters
        self._raw_out, self._raw_err = Descriptor(1), Descriptor(2)
        self._err.choose_stream = self._stream_for_error
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)

    def _begin(self, info: Any) -> None:
        if info.cell_id:
            self._out.make_room(self._most)
            self._err.make_room(self._most)
            self._out.write(self._raw_out.take(self._most) + self._raw_err.take(self._most))  # not of this cell

    def _end(self, _: object) -> None:
        self._out.write(self._raw_out.take(self._most))
        if complaint := self._raw_err.take(self._most):
            self._err.write(complaint)
            if self._cells.role is Role.TEST:  # it may be a failing program, or only a library's warning
                self._journal.write(Barrier.STANDARD_ERROR, is_fatal=True)

    def _stream_for_error(self) -> CappedStream:
        """In a test cell, warnings and whatever an answer writes go to standard output."""
        if self._cells.role is not Role.TEST:
            return self._err
        frames = list(traceback.walk_stack(sys._getframe()))
        is_warning = any(frame.f_globals.get("__name__") in WARNING_MODULES for frame, _ in frames)
        return self._out if is_warning or self._cells.is_within_answer(frames) else self._err
