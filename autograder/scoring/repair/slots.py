"""The cells of the assignment, as places into which a student's cells are fitted."""

from collections import Counter
from dataclasses import dataclass

from rapidfuzz import fuzz

from autograder.model.assignment import Master
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_scored, is_test, squeezed
from autograder.scoring.repair.code import defined_names, lines_of, run_alike, words_in
from autograder.scoring.repair.reading import StudentCell

ALIKE = 80  # percent of likeness at which a text resembles another
COMPARED = 2000  # characters at the start of each text that are compared


@dataclass(frozen=True)
class Slot:
    """A cell of the assignment."""

    cell: Cell
    released: str  # its text as students get it
    text: str  # the same, without white space
    solved: str  # its text with the instructor's solution
    names: frozenset[str]  # what the answer is to define, and no other cell does

    @property
    def kind(self) -> str:
        return self.cell["cell_type"]

    @property
    def label(self) -> str:
        """What staff know the cell by."""
        return grade_id(self.cell) or " ".join(self.released.split())[:30]

    @property
    def is_read_by_person(self) -> bool:
        """Whether it is an answer cell that no test marks."""
        return is_answer(self.cell) and (is_scored(self.cell) or not is_code(self.cell))

    def is_copy(self, written: StudentCell) -> bool:
        """Tell whether the student's cell is this one, apart from white space that changes nothing when it is run."""
        if written.source == self.released:
            return True
        return written.text == self.text and (not is_code(self.cell) or run_alike(written.source, self.released))

    def is_stub(self, written: StudentCell) -> bool:
        """Tell whether the student's cell is empty or a copy of this one, so that the answer may stand elsewhere."""
        return not written.text or self.is_copy(written)

    def is_untouched(self, written: StudentCell) -> bool:
        """Tell whether the student's cell is empty or as released. Tidying the layout can be the exercise."""
        return not written.text or (self.is_copy(written) and lines_of(written.source) == lines_of(self.released))

    def is_edited(self, written: StudentCell) -> bool:
        """Tell whether the student changed the cell, and not the instructor since its release."""
        return not (self.is_copy(written) or written.source == self.cell["source"] or written.is_as_released)

    def typed_into(self, written: StudentCell) -> str:
        """Return the lines that the student added to this cell, or changed in it."""
        if written.text == self.text or written.is_as_released:
            return ""
        given = set(map(squeezed, [*self.released.splitlines(), *self.cell["source"].splitlines()]))
        if written.kind == "code":  # a given line may have been commented out
            given |= {f"#{line}" for line in given}
        return "\n".join(line for line in lines_of(written.source) if squeezed(line) not in given)

    def resembles(self, written: StudentCell) -> bool:
        """Tell whether the student's cell has nearly the released text."""
        if written.text == self.text:
            return True
        return fuzz.ratio(self.text[:COMPARED], written.text[:COMPARED], score_cutoff=ALIKE) > 0


def slots_of(master: Master) -> list[Slot]:
    """Make a slot of each cell of a notebook."""
    names = _names_defined(master)
    cells_defining = Counter(name for defined in names for name in defined)
    slots = []
    for cell, released, solved, defined in zip(master.cells, master.released, master.solved, names, strict=True):
        unique = frozenset(name for name in defined if is_answer(cell) and cells_defining[name] == 1)
        slots.append(Slot(cell, released, squeezed(released), solved, unique))
    return slots


def _names_defined(master: Master) -> list[frozenset[str]]:
    """List the names that each cell defines. Where a stub shows none, they are those of the solution that tests use."""
    tested = words_in(" ".join(cell["source"] for cell in master.cells if is_test(cell)))
    names = []
    for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
        if is_code(cell):
            names.append(defined_names(released) or (defined_names(solved) & tested))
        else:
            names.append(frozenset())
    return names
