"""Builds the notebook to run: the instructor's cells in the instructor's order, with the student's work."""

import copy
import dataclasses
import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_locked, is_scored, squeezed
from autograder.scoring.repair.code import additions, are_halves, defined_names, is_indented
from autograder.scoring.repair.matching import Matching, Slot
from autograder.scoring.repair.reading import Written


@dataclass
class Rebuilt:
    cells: list[Cell] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # where each stood in the student's notebook
    answers: dict[str, str] = field(default_factory=dict)  # by grade id; untouched ones are left out
    repairs: list[str] = field(default_factory=list)

    @property
    def is_reordered(self) -> bool:
        return self.positions != sorted(self.positions)

    def in_own_order(self) -> "Rebuilt":
        ordered = sorted(zip(self.positions, self.cells, strict=True), key=lambda pair: pair[0])
        return Rebuilt([cell for _, cell in ordered], [], self.answers, self.repairs)

    def add(self, cell: Cell, source: str, position: int | None = None) -> Cell:
        """A cell with no position of its own stays with the one before."""
        own = {"metadata": copy.deepcopy(cell["metadata"]), "source": source, "id": f"cell-{len(self.cells) + 1}"}
        self.cells.append(cell | own | ({"outputs": [], "execution_count": None} if is_code(cell) else {}))
        self.positions.append(position if position is not None else self.positions[-1] if self.positions else -1)
        return self.cells[-1]

    def add_extra(self, written: Written) -> None:
        cell: Cell = {"cell_type": written.kind, "metadata": {"tags": ["skip-execution"]} if written.skipped else {}}
        if written.kind == "markdown" and written.attachments:
            cell["attachments"] = written.attachments
        self.add(cell, written.source, written.position)

    def note(self, slot: Slot, repair: str) -> None:
        self.repairs.append(f"{slot.label}: {repair}.")


def rebuild(matching: Matching) -> Rebuilt:
    rebuilt = Rebuilt()
    owned: dict[int, list[Written]] = defaultdict(list)
    extras: dict[int, list[Written]] = defaultdict(list)  # by the slot that they follow
    previous = -1
    for i, written in enumerate(matching.cells):
        if i in matching.owner:
            previous = matching.owner[i]
            owned[previous].append(written)
        elif written.text:
            extras[previous].append(written)
    unlabelled = [j for j, found in owned.items() if all(w.grade_id != grade_id(matching.slots[j].cell) for w in found)]
    if labels := [grade_id(matching.slots[j].cell) for j in unlabelled if grade_id(matching.slots[j].cell)]:
        rebuilt.repairs.append(f"Known by content or place, for lack of metadata: {', '.join(labels)}.")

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


def _place_pointer(slot: Slot, answer: str, rebuilt: Rebuilt) -> None:
    """The stub would replace an answer that stands in another cell."""
    rebuilt.note(slot, "the answer stands in another cell")
    rebuilt.answers[grade_id(slot.cell)] = answer
    rest = additions(slot.released, beyond=answer, variables=True)
    rebuilt.add(slot.cell, f"# Answered in another cell.\n{rest}" if is_code(slot.cell) else answer)


def _place_answer(slot: Slot, found: list[Written], rebuilt: Rebuilt) -> None:
    touched = [written for written in found if not slot.is_untouched(written)]
    if not found:
        rebuilt.note(slot, "the cell was deleted, and no answer to it was found")
    elif len(found) > 1:
        rebuilt.note(slot, f"{len(found)} cells were joined, less any untouched or repeated")
    if any(written.kind != slot.cell["cell_type"] for written in touched):
        rebuilt.note(slot, f"the cell was turned back into {slot.cell['cell_type']}")
    if not touched:
        rebuilt.add(slot.cell, slot.released, found[0].position if found else None)
        return
    versions = [next(same) for _, same in itertools.groupby(touched, lambda written: written.source)]
    versions = _whole_versions(versions) if is_code(slot.cell) else versions
    answer = rebuilt.answers[grade_id(slot.cell)] = "\n\n".join(written.source for written in versions)
    if is_code(slot.cell) and len(touched) < len(found) and (rest := additions(slot.released, answer, variables=True)):
        rebuilt.add_extra(Written("code", rest))  # what the stub provides beside the blank
    if is_code(slot.cell) and not is_scored(slot.cell):
        # Versions run one after another, as they did for the student, and one may fail alone.
        for written in versions[:-1]:
            rebuilt.add_extra(dataclasses.replace(written, kind="code"))
        answer = versions[-1].source
    cell = rebuilt.add(slot.cell, answer, versions[-1].position)
    if not is_code(cell) and (pictures := {k: v for w in touched for k, v in (w.attachments or {}).items()}):
        cell["attachments"] = pictures


def _whole_versions(parts: list[Written]) -> list[Written]:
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


def _place_free(slot: Slot, found: list[Written], rebuilt: Rebuilt) -> None:
    """A cell that the student may change."""
    if not found and is_code(slot.cell):
        rebuilt.note(slot, "the deleted cell was put back")
    same_kind = [written for written in found if written.kind == slot.cell["cell_type"]]
    rebuilt.add(
        slot.cell, same_kind[0].source if same_kind else slot.cell["source"], found[0].position if found else None
    )
    for written in found:
        if written.kind == "code" and written not in same_kind[:1] and written.text != slot.text:
            rebuilt.add_extra(written)


def _place_locked(slot: Slot, found: list[Written], rebuilt: Rebuilt) -> None:
    edited = [written for written in found if written.text not in (slot.text, squeezed(slot.cell["source"]))]
    if len(found) != 1 or edited or found[0].kind != slot.cell["cell_type"]:
        rebuilt.note(
            slot, f"the {'deleted' if not found else 'repeated' if found[1:] else 'edited'} locked cell was restored"
        )
    for written in edited if is_code(slot.cell) else ():
        if code := additions(written.source, beyond=slot.cell["source"]):
            rebuilt.note(slot, "imports and functions added to it were kept in a new cell")
            rebuilt.add_extra(Written("code", code, found[0].position))
    rebuilt.add(slot.cell, slot.cell["source"], found[0].position if found else None)
