"""Where the hidden asserts of each cell run."""

import ast
import os
from enum import Enum, auto
from pathlib import PurePosixPath

from autograder.formats.python import statements_that_run
from autograder.judge.needs import has_state
from autograder.judge.planning import has_hidden_asserts, plan
from autograder.judge.protocol import Part, Ruling
from autograder.kernel.notebook import specification_for
from autograder.model.assignment import Assignment, Master
from autograder.model.cells import grade_id


class Place(Enum):
    SPLIT = auto()  # the visible beginning runs in the student's kernel, and the rest in the judge
    WHOLE = auto()  # all of the cell runs in the judge
    UNPROVEN = auto()  # split, but the solution fails the cell anyway, so a failure is tried again in a kernel
    KERNEL = auto()  # the score comes from a second run of the notebook, in one kernel, which students never see


def key_of(master: Master, name: str) -> str:
    return f"{master.name}/{name}"


class Placement:
    """It starts with every cell split, and changes as the solution is tried. Cells are named by their keys."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self.places: dict[str, Place] = {}
        self.parts: dict[str, Part] = {}
        self.precedents: dict[str, Ruling] = {}  # how each part ended with the solution
        if os.name == "posix" and assignment.surroundings.has_judge:
            for master in assignment.masters:
                for cell, released in zip(master.cells, master.released, strict=True):
                    if has_hidden_asserts(cell, released):
                        self.places[key_of(master, grade_id(cell))] = Place.SPLIT
        self._plan()

    def move(self, places: dict[str, Place]) -> None:
        self.places |= places
        self._plan()

    def _plan(self) -> None:
        """Plan the judge's parts. A cell for which there can be none goes to a kernel."""
        if not self.places:
            return
        modules: dict[str, bool] = {}
        for name, data in self._assignment.fixed_files.items():
            if name.endswith(".py"):
                package = PurePosixPath(name).parts[0].removesuffix(".py")
                modules[package] = modules.get(package) or has_state(statements_that_run(data.decode(errors="replace")))
        parts: dict[str, Part] = {}
        for master in self._assignment.masters:
            if not specification_for(master.cells, master.kernel, self._assignment.surroundings).command:
                names = map(grade_id, master.cells)
                whole = [name for name in names if self.places.get(key_of(master, name)) is Place.WHOLE]
                parts |= {key_of(master, name): part for name, part in plan(master, whole, modules).items()}
        self.places |= dict.fromkeys(self.places.keys() - parts.keys(), Place.KERNEL)
        self.parts = {key: part for key, part in parts.items() if self.places[key] is not Place.KERNEL}

    def adds_up_in_the_kernel(self, key: str) -> bool:
        """Tell whether a cell ends on a score that its beginning has started on, where it could be forged."""
        ends_on_a_number = key in self.precedents and self.precedents[key].value not in ("", "True", "False")
        return ends_on_a_number and self.next_place(key) is Place.WHOLE

    def next_place(self, key: str) -> Place:
        """Return the place to try for a cell whose present one does not give the solution its due."""
        can_move_more = self.places.get(key) is Place.SPLIT and self.parts[key].in_kernel
        return Place.WHOLE if can_move_more else Place.KERNEL

    def may_test_nothing(self, key: str) -> bool:
        """Tell whether the solution may have passed for no reason: with a doubt, or without being asked anything."""
        ruling = self.precedents.get(key)
        if ruling and key in self.parts and ruling.doubts:
            return True
        if ruling is None or key not in self.parts or ruling.requests or ruling.error:
            return False
        nodes = [statement.node for statement in self.parts[key].statements]
        calls = [node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
        return any(not ast.unparse(call.func).endswith(("print", "seed")) for call in calls)

    def for_the_kernel(self, master: Master) -> dict[str, str]:
        """Return, by grade id, what the student's kernel runs of each cell that has a place."""
        texts = {}
        for cell, released in zip(master.cells, master.released, strict=True):
            if (key := key_of(master, grade_id(cell))) in self.places:
                texts[grade_id(cell)] = self.parts[key].in_kernel if key in self.parts else released
        return texts
