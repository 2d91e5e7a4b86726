"""Decides which cell of the assignment each of the student's cells is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from rapidfuzz import fuzz

from autograder.model.assignment import Master
from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_locked, is_test, squeezed
from autograder.scoring.repair.code import are_halves, defined_names, is_indented, is_prose
from autograder.scoring.repair.reading import Written

Label = TypeVar("Label")
ALIKE = 80  # percent
COMPARED = 2000  # characters


@dataclass(frozen=True)
class Slot:
    """A cell of the assignment."""

    cell: Cell
    released: str
    text: str
    names: frozenset[str]  # what the answer is to define, and no other cell does

    @property
    def label(self) -> str:
        return grade_id(self.cell) or " ".join(self.released.split())[:30]

    def is_untouched(self, written: Written) -> bool:
        return written.text in (self.text, "")


def slots_of(master: Master) -> list[Slot]:
    """A stub shows the names to define. Where it shows none, they are those of the solution that tests use."""
    tested = set(re.findall(r"\w+", " ".join(cell["source"] for cell in master.cells if is_test(cell))))
    names = [
        (defined_names(released) or defined_names(solved) & tested) if is_code(cell) else frozenset()
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True)
    ]
    shared = {name for name, places in _index(names).items() if len(places) > 1}
    return [
        Slot(cell, released, squeezed(released), own - shared if is_answer(cell) else frozenset())
        for cell, released, own in zip(master.cells, master.released, names, strict=True)
    ]


class Matching:
    """`owner[i]` is the slot of the student's cell i; a cell with no owner is an extra one of their own."""

    def __init__(self, slots: list[Slot], cells: list[Written]) -> None:
        self.slots, self.cells = slots, cells
        self.owner: dict[int, int] = {}
        self.taken: set[int] = set()
        self.adopted: set[int] = set()  # slots whose answer was found in a cell that the student added
        self.elsewhere: dict[int, str] = {}  # answers in a cell that has to stay where it is, by slot
        # The surest evidence comes first.
        self._by_label(lambda slot: [grade_id(slot.cell)], lambda cell: [cell.grade_id], repeats=True)
        self._free_reused_cells()
        self._by_label(lambda slot: [slot.text], lambda cell: [cell.text])
        self._by_label(lambda slot: slot.names, lambda cell: cell.names)
        self._by_label(lambda slot: [slot.cell.get("id", "")], lambda cell: [cell.cell_id], same_kind=True)
        self._join_splits()
        self._by_place(self._is_alike)
        self._by_place(self._could_be)
        self._adopt_answers()

    def _claim(self, cell: int, slot: int) -> None:
        self.owner[cell] = slot
        self.taken.add(slot)

    def _by_label(
        self,
        of_slot: Callable[[Slot], Iterable[str]],
        of_cell: Callable[[Written], Iterable[str]],
        repeats: bool = False,
        same_kind: bool = False,
    ) -> None:
        slots = _index(map(of_slot, self.slots))
        for i, cell in enumerate(self.cells):
            found = {j for label in of_cell(cell) if label for j in slots.get(label, ())}
            if i in self.owner or len(found) != 1:  # identical stubs are told apart by their place
                continue
            slot = found.pop()
            fits = not same_kind or cell.kind == self.slots[slot].cell["cell_type"] or not cell.names
            if fits and (repeats or slot not in self.taken):
                self._claim(i, slot)

    def _free_reused_cells(self) -> None:
        """A copy of one cell, rewritten into the answer of a deleted one, still has the label of the first."""
        owners = Counter(self.owner.values())
        missing = {name for j, slot in enumerate(self.slots) if j not in self.taken for name in slot.names}
        for i, j in list(self.owner.items()):
            if owners[j] > 1 and self.cells[i].names & missing and not self.cells[i].names & self.slots[j].names:
                del self.owner[i]
                owners[j] -= 1

    def _join_splits(self) -> None:
        """Code that begins indented belongs with the code before it. Editors leave one half with no metadata."""
        pairs = [(i - 1, i) for i, cell in enumerate(self.cells) if i and is_indented(cell.source)]
        for known, other in [*pairs, *((second, first) for first, second in reversed(pairs))]:
            is_free = other not in self.owner and self.cells[other].kind == self.cells[known].kind == "code"
            if is_free and known in self.owner and is_answer(self.slots[self.owner[known]].cell):
                first, second = sorted((known, other))
                if is_indented(self.cells[first].source) or are_halves(
                    self.cells[first].source, self.cells[second].source
                ):
                    self._claim(other, self.owner[known])

    def _by_place(self, fits: Callable[[Slot, Written], bool]) -> None:
        """Match within the gap after each known cell."""
        following = 0
        for i, cell in enumerate(self.cells):
            if i not in self.owner:
                for slot in range(following, len(self.slots)):
                    if slot in self.taken:
                        break
                    if fits(self.slots[slot], cell):
                        self._claim(i, slot)
                        break
            if i in self.owner:
                following = self.owner[i] + 1

    @staticmethod
    def _is_alike(slot: Slot, cell: Written) -> bool:
        if is_answer(slot.cell):
            return cell.text == slot.text
        return resembles(slot, cell)

    @staticmethod
    def _could_be(slot: Slot, cell: Written) -> bool:
        return is_answer(slot.cell) and cell.kind == slot.cell["cell_type"] and bool(cell.text)

    def _adopt_answers(self) -> None:
        """Where a stub is untouched, look for the answer in the cells that the student wrote."""
        own = _index([self.owner[i]] if i in self.owner else [] for i in range(len(self.cells)))
        given = {slot.text for slot in self.slots}
        written = [i for i, cell in enumerate(self.cells) if cell.kind == "code" and cell.text not in given]
        for j, slot in enumerate(self.slots):
            if not is_answer(slot.cell) or not all(slot.is_untouched(self.cells[i]) for i in own[j]):
                continue
            # A cell above the one before may be needed there, so it is not moved down.
            above = max((i for i in self.owner if i < min(own[j], default=0)), default=-1)
            found = [i for i in written if self.cells[i].names & slot.names]
            movable = [i for i in found if i not in self.owner and i > above]
            if not found and own[j]:
                movable = self._extras_after(max(own[j]), slot) if not (slot.names and is_code(slot.cell)) else []
            for i in movable:
                self._claim(i, j)
                self.adopted.add(j)
            staying = [i for i in found if i not in self.owner or not is_locked(self.slots[self.owner[i]].cell)]
            if staying and not movable:
                self.elsewhere[j] = self.cells[staying[-1]].source
            elif own[j] and not movable and not is_code(slot.cell) and (prose := self._prose_above(above, min(own[j]))):
                self.elsewhere[j] = prose
        self._join_splits()

    def _prose_above(self, question: int, stub: int) -> str:
        """What the student typed into the question's own cell, or between it and the stub."""
        if question < 0 or is_answer((asked := self.slots[self.owner[question]]).cell):
            return ""  # it would go on from that answer
        given = set(map(squeezed, asked.released.splitlines()))
        lines = (line for cell in self.cells[question:stub] if cell.kind != "code" for line in cell.source.splitlines())
        return "\n".join(line for line in lines if line.strip() and squeezed(line) not in given)

    def _extras_after(self, last: int, slot: Slot) -> list[int]:
        found = []
        for i in range(last + 1, len(self.cells)):
            if i in self.owner:
                break
            cell = self.cells[i]
            if cell.text and (
                cell.kind == "code" if is_code(slot.cell) else cell.kind != "code" or is_prose(cell.source)
            ):
                found.append(i)
        return found

    def fit(self) -> float:
        """From 0 to 1, how surely this is a copy of the assignment. Below a half, it is something else."""
        fixed = [j for j, slot in enumerate(self.slots) if not is_answer(slot.cell) and slot.text]
        seen = {j for i, j in self.owner.items() if resembles(self.slots[j], self.cells[i])}
        wanted = {name for slot in self.slots for name in slot.names}
        defined = wanted & {name for cell in self.cells for name in cell.names}
        known = {grade_id(slot.cell) for slot in self.slots} - {""}
        labels = {cell.grade_id for cell in self.cells} - {""}
        by_text = len(seen.intersection(fixed)) / max(len(fixed), 1)
        by_names = len(defined) / max(len(wanted), 1)
        by_labels = len(labels & known) / max(len(labels), 1)
        if labels and by_labels < 0.5 and by_text < 0.5:
            return by_text
        if sum(is_locked(slot.cell) for slot in self.slots) > 2 and not by_text and not by_names:
            return 0  # grade ids such as q1 recur from one assignment to the next
        evidence = (by_text, by_names, by_labels)
        plausible = max(evidence) >= 0.5 or (len(defined) > 1 and not labels)
        return (1 + sum(evidence) / 3) / 2 if plausible else max(evidence)


def resembles(slot: Slot, cell: Written) -> bool:
    return cell.text == slot.text or bool(fuzz.ratio(slot.text[:COMPARED], cell.text[:COMPARED], score_cutoff=ALIKE))


def _index(labels: Iterable[Iterable[Label]]) -> dict[Label, list[int]]:
    places = defaultdict(list)
    for place, names in enumerate(labels):
        for name in names:
            places[name].append(place)
    return places
