"""Builds the notebook to run: the instructor's cells in the instructor's order, with the student's work."""

import ast
import copy
import itertools
import warnings
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_locked, is_scored, squeezed
from autograder.repair.matching import Matching, Slot
from autograder.repair.reading import Written, defined_names


@dataclass
class Rebuilt:
    cells: list[Cell] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # by grade id; untouched ones are left out
    repairs: list[str] = field(default_factory=list)
    own_order: list[int] = field(default_factory=list)  # the cells as the student ordered them, if otherwise

    def as_submitted(self) -> "Rebuilt":
        return Rebuilt([_copy(self.cells[i], self.cells[i]["source"]) for i in self.own_order], self.answers)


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
    rank = {j: position for position, j in enumerate(owned) if j not in matching.adopted}
    rebuilt.cells += map(_extra, extras[-1])
    ranks, last = [-1] * len(rebuilt.cells), -1
    for j, slot in enumerate(matching.slots):
        # A stray copy of a stub would replace the student's function.
        after = [written for written in extras[j] if written.text not in stubs]
        if len(after) < len(extras[j]):
            rebuilt.repairs.append(f"{slot.label}: an untouched copy of a stub was left out.")
        if j in matching.adopted:
            rebuilt.repairs.append(f"{slot.label}: the answer was taken from a cell that the student added.")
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
        rebuilt.cells += map(_extra, after)
        last = rank.get(j, last)
        ranks += [last] * (len(rebuilt.cells) - len(ranks))
    if ranks != sorted(ranks):
        rebuilt.repairs.append("Cells were out of order. Of the student's order and the original, the better counts.")
        rebuilt.own_order = sorted(range(len(ranks)), key=ranks.__getitem__)
    for number, cell in enumerate(rebuilt.cells):
        cell["id"] = f"cell-{number + 1}"
    return rebuilt


def _place_pointer(slot: Slot, answer: str, rebuilt: Rebuilt) -> None:
    """The stub would replace an answer that stands in another cell."""
    rebuilt.repairs.append(f"{slot.label}: the answer stands in another cell.")
    rebuilt.answers[grade_id(slot.cell)] = answer
    rebuilt.cells.append(_copy(slot.cell, "# Answered in another cell." if is_code(slot.cell) else answer))


def _place_answer(slot: Slot, found: list[Written], rebuilt: Rebuilt) -> None:
    touched = [written for written in found if not slot.is_untouched(written)]
    if not found:
        rebuilt.repairs.append(f"{slot.label}: the cell was deleted, and no answer to it was found.")
    elif len(found) > 1:
        rebuilt.repairs.append(f"{slot.label}: {len(found)} cells were joined, less any untouched or repeated.")
    if any(written.kind != slot.cell["cell_type"] for written in touched):
        rebuilt.repairs.append(f"{slot.label}: the cell was turned back into {slot.cell['cell_type']}.")
    if is_code(slot.cell) and any(written.kind == "code" for written in touched):
        # An old attempt that was turned into text to put it aside stays aside.
        touched = [written for written in touched if written.kind == "code" or written.is_indented]
    parts = [part for part, _ in itertools.groupby(written.source for written in touched)]
    if is_code(slot.cell) and len(parts) > 1:
        # Whole versions run one after another, as they did for the student, and one may fail alone.
        pieces: list[str] = []
        for part in parts:
            joins = pieces and (
                Written("code", part).is_indented or (_parse(f"{pieces[-1]}\n{part}") and not _parse(pieces[-1]))
            )
            pieces.append(f"{pieces.pop()}\n{part}" if joins else part)
        parts = pieces
    source = "\n\n".join(parts)
    if parts:
        rebuilt.answers[grade_id(slot.cell)] = source
    if is_code(slot.cell) and len(parts) > 1 and not is_scored(slot.cell):
        rebuilt.cells += [_extra(Written("code", part)) for part in parts[:-1]]
        source = parts[-1]
    cell = _copy(slot.cell, source if parts else slot.released)
    if not is_code(cell) and (pictures := {k: v for w in touched for k, v in (w.attachments or {}).items()}):
        cell["attachments"] = pictures
    rebuilt.cells.append(cell)


def _place_free(slot: Slot, found: list[Written], rebuilt: Rebuilt) -> None:
    """A cell that the student may change."""
    if not found and is_code(slot.cell):
        rebuilt.repairs.append(f"{slot.label}: the deleted cell was put back.")
    own = (written.source for written in found if written.kind == slot.cell["cell_type"])
    rebuilt.cells.append(_copy(slot.cell, next(own, slot.cell["source"])))


def _place_locked(slot: Slot, found: list[Written], rebuilt: Rebuilt) -> None:
    edited = [written for written in found if written.text not in (slot.text, squeezed(slot.cell["source"]))]
    if len(found) != 1 or edited or found[0].kind != slot.cell["cell_type"]:
        what = "deleted" if not found else "repeated" if len(found) > 1 else "edited"
        rebuilt.repairs.append(f"{slot.label}: the {what} locked cell was restored.")
    added = [code for written in edited if (code := _additions(written.source, slot.cell["source"]))]
    if is_code(slot.cell) and added:
        rebuilt.repairs.append(f"{slot.label}: imports and functions added to it were kept in a new cell.")
        rebuilt.cells += [_extra(Written("code", code)) for code in added]
    rebuilt.cells.append(_copy(slot.cell, slot.cell["source"]))


def _additions(edited: str, original: str) -> str:
    """The imports and new functions that a student put into a locked cell."""
    tree = _parse("\n".join(line for line in edited.splitlines() if not line.startswith(("%", "!"))))
    given = defined_names(original)
    return "\n".join(
        ast.unparse(node)
        for node in (tree.body if tree else ())
        if (isinstance(node, ast.Import | ast.ImportFrom) and ast.unparse(node) not in original)
        or (isinstance(node, ast.FunctionDef) and node.name not in given)
    )


def _parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


def _copy(cell: Cell, source: str) -> Cell:
    fresh = {**cell, "metadata": copy.deepcopy(cell["metadata"]), "source": source}
    return fresh | {"outputs": [], "execution_count": None} if is_code(cell) else fresh


def _extra(written: Written) -> Cell:
    metadata = {"tags": ["skip-execution"]} if written.skipped else {}
    cell: Cell = {"cell_type": written.kind, "metadata": metadata}
    if written.kind == "markdown" and written.attachments:
        cell["attachments"] = written.attachments
    return _copy(cell, written.source)
