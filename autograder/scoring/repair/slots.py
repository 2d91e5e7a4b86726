"""The cells of the assignment, as places into which a student's cells are fitted."""

import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz import fuzz

from autograder.model.assignment import Master
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_test, squeezed
from autograder.scoring.repair.code import defined_names
from autograder.scoring.repair.reading import Written

ALIKE = 80  # percent
COMPARED = 2000  # characters


@dataclass(frozen=True)
class Slot:
    """A cell of the assignment."""

    cell: Cell
    released: str  # its text as students get it
    text: str  # the same, without white space
    names: frozenset[str]  # what the answer is to define, and no other cell does

    @property
    def kind(self) -> str:
        return self.cell["cell_type"]

    @property
    def label(self) -> str:
        """What staff know the cell by."""
        return grade_id(self.cell) or " ".join(self.released.split())[:30]

    def is_untouched(self, written: Written) -> bool:
        """Tell whether the student's cell is this one as it was released, or empty."""
        return written.text in (self.text, "")

    def resembles(self, written: Written) -> bool:
        """Tell whether the student's cell has nearly the released text."""
        if written.text == self.text:
            return True
        return fuzz.ratio(self.text[:COMPARED], written.text[:COMPARED], score_cutoff=ALIKE) > 0


def slots_of(master: Master) -> list[Slot]:
    """Make a slot of each cell of a notebook."""
    names = _names_defined(master)
    cells_defining = Counter(name for defined in names for name in defined)
    slots = []
    for cell, released, defined in zip(master.cells, master.released, names, strict=True):
        unique = frozenset(name for name in defined if is_answer(cell) and cells_defining[name] == 1)
        slots.append(Slot(cell, released, squeezed(released), unique))
    return slots


def _names_defined(master: Master) -> list[frozenset[str]]:
    """List the names that each cell defines. Where a stub shows none, they are those of the solution that tests use."""
    tested = set(re.findall(r"\w+", " ".join(cell["source"] for cell in master.cells if is_test(cell))))
    names = []
    for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
        if is_code(cell):
            names.append(defined_names(released) or (defined_names(solved) & tested))
        else:
            names.append(frozenset())
    return names
