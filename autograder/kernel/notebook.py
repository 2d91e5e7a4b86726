"""Runs a notebook cell by cell, so that a runaway cell costs only what depends on it."""

import ast
import contextlib
import time
from collections.abc import Callable, Iterator

from autograder.kernel.client import Interrupted, Kernel
from autograder.kernel.launcher import Launcher
from autograder.kernel.outputs import Outputs
from autograder.kernel.scratch import Scratch
from autograder.kernel.watch import DiskFull, OutOfTime, Stopped
from autograder.model.cells import Cell, has_hidden_checks, is_code, is_locked, is_test


class Unfinished(Exception):
    """The notebook as a whole is out of time. Its later questions were not tried, so it gets no score."""


class Run:
    def __init__(self, cells: list[Cell], kernel_name: str, launcher: Launcher, scratch: Scratch) -> None:
        self.cells, self.kernel_name, self.launcher, self.scratch = cells, kernel_name, launcher, scratch
        self.limits = scratch.limits
        self.outputs = Outputs(cells, self.limits)
        self.incidents: list[str] = []
        self._kernel: Kernel | None = None
        self._history: list[str] = []  # the code that brings a new kernel to where the last one was
        self._used = 0.0
        self._has_checks = any(map(has_hidden_checks, cells))
        self._has_hung = False

    def steps(self) -> Iterator[Cell]:
        """Execute the cells in order. Pause at each cell that hidden checks mark, and yield it instead."""
        count = 0
        for index, cell in enumerate(self.cells):
            if has_hidden_checks(cell):
                yield cell
            elif is_code(cell) and cell["source"].strip() and not _is_skipped(cell):
                cell["execution_count"] = count = count + 1
                self._execute(index, cell)

    @contextlib.contextmanager
    def calling(self) -> Iterator[Callable[[bytes], bytes]]:
        """One conversation on the call channel. Raises Stopped, and is ready for the next all the same."""
        try:
            kernel, began = self._ready(), time.monotonic()
            with kernel.calling(self.limits.call_seconds) as exchange:
                yield exchange
            if time.monotonic() - began > 0.005:  # a quicker call has not written much
                self._check_disk()
        except Stopped as stop:
            self._recover(stop)
            raise

    def close(self) -> None:
        if self._kernel:
            self._used += self._kernel.used
            self._kernel.close()
            self._kernel = None

    def _execute(self, index: int, cell: Cell) -> None:
        self.outputs.begin(index)
        # Provided cells that draw a student's results earn nothing, and would each meet the same endless loop.
        is_extra = self._has_checks and self._has_hung and is_locked(cell) and not is_test(cell)
        seconds = self.limits.call_seconds if is_extra else self.limits.cell_seconds
        try:
            reply = self._ready().execute(cell["source"], seconds, self.outputs.add)
            self._check_disk()
            if "MemoryError" in str(reply.get("ename")):  # what it took may still be held
                raise Stopped(f"used more than {self.limits.memory_mb} MB of memory")
        except Stopped as stop:
            self.outputs.error("Stopped", f"The cell {stop}.")
            self.incidents.append(f"Cell {index + 1} {stop}.")
            self._recover(stop)
            # An interrupted kernel keeps the values that the cell has computed.
            self._history.append(_definitions(cell["source"], constants=not self._kernel))
            if self._kernel:
                self._repeat(self._kernel, len(self._history) - 1)
            return
        self._history.append(cell["source"])
        if reply.get("status") != "ok" and not self.outputs.has_error():
            self.outputs.error(reply.get("ename", "Error"), reply.get("evalue", ""), reply.get("traceback"))

    def _check_disk(self) -> None:
        if self.scratch.overflows():
            raise DiskFull(self.limits)

    def _recover(self, stop: Stopped) -> None:
        self._has_hung |= isinstance(stop, OutOfTime)
        if not isinstance(stop, Interrupted):
            self.close()
            if isinstance(stop, DiskFull) or self.scratch.overflows():
                self.scratch.reset()

    def _ready(self) -> Kernel:
        """A sound kernel that has run all the earlier cells."""
        while True:
            if self._used + (self._kernel.used if self._kernel else 0) > self.limits.notebook_seconds:
                raise Unfinished(
                    f"It ran for more than {self.limits.notebook_seconds:g} seconds in all. "
                    "Look at it with `autograder check`, or raise c.Autograder.notebook_seconds."
                )
            if self._kernel:
                return self._kernel
            kernel = self._kernel = Kernel(self.launcher, self.scratch, self.kernel_name)
            self._used += 0.5  # so that endless restarts end too
            all(self._repeat(kernel, position) for position in range(len(self._history)))

    def _repeat(self, kernel: Kernel, position: int) -> bool:
        """Run earlier code again, unseen. If it has to be stopped this time, it is dropped, and so is the kernel."""
        try:
            kernel.execute(self._history[position], self.limits.cell_seconds, lambda _: None)
        except Stopped as stop:
            del self._history[position]
            self._recover(Stopped(*stop.args))
            return False
        return True


def _is_skipped(cell: Cell) -> bool:
    return "skip-execution" in cell["metadata"].get("tags", ()) and not is_test(cell)


def _definitions(source: str, constants: bool) -> str:
    """What is worth keeping of a cell that had to be stopped: its imports, functions, classes and constants."""
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
        return "\n".join(
            ast.unparse(node)
            for node in ast.parse(source).body
            if isinstance(node, kinds)
            or (constants and isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant))
        )
    return ""
