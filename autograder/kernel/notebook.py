"""Runs a notebook cell by cell, so that a runaway cell costs only what depends on it."""

import ast
import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterator, Mapping

from autograder.kernel import symptoms
from autograder.kernel.client import Kernel
from autograder.kernel.launcher import Launcher
from autograder.kernel.outputs import Outputs
from autograder.kernel.scratch import Scratch
from autograder.kernel.specification import Specification, specification_of
from autograder.kernel.watch import DiskFull, Interrupted, OutOfTime, Stopped
from autograder.model.assignment import Surroundings
from autograder.model.cells import Cell, Role, grade_id, has_hidden_checks, is_code, is_locked, is_test, role_of
from autograder.model.errors import NoScore
from autograder.model.obstacle import PATH_BARRIERS, Barrier, Obstacle
from autograder.sandbox.journal import Note

RESTART_SECONDS = 0.5  # what each new kernel counts for, so that endless restarts end too
QUICK_SECONDS = 0.005


class Unfinished(NoScore):
    """The notebook as a whole is out of time. Its later questions were not tried, so it gets no score."""


class Run:
    """One execution of a notebook. It fills in the cells' outputs, and replaces a kernel that had to be stopped."""

    def __init__(
        self,
        cells: list[Cell],
        kernel_name: str,
        launcher: Launcher,
        scratch: Scratch,
        beginnings: Mapping[str, str] | None = None,
        is_judged: bool = False,
    ) -> None:
        """`beginnings` gives, by grade id, the code to run in the place of a cell that is finished elsewhere.

        A run that `is_judged` gets our own kernel whatever its cells hold, since only that one answers the judge.
        """
        self.cells, self.launcher, self.scratch, self._beginnings = cells, launcher, scratch, beginnings or {}
        self.specification = (
            specification_of(kernel_name) if is_judged else specification_for(cells, kernel_name, scratch.surroundings)
        )
        self.limits = scratch.limits
        self.outputs = Outputs(self.limits)
        self.incidents: list[str] = []
        self.notes: list[tuple[int, Note]] = []  # of obstacles, each with the position of the cell that met it
        self._position = 0
        self._kernel: Kernel | None = None
        self._history: list[tuple[str, Role]] = []  # the code that brings a new kernel to where the last one was
        self._versions: Mapping[str, str] = {}  # of some of that code, to be run in its place
        self._used = 0.0
        self._unmeasured = 0.0  # the seconds that code has run since its files were measured
        self._has_checks = any(map(has_hidden_checks, cells))
        self._has_hung = False
        scripts = [data for name, data in scratch.files.items() if name.endswith((".py", ".sh"))]
        self._wants_tmp = any("/tmp" in cell["source"] for cell in cells) or any(b"/tmp" in data for data in scripts)

    def steps(self) -> Iterator[Cell]:
        """Execute the cells in order. Pause at each cell that hidden checks mark, or that is finished elsewhere."""
        for cell in self.cells_as_they_end():
            if has_hidden_checks(cell) or grade_id(cell) in self._beginnings:
                yield cell

    def cells_as_they_end(self) -> Iterator[Cell]:
        """Execute the cells in order, and yield each. Those that hidden checks mark are not run."""
        count = 0
        for index, cell in enumerate(self.cells):
            self._position = index
            if is_code(cell) and cell["source"].strip() and not (has_hidden_checks(cell) or _is_skipped(cell)):
                count += 1
                cell["execution_count"] = count
                self.outputs.begin(cell)
                if source := self._beginnings.get(grade_id(cell), cell["source"]):
                    self.execute(cell, source)
                    self._read_outputs(cell)
            yield cell

    @contextlib.contextmanager
    def calling(self, conversation: bytes, seconds: float) -> Iterator[Callable[[bytes], bytes]]:
        """Have a turn of a conversation on the call channel. It may raise Stopped, and the run can go on even then."""
        try:
            kernel = self.ready_kernel()
            began = time.monotonic()
            with kernel.calling(conversation, seconds) as exchange:
                yield exchange
            self._check_disk(began)
        except Stopped as stop:
            self._recover(stop)
            raise
        finally:
            self._read_journal()

    def code_so_far(self) -> list[str]:
        """Return the code of the cells that have run."""
        return [self._versions.get(code, code) for code, _ in self._history]

    def cells_so_far(self) -> list[Cell]:
        return self.cells[: self._position + 1]

    @property
    def seconds_used(self) -> float:
        return self._used + (self._kernel.used if self._kernel else 0)

    @contextlib.contextmanager
    def off_the_record(self) -> Iterator[None]:
        """Forget the obstacles and limits that the code within the block meets."""
        before = list(self.notes), list(self.incidents), self._has_hung
        try:
            yield
        finally:
            self.notes, self.incidents, self._has_hung = before

    def start_afresh(self) -> None:
        """Give up the kernel and its files. The next one runs the earlier cells again."""
        self.close()
        self.scratch.reset()

    def use_versions(self, versions: Mapping[str, str]) -> None:
        """From now on, have a kernel that has run other versions of some earlier cells, given by their own text."""
        if versions != self._versions:
            self._versions = versions
            self.start_afresh()

    def note_stop(self, stop: Stopped) -> None:
        """Show in the present cell that it had to be stopped."""
        self.outputs.add_error("Stopped", f"The cell {stop}.")
        self.incidents.append(f"Cell {self._position + 1} {stop}.")

    def note_doubt(self, reason: str, position: int | None = None) -> None:
        """Have a person look at the work, if it loses a point from a cell on: by default, from the present one."""
        self.notes.append(
            (self._position if position is None else position, Note(Obstacle(Barrier.DOUBT, reason), is_fatal=True))
        )

    def close(self) -> None:
        if self._kernel:
            self._read_journal()
            self._used += self._kernel.used
            self._kernel.close()
            self._kernel = None

    def execute(self, cell: Cell, source: str) -> None:
        """Run code for the present cell, and add to its outputs."""
        # Provided cells that draw a student's results earn nothing, and would each meet the same endless loop.
        is_extra = self._has_checks and self._has_hung and is_locked(cell) and not is_test(cell)
        seconds = self.limits.call_seconds if is_extra else self.limits.cell_seconds
        try:
            kernel, began = self.ready_kernel(), time.monotonic()
            reply = kernel.execute(source, seconds, self.outputs.add, role_of(cell))
            self._read_journal()
            self._check_disk(began)
            if "MemoryError" in str(reply.get("ename")):  # what it took may still be held
                raise Stopped(f"used more than {self.limits.memory_mb} MB of memory", Barrier.MEMORY)
        except Stopped as stop:
            self.note_stop(stop)
            self._recover(stop)
            # An interrupted kernel keeps the values that the cell has computed.
            self._history.append((_definitions(source, constants=not self._kernel), role_of(cell)))
            if self._kernel:
                self._repeat(self._kernel, len(self._history) - 1)
            return
        self._history.append((source, role_of(cell)))
        if reply.get("status") != "ok" and not self.outputs.has_error():
            self.outputs.add_error(reply.get("ename", "Error"), reply.get("evalue", ""))

    def _read_journal(self) -> None:
        if self._kernel is None:
            return
        for note in self._kernel.journal.new_notes():
            barrier, subject = note.obstacle.barrier, note.obstacle.subject
            if barrier in PATH_BARRIERS:
                note = dataclasses.replace(note, obstacle=Obstacle(barrier, self.scratch.as_typed(subject)))
            self.notes.append((self._position, note))

    def _read_outputs(self, cell: Cell) -> None:
        notes = list(symptoms.in_errors(cell["outputs"])) if self.specification.command else []
        if self.limits.sandbox:
            notes += symptoms.in_printed_text(cell["outputs"])
        self.notes += [(self._position, note) for note in notes]

    def _check_disk(self, began: float) -> None:
        """Measure the scratch folder, unless the code since the last time was too quick to have written much."""
        self._unmeasured += time.monotonic() - began
        if self._unmeasured > QUICK_SECONDS:
            self._unmeasured = 0.0
            if self.scratch.overflows():
                raise DiskFull(self.limits)

    def _recover(self, stop: Stopped) -> None:
        """Give up the kernel unless it is still sound, and empty a full scratch folder."""
        self._read_journal()
        if stop.barrier:
            self.notes.append((self._position, Note(Obstacle(stop.barrier), is_fatal=True)))
        if isinstance(stop, OutOfTime):
            self._has_hung = True
        if not isinstance(stop, Interrupted):
            self.close()
            if isinstance(stop, DiskFull) or self.scratch.overflows() or not self.scratch.is_whole():
                self.scratch.reset()

    def ready_kernel(self) -> Kernel:
        """Return a sound kernel that has run all the earlier cells. Raises Unfinished."""
        self._check_time()
        while self._kernel is None:
            self._kernel = Kernel(self.launcher, self.scratch, self.specification, self._wants_tmp)
            self._kernel.journal.new_notes()  # of its start, which is not the student's doing
            self._used += RESTART_SECONDS
            for position in range(len(self._history)):
                if self._kernel is None:  # it was lost to the code before, so the next one starts without that
                    break
                self._repeat(self._kernel, position)
            self._check_time()
        return self._kernel

    def _check_time(self) -> None:
        if self.seconds_used > self.limits.notebook_seconds:
            raise Unfinished(
                f"It ran for more than {self.limits.notebook_seconds:g} seconds in all.",
                "Look at it with `autograder check`, or raise c.Autograder.notebook_seconds.",
            )

    def _repeat(self, kernel: Kernel, position: int) -> None:
        """Run earlier code again, unseen. If it has to be stopped this time, it is dropped, and so is the kernel."""
        code, role = self._history[position]
        try:
            kernel.execute(self._versions.get(code, code), self.limits.cell_seconds, lambda _: None, role)
            kernel.journal.new_notes()  # which were read the first time
        except Stopped as stop:
            del self._history[position]
            self._recover(Stopped(str(stop), stop.barrier))  # not as Interrupted, which would keep the kernel


def specification_for(cells: list[Cell], kernel_name: str, surroundings: Surroundings) -> Specification:
    return specification_of(kernel_name, surroundings.is_stock_kernel or _needs_stock_kernel(cells))


def _needs_stock_kernel(cells: list[Cell]) -> bool:
    """Tell whether the notebook would notice that our kernel has libraries loaded from the start."""
    if any(map(has_hidden_checks, cells)):  # which only ours can serve
        return False
    code = [cell for cell in cells if is_code(cell)]
    return any("MPLBACKEND" in cell["source"] or (is_test(cell) and "sys.modules" in cell["source"]) for cell in code)


def _is_skipped(cell: Cell) -> bool:
    return "skip-execution" in cell["metadata"].get("tags", ()) and not is_test(cell)


def _definitions(source: str, constants: bool) -> str:
    """Return what is worth keeping of a cell that had to be stopped: its imports, functions, classes and constants."""
    try:
        kept = []
        for node in ast.parse(source).body:
            is_definition = isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
            is_constant = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
            if is_definition or (constants and is_constant):
                kept.append(ast.unparse(node))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    return "\n".join(kept)
