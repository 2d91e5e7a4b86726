"""Decides which cell of the assignment each of the student's cells is.

Throughout, `i` is the index of one of the student's cells, and `j` that of a slot.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograder.model.cells import grade_id, is_answer, is_code, is_locked, is_test
from autograder.scoring.repair.attachments import attachments_of, part_of, with_distinct_names
from autograder.scoring.repair.code import are_halves, is_indented, is_prose, new_statements
from autograder.scoring.repair.reading import StudentCell
from autograder.scoring.repair.slots import Slot


class Matching:
    """`owner[i]` is the slot of the student's cell i. A cell with no owner is an extra one of their own."""

    def __init__(self, slots: list[Slot], cells: list[StudentCell]) -> None:
        self.slots, self.cells = slots, cells
        self.owner: dict[int, int] = {}
        self.adopted: set[int] = set()  # slots whose answer was found in a cell that the student added
        self.elsewhere: dict[int, str] = {}  # by slot: an answer in a cell that has to stay where it is
        self.attachments: dict[int, dict[str, Any]] = {}  # by slot: the pictures of such an answer
        self.hosts: set[int] = set()  # locked slots into which the code of an answer was typed
        self._taken: set[int] = set()
        # The surest evidence comes first.
        self._match_grade_ids()
        self._free_reused_cells()
        self._match_texts()
        self._match_defined_names()
        self._match_cell_ids()
        self._join_splits()
        self._match_by_place(_is_alike)
        self._match_by_place(_could_answer)
        self._find_stray_answers()
        self._join_splits()

    def cells_of(self, j: int) -> list[StudentCell]:
        """List the student's cells that a slot owns."""
        return [self.cells[i] for i in sorted(self.owner) if self.owner[i] == j]

    def extra_cells(self) -> list[StudentCell]:
        """List the cells of the student's own."""
        return [cell for i, cell in enumerate(self.cells) if i not in self.owner]

    def by_slot(self) -> tuple[dict[int, list[StudentCell]], dict[int, list[StudentCell]]]:
        """Return the cells that each slot owns, and the extra cells that follow it. Those at the top follow slot -1."""
        owned = defaultdict(list)
        extras = defaultdict(list)
        previous = -1
        for i, written in enumerate(self.cells):
            if i in self.owner:
                previous = self.owner[i]
                owned[previous].append(written)
            elif written.text:
                extras[previous].append(written)
        return owned, extras

    def _claim(self, i: int, j: int) -> None:
        self.owner[i] = j
        self._taken.add(j)

    def _pairs_by_label(
        self, of_slot: Callable[[Slot], Iterable[str]], of_cell: Callable[[StudentCell], Iterable[str]]
    ) -> list[tuple[int, int]]:
        """Pair each free cell with the slot that shares a label with it, if there is exactly one.

        Identical stubs are left to be told apart by their place.
        """
        slots_by_label = defaultdict(set)
        for j, slot in enumerate(self.slots):
            for label in of_slot(slot):
                slots_by_label[label].add(j)
        pairs = []
        for i, cell in enumerate(self.cells):
            candidates = {j for label in of_cell(cell) if label for j in slots_by_label.get(label, ())}
            if i not in self.owner and len(candidates) == 1:
                pairs.append((i, candidates.pop()))
        return pairs

    def _match_grade_ids(self) -> None:
        """A slot may get several cells this way, since a copied or split cell keeps its grade id."""
        for i, j in self._pairs_by_label(lambda slot: [grade_id(slot.cell)], lambda cell: [cell.grade_id]):
            self._claim(i, j)

    def _match_texts(self) -> None:
        for i, j in self._pairs_by_label(lambda slot: [slot.text], lambda cell: [cell.text]):
            if j not in self._taken:
                self._claim(i, j)

    def _match_defined_names(self) -> None:
        for i, j in self._pairs_by_label(lambda slot: slot.names, lambda cell: cell.names):
            if j not in self._taken:
                self._claim(i, j)

    def _match_cell_ids(self) -> None:
        for i, j in self._pairs_by_label(lambda slot: [slot.cell.get("id", "")], lambda cell: [cell.cell_id]):
            is_reused_for_code = self.cells[i].kind != self.slots[j].kind and self.cells[i].names
            if j not in self._taken and not is_reused_for_code:
                self._claim(i, j)

    def _free_reused_cells(self) -> None:
        """Unmatch a copy of one cell that was rewritten into the answer of a deleted one. It has the wrong grade id."""
        copies = Counter(self.owner.values())
        missing = {name for j, slot in enumerate(self.slots) if j not in self._taken for name in slot.names}
        for i, j in list(self.owner.items()):
            names = self.cells[i].names
            if copies[j] > 1 and names & missing and not names & self.slots[j].names:
                del self.owner[i]
                copies[j] -= 1

    def _join_splits(self) -> None:
        """Match both halves of a split answer, of which editors leave one with no metadata."""
        indented = [i for i in range(1, len(self.cells)) if is_indented(self.cells[i].source)]
        for i in indented:
            self._join(i, to=i - 1)
        for i in reversed(indented):
            self._join(i - 1, to=i)

    def _join(self, i: int, to: int) -> None:
        """Give a free cell the slot of its neighbour, if the two are parts of one answer."""
        if i in self.owner or to not in self.owner or not is_answer(self.slots[self.owner[to]].cell):
            return
        first, second = self.cells[min(i, to)], self.cells[max(i, to)]
        if first.kind != "code" or second.kind != "code":
            return
        if is_indented(first.source) or are_halves(first.source, second.source):
            self._claim(i, self.owner[to])

    def _match_by_place(self, fits: Callable[[Slot, StudentCell], bool]) -> None:
        """Match each free cell with the first slot that it fits, among the free ones after the last known cell."""
        following = 0
        for i, cell in enumerate(self.cells):
            if i not in self.owner:
                for j in range(following, len(self.slots)):
                    if j in self._taken:
                        break
                    if fits(self.slots[j], cell):
                        self._claim(i, j)
                        break
            if i in self.owner:
                following = self.owner[i] + 1

    def _find_stray_answers(self) -> None:
        """Where a stub is untouched or deleted, look for the answer in the cells that the student wrote."""
        cells_by_slot = defaultdict(list)
        for i, j in sorted(self.owner.items()):
            cells_by_slot[j].append(i)
        given = {slot.text: slot for slot in self.slots}
        own_code = [
            i
            for i, cell in enumerate(self.cells)
            if cell.kind == "code" and not (cell.text in given and given[cell.text].is_copy(cell))
        ]
        for j, slot in enumerate(self.slots):
            stubs = cells_by_slot[j]
            touched = [self.cells[i] for i in stubs if not slot.is_stub(self.cells[i])]
            if not is_answer(slot.cell) or any(cell.kind == "code" for cell in touched):
                continue
            defining = [i for i in own_code if self.cells[i].names & slot.names]
            if defining or not touched:  # beside code that answers, a cell that was turned into text is an old try
                self._find_answer(j, stubs, defining)

    def _find_answer(self, j: int, stubs: list[int], defining: list[int]) -> None:
        """Find the answer of one slot, given its untouched cells and the cells that define its names."""
        slot = self.slots[j]
        first_stub = min(stubs, default=0)
        previous = max((i for i in self.owner if i < first_stub), default=-1)  # the last known cell above the stub
        if defining:
            # A cell further up than that may be needed there, so it is not moved down.
            movable = [i for i in defining if i not in self.owner and i > previous]
        elif stubs and not slot.names:
            movable = self._answers_after(stubs[-1], slot)
        else:
            movable = []
        if movable:
            for i in movable:
                self._claim(i, j)
            self.adopted.add(j)
            return
        staying = [i for i in defining if i not in self.owner or not is_locked(self.slots[self.owner[i]].cell)]
        if staying:
            self.elsewhere[j] = self.cells[staying[-1]].source
        elif defining:
            host = self.owner[defining[-1]]
            self.hosts.add(host)
            typed = self.cells[defining[-1]].source
            self.elsewhere[j] = new_statements(typed, beyond=self.slots[host].cell["source"]) or typed
        elif slot.is_read_by_person:  # a person can tell whether the text answers the question
            parts = with_distinct_names(self._typed_around(j, stubs))
            if parts:
                self.elsewhere[j] = "\n\n".join(part.source for part in parts)
                self.attachments[j] = attachments_of(parts)
        elif not slot.names:
            self._find_answer_in_test(j)

    def _find_answer_in_test(self, j: int) -> None:
        """Take for the answer of a slot what was typed into the test cell right after it."""
        if j + 1 == len(self.slots) or not is_test(self.slots[j + 1].cell):
            return
        test = self.slots[j + 1]
        for cell in filter(test.is_edited, self.cells_of(j + 1)):
            typed = new_statements(cell.source, beyond=test.cell["source"])
            if typed:
                self.hosts.add(j + 1)
                self.elsewhere[j] = typed

    def _answers_after(self, stub: int, slot: Slot) -> list[int]:
        """List the student's own cells right after a stub that are of the kind that it asks for."""
        answers = []
        for i in range(stub + 1, len(self.cells)):
            if i in self.owner:
                break
            if _is_of_right_kind(slot, self.cells[i]):
                answers.append(i)
        return answers

    def _typed_around(self, j: int, stubs: list[int]) -> list[StudentCell]:
        """Return what the student typed between the known cells on both sides of a slot, and into those two."""
        # A deleted stub stood just after the cell before it.
        places: Sequence[float] = stubs or [i + 0.5 for i, owner in self.owner.items() if owner == j - 1]
        if not places:
            return []
        above = max((i for i in self.owner if i < min(places)), default=-1)
        below = min((i for i in self.owner if i > max(places)), default=len(self.cells))
        follows_an_answer = above >= 0 and is_answer(self.slots[self.owner[above]].cell)
        parts = []
        for i in range(max(above, 0), min(below + 1, len(self.cells))):
            cell = self.cells[i]
            if i not in self.owner:
                # A cell above the stub may go on from the answer before.
                if i > min(places) or (not follows_an_answer and _is_of_right_kind(self.slots[j], cell)):
                    parts.append(cell)
            elif not is_answer(self.slots[self.owner[i]].cell):
                parts.append(part_of(cell, self.slots[self.owner[i]].typed_into(cell)))
        return [part for part in parts if part.source.strip()]


def _is_alike(slot: Slot, cell: StudentCell) -> bool:
    if is_answer(slot.cell):
        return cell.text == slot.text
    return slot.resembles(cell)


def _is_of_right_kind(slot: Slot, cell: StudentCell) -> bool:
    if not cell.text:
        return False
    if is_code(slot.cell):
        return cell.kind == "code"
    return cell.kind != "code" or is_prose(cell.source)


def _could_answer(slot: Slot, cell: StudentCell) -> bool:
    return is_answer(slot.cell) and cell.kind == slot.kind and bool(cell.text)
