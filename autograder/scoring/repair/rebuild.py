"""Builds the notebook to run: the instructor's cells in the instructor's order, with the student's work."""

import copy
import dataclasses
import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_locked, is_scored, squeezed
from autograder.scoring.repair.code import additions, are_halves, defined_names, is_indented
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import Written
from autograder.scoring.repair.slots import Slot


@dataclass
class Rebuilt:
    """A notebook that is ready to run, and what was done to make it so."""

    cells: list[Cell] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # where each stood in the student's notebook
    answers: dict[str, str] = field(default_factory=dict)  # by grade id; untouched ones are left out
    repairs: list[str] = field(default_factory=list)

    @property
    def is_reordered(self) -> bool:
        return self.positions != sorted(self.positions)

    def in_own_order(self) -> "Rebuilt":
        """Return the same cells in the order in which the student had them."""
        ordered = sorted(zip(self.positions, self.cells, strict=True), key=lambda pair: pair[0])
        return Rebuilt([cell for _, cell in ordered], [], self.answers, self.repairs)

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

    def add_extra(self, written: Written) -> None:
        """Append a cell of the student's own."""
        cell: Cell = {"cell_type": written.kind, "metadata": {"tags": ["skip-execution"]} if written.skipped else {}}
        if written.kind == "markdown" and written.attachments:
            cell["attachments"] = written.attachments
        self.add(cell, written.source, written.position)

    def note(self, slot: Slot, repair: str) -> None:
        self.repairs.append(f"{slot.label}: {repair}.")


def rebuild(matching: Matching) -> Rebuilt:
    """Build the notebook slot by slot. The student's own cells follow the slot that they followed before."""
    rebuilt = Rebuilt()
    owned, extras = _cells_by_slot(matching)
    _note_missing_metadata(matching.slots, owned, rebuilt)
    stubs = {slot.text for slot in matching.slots if is_answer(slot.cell)}
    defined = {name for written in matching.cells if written.kind == "code" for name in written.names}
    for written in extras[-1]:
        rebuilt.add_extra(written)
    for j, slot in enumerate(matching.slots):
        # A stray copy of a stub would replace the student's function.
        after = [written for written in extras[j] if written.text not in stubs]
        if len(after) < len(extras[j]):
            rebuilt.note(slot, "an untouched copy of a stub was left out")
        if j in matching.adopted:
            rebuilt.note(slot, "the answer was taken from a cell that the student added")
        if j in matching.elsewhere:
            _place_pointer(slot, matching.elsewhere[j], rebuilt)
        elif is_answer(slot.cell):
            while after and not is_code(slot.cell) and after[0].kind != "code":  # the prose goes on
                owned[j].append(after.pop(0))
            _place_answer(slot, owned[j], rebuilt)
        elif is_locked(slot.cell):
            _place_locked(slot, owned[j], rebuilt)
        elif owned[j] or not defined_names(slot.released) & defined:  # or the student has replaced it
            _place_free(slot, owned[j], rebuilt)
        for written in after:
            rebuilt.add_extra(written)
    if rebuilt.is_reordered:
        rebuilt.repairs.append("Cells were out of order. Of the student's order and the original, the better counts.")
    return rebuilt


def _cells_by_slot(matching: Matching) -> tuple[dict[int, list[Written]], dict[int, list[Written]]]:
    """Return the cells that each slot owns, and the extra cells that follow it. Those at the top follow slot -1."""
    owned = defaultdict(list)
    extras = defaultdict(list)
    previous = -1
    for i, written in enumerate(matching.cells):
        if i in matching.owner:
            previous = matching.owner[i]
            owned[previous].append(written)
        elif written.text:
            extras[previous].append(written)
    return owned, extras


def _note_missing_metadata(slots: list[Slot], owned: dict[int, list[Written]], rebuilt: Rebuilt) -> None:
    unlabelled = []
    for j, cells in owned.items():
        name = grade_id(slots[j].cell)
        if name and all(written.grade_id != name for written in cells):
            unlabelled.append(name)
    if unlabelled:
        rebuilt.repairs.append(f"Known by content or place, for lack of metadata: {', '.join(unlabelled)}.")


def _place_pointer(slot: Slot, answer: str, rebuilt: Rebuilt) -> None:
    """Leave out the stub of an answer that stands in another cell, since running it would replace that answer."""
    rebuilt.note(slot, "the answer stands in another cell")
    rebuilt.answers[grade_id(slot.cell)] = answer
    rest = additions(slot.released, beyond=answer, variables=True)
    rebuilt.add(slot.cell, f"# Answered in another cell.\n{rest}" if is_code(slot.cell) else answer)


def _place_answer(slot: Slot, owned: list[Written], rebuilt: Rebuilt) -> None:
    touched = [written for written in owned if not slot.is_untouched(written)]
    if not owned:
        rebuilt.note(slot, "the cell was deleted, and no answer to it was found")
    elif len(owned) > 1:
        rebuilt.note(slot, f"{len(owned)} cells were joined, less any untouched or repeated")
    if any(written.kind != slot.kind for written in touched):
        rebuilt.note(slot, f"the cell was turned back into {slot.kind}")
    if not touched:
        rebuilt.add(slot.cell, slot.released, _first_position(owned))
    elif is_code(slot.cell):
        _place_code(slot, touched, rebuilt, is_beside_stub=len(touched) < len(owned))
    else:
        _place_prose(slot, touched, rebuilt)


def _place_code(slot: Slot, touched: list[Written], rebuilt: Rebuilt, is_beside_stub: bool) -> None:
    versions = _whole_versions(_without_repeats(touched))
    answer = "\n\n".join(written.source for written in versions)
    rebuilt.answers[grade_id(slot.cell)] = answer
    if is_beside_stub:
        provided = additions(slot.released, beyond=answer, variables=True)  # what the stub holds beside the blank
        if provided:
            rebuilt.add_extra(Written("code", provided))
    if is_scored(slot.cell):  # a person reads it, and must see all of it
        rebuilt.add(slot.cell, answer, versions[-1].position)
        return
    # Versions run one after another, as they did for the student, and one may fail alone.
    for written in versions[:-1]:
        rebuilt.add_extra(dataclasses.replace(written, kind="code"))
    rebuilt.add(slot.cell, versions[-1].source, versions[-1].position)


def _place_prose(slot: Slot, touched: list[Written], rebuilt: Rebuilt) -> None:
    parts = _without_repeats(touched)
    answer = "\n\n".join(written.source for written in parts)
    rebuilt.answers[grade_id(slot.cell)] = answer
    cell = rebuilt.add(slot.cell, answer, parts[-1].position)
    pictures = {title: picture for written in touched for title, picture in (written.attachments or {}).items()}
    if pictures:
        cell["attachments"] = pictures


def _without_repeats(cells: list[Written]) -> list[Written]:
    """Drop each cell that only repeats the one before."""
    return [next(same) for _, same in itertools.groupby(cells, lambda written: written.source)]


def _whole_versions(parts: list[Written]) -> list[Written]:
    """Join the halves of split cells, so that each of the cells returned is one attempt at the answer."""
    if any(written.kind == "code" for written in parts):
        # An old attempt that was turned into text to put it aside stays aside.
        parts = [written for written in parts if written.kind == "code" or is_indented(written.source)]
    versions = parts[:1]
    for written in parts[1:]:
        if are_halves(versions[-1].source, written.source):
            versions[-1] = dataclasses.replace(versions[-1], source=f"{versions[-1].source}\n{written.source}")
        else:
            versions.append(written)
    return versions


def _place_free(slot: Slot, owned: list[Written], rebuilt: Rebuilt) -> None:
    """Place a cell that the student may change."""
    if not owned and is_code(slot.cell):
        rebuilt.note(slot, "the deleted cell was put back")
    chosen = next((written for written in owned if written.kind == slot.kind), None)
    rebuilt.add(slot.cell, chosen.source if chosen else slot.cell["source"], _first_position(owned))
    for written in owned:
        if written is not chosen and written.kind == "code" and written.text != slot.text:
            rebuilt.add_extra(written)


def _place_locked(slot: Slot, owned: list[Written], rebuilt: Rebuilt) -> None:
    """Place the instructor's version of a locked cell, and keep what the student's work may need of theirs."""
    edited = [written for written in owned if written.text not in (slot.text, squeezed(slot.cell["source"]))]
    if not owned:
        rebuilt.note(slot, "the deleted locked cell was restored")
    elif len(owned) > 1:
        rebuilt.note(slot, "the repeated locked cell was restored")
    elif edited or owned[0].kind != slot.kind:
        rebuilt.note(slot, "the edited locked cell was restored")
    if is_code(slot.cell):
        for written in edited:
            added = additions(written.source, beyond=slot.cell["source"])
            if added:
                rebuilt.note(slot, "imports and functions added to it were kept in a new cell")
                rebuilt.add_extra(Written("code", added, _first_position(owned)))
    rebuilt.add(slot.cell, slot.cell["source"], _first_position(owned))


def _first_position(cells: list[Written]) -> int | None:
    return cells[0].position if cells else None
