"""Has the judge run the hidden asserts of one notebook, and writes its rulings into the cells as outputs."""

import ast
import functools
from collections.abc import Callable

from autograder.formats.python import globals_of_functions, names_bound, names_declared_global, statements_that_run
from autograder.judge.process import Judge
from autograder.judge.protocol import Part, Ruling
from autograder.kernel.notebook import Run
from autograder.kernel.protocol import JUDGE, Message
from autograder.kernel.watch import OutOfTime, Stopped
from autograder.model.assignment import Master
from autograder.model.cells import Cell, grade_id, is_locked
from autograder.scoring import identity_tests
from autograder.scoring.asserts.placement import Place, Placement, key_of

CHATTY = 5_000  # messages in one cell, from which on the wire may be why it ran out of time
MOST_FOR_SOLUTION = 20_000  # a cell that needs more is too slow in the judge


class Judging:
    """For one run of one notebook."""

    def __init__(self, judge: Judge, placement: Placement, master: Master, run: Run, is_solution: bool) -> None:
        self._judge, self._placement, self._master, self._run = judge, placement, master, run
        self._is_solution = is_solution
        self._kernel: object = None  # the one that the judge knows
        self._has_forgotten = False  # whether the judge has had to start again, without the earlier cells' names
        self._messages = 0
        self._bound: dict[str, list[str]] = {}  # by grade id: the names that hidden code had bound by the cell's end

    def finish(self, cell: Cell) -> None:
        """Run the rest of a cell whose beginning the kernel has run."""
        key = key_of(self._master, grade_id(cell))
        if key not in self._placement.parts:
            return
        _disarm_results(cell)
        if self._run.outputs.has_error():
            return
        precedent = self._placement.precedents.get(key, Ruling())
        try:
            ruling = self._rule_on(key, None if self._is_solution else precedent.asked)
        except Stopped as stop:
            self._run.note_stop(stop)
            if isinstance(stop, OutOfTime) and self._messages > CHATTY:
                self._run.note_doubt("the hidden tests ran out of time in many small calls")
            return
        if ruling.left_figures:
            self._run.execute(cell, "pass")
            _disarm_results(cell)
        self._show(ruling, cell)
        self._bound[grade_id(cell)] = ruling.bound
        if self._is_solution:
            self._placement.precedents[key] = ruling
        elif change := self._unseen_change(ruling, precedent):
            self._run.outputs.add_error("Doubt", f"The result is not certain, since {change}.")
            self._run.note_doubt(change)
        elif ruling.error and not ruling.met_wildcard and self._placement.places[key] is not Place.UNPROVEN:
            doubt = self._doubt(ruling, precedent, self._placement.parts[key])
            if doubt:
                self._run.note_doubt(doubt)

    def note_missed_names(self) -> None:
        """After the run: under nbgrader, the notebook's code would have found the names that hidden code binds."""
        bound: set[str] = set()
        for position, cell in enumerate(self._run.cells):
            bound.update(self._bound.get(grade_id(cell), ()))
            errors = [output["evalue"] for output in cell.get("outputs", ()) if output.get("ename") == "NameError"]
            is_scored_elsewhere = self._placement.places.get(key_of(self._master, grade_id(cell))) is Place.KERNEL
            if not is_scored_elsewhere and any(f"name '{name}' is" in text for text in errors for name in bound):
                self._run.note_doubt("the notebook uses a name that only the hidden tests define", position)

    def _rule_on(self, key: str, granted: list[str] | None) -> Ruling:
        kernel, self._messages = self._run.ready_kernel(), 0
        is_new_kernel = kernel is not self._kernel
        self._has_forgotten |= is_new_kernel and self._kernel is not None
        self._kernel = kernel
        with self._run.calling(JUDGE, self._run.limits.cell_seconds) as exchange:
            return self._judge.rule_on(key, is_new_kernel, granted, functools.partial(self._pass_on, exchange))

    def _pass_on(self, exchange: Callable[[bytes], bytes], data: bytes) -> bytes:
        self._messages += 1
        if self._is_solution and self._messages > MOST_FOR_SOLUTION:
            raise Stopped("made too many calls")
        return exchange(data)

    def _show(self, ruling: Ruling, cell: Cell) -> None:
        outputs = self._run.outputs
        for name, text in (("stdout", ruling.printed), ("stderr", ruling.stderr)):
            outputs.add(Message("stream", {"name": name, "text": text}))
        if ruling.error:
            line = "".join(cell["source"].split("\n")[ruling.line - 1 : ruling.line]).strip()
            story = [f"Line {ruling.line}: {line}", f"{ruling.error}: {ruling.message}"]
            outputs.add_error(ruling.error, ruling.message, story)
        elif ruling.value:  # written directly, since a kernel may have used up the room for outputs
            result = {"data": {"text/plain": ruling.value}, "metadata": {}, "execution_count": cell["execution_count"]}
            cell["outputs"].append({"output_type": "execute_result", **result})

    def _doubt(self, ruling: Ruling, precedent: Ruling, part: Part) -> str:
        """Say how running in two processes may have failed work that passes in one. Return "" if it has not."""
        if ruling.error == "NotImplementedError":
            return ""
        if ruling.doubts or (set(ruling.classes) - set(precedent.classes) and not ruling.is_plain_assert):
            return "the hidden tests met an object that they cannot use from their own process"
        if self._has_forgotten and ruling.error == "NameError":
            return "the hidden tests lost their variables when a cell was stopped"
        if part.measures_time:
            return "a hidden test measures time, and calls between processes take longer"
        code = self._students_code()
        if identity_tests.depends_on_identity(list(map(ast.unparse, code)), ruling.given_classes):
            return identity_tests.REASON
        if globals_of_functions(code) & set(ruling.withheld):
            return "a function reads a global variable that the hidden tests set too"
        if set().union(*map(names_bound, code)) & set(ruling.own_used):
            return "the notebook gives another meaning to a name that the hidden tests use"
        return ""

    def _unseen_change(self, ruling: Ruling, precedent: Ruling) -> str:
        """Say what the student's code may have changed where the test could not see it. Return "" if nothing."""
        if ruling.has_changed_a_copy and not precedent.has_changed_a_copy:
            return "the code changes or returns an object that a hidden test gave it"
        if ruling.own_used and names_declared_global(self._students_code("global")) & set(ruling.own_used):
            return "a function changes a constant that the hidden tests use"
        return ""

    def _students_code(self, word: str = "") -> list[ast.stmt]:
        """Parse the student's own cells that have run, and that hold a word."""
        own = {cell["source"] for cell in self._run.cells if not is_locked(cell)} - set(self._master.released)
        sources = [source for source in self._run.code_so_far() if source in own and word in source]
        return [node for source in sources for node in statements_that_run(source)]


def _disarm_results(cell: Cell) -> None:
    """Only the judge can give a score, so what the kernel has shown as a result is only displayed."""
    for output in cell["outputs"]:
        if output["output_type"] == "execute_result":
            output["output_type"] = "display_data"
            del output["execution_count"]
