"""A student's notebook after its repair."""

import copy
import dataclasses
from dataclasses import dataclass, field

from autograder.model.cells import ADDED_BELOW, MAY_BE_FOR_NEXT, Cell, grade_id, is_answer, is_code
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import StudentCell
from autograder.scoring.repair.slots import Slot

BARELY_BEGUN = 0.5  # the greatest share of answered cells at which the real work may well be in another file


@dataclass
class Rebuilt:
    """A notebook that is ready to run, and what was done to make it so."""

    matching: Matching  # what it was built from
    cells: list[Cell] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # where each stood in the student's notebook
    answers: dict[str, str] = field(default_factory=dict)  # by grade id; untouched ones are left out
    repairs: list[str] = field(default_factory=list)
    # By grade id: the answers that are more than a `pass` or a comment, and for a task the student's own cells.
    work: dict[str, str] = field(default_factory=dict)
    unclear_choices: list[str] = field(default_factory=list)  # the grade ids of answers to options that have moved
    relabelled: dict[str, str] = field(default_factory=dict)  # by grade id: answers with their option's present label
    # By their position in the student's notebook: the cells that go on with an answer, each with its grade id, and
    # with whether it may belong to the next question instead.
    added_below: dict[int | None, tuple[str, bool]] = field(default_factory=dict)

    @property
    def share_done(self) -> float:
        """The share of the answer cells that hold work."""
        asked = [grade_id(cell) for cell in self.cells if is_answer(cell)]
        return sum(name in self.work for name in asked) / len(asked) if asked else 1

    @property
    def is_barely_begun(self) -> bool:
        return self.share_done <= BARELY_BEGUN

    @property
    def is_reordered(self) -> bool:
        return self.positions != sorted(self.positions)

    def in_own_order(self) -> "Rebuilt":
        """Return the same cells in the order in which the student had them."""
        ordered = sorted(zip(self.positions, self.cells, strict=True), key=lambda pair: pair[0])
        return dataclasses.replace(self, cells=[cell for _, cell in ordered], positions=[])

    def cell_of(self, name: str) -> Cell:
        """Return the cell with this grade id."""
        [cell] = (cell for cell in self.cells if grade_id(cell) == name)
        return cell

    def add(self, cell: Cell, source: str, position: int | None = None) -> Cell:
        """Append a copy of a cell with this text. One with no position of its own stays with the one before."""
        metadata = copy.deepcopy(cell["metadata"])
        added = cell | {"metadata": metadata, "source": source, "id": f"cell-{len(self.cells) + 1}"}
        if is_code(cell):
            added |= {"outputs": [], "execution_count": None}
        if position is None:
            position = self.positions[-1] if self.positions else -1
        self.cells.append(added)
        self.positions.append(position)
        return added

    def add_extra(self, written: StudentCell) -> None:
        """Append a cell of the student's own."""
        cell: Cell = {"cell_type": written.kind, "metadata": {"tags": ["skip-execution"]} if written.skipped else {}}
        if written.position in self.added_below:
            cell["metadata"][ADDED_BELOW], cell["metadata"][MAY_BE_FOR_NEXT] = self.added_below[written.position]
        if written.kind == "markdown" and written.attachments:
            cell["attachments"] = written.attachments
        self.add(cell, written.source, written.position)

    def note(self, slot: Slot, repair: str) -> None:
        """Record a repair of one cell, for staff and for the student's feedback."""
        self.repairs.append(f"{slot.label}: {repair}.")
