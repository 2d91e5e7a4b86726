"""Places the cells that are no answers, and rescues what a student typed into the locked ones."""

import dataclasses

from autograder.model.cells import is_code, is_locked, is_test
from autograder.scoring.repair.code import (
    additions,
    defined_names,
    holds_statements,
    new_statements,
    variables_set,
    words_in,
)
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import StudentCell, code_of, first_position
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.slots import Slot

LONGEST_CHAIN = 4  # of added variables that are needed only by one another


def is_merged(matching: Matching, j: int) -> bool:
    """Tell whether the code of a missing given cell stands in the cell beside it, and so runs there."""
    slot = matching.slots[j]
    if not is_code(slot.cell) or is_test(slot.cell) or matching.cells_of(j):
        return False
    given = slot.cell["source"]
    for k, neighbour in enumerate(matching.slots):
        is_beside = abs(k - j) == 1 and is_code(neighbour.cell) and not is_locked(neighbour.cell)
        if is_beside and holds_statements(code_of(matching.cells_of(k)), given):
            return not holds_statements(neighbour.solved, given)  # or the code is meant to run twice
    return False


def place_free(slot: Slot, owned: list[StudentCell], rebuilt: Rebuilt) -> None:
    """Place a cell that the student may change."""
    chosen = next((written for written in owned if written.kind == slot.kind), None)
    if chosen is None and is_code(slot.cell):
        rebuilt.note(slot, "the cell was turned back into code" if owned else "the missing cell was put back")
    cell = rebuilt.add(slot.cell, chosen.source if chosen else slot.cell["source"], first_position(owned))
    if chosen and chosen.kind == "markdown" and chosen.attachments:
        cell["attachments"] = cell.get("attachments", {}) | chosen.attachments
    for written in owned:
        if written is not chosen and not slot.is_stub(written):
            rebuilt.add_extra(written)


def place_locked(
    slot: Slot, owned: list[StudentCell], notebook: list[StudentCell], rebuilt: Rebuilt, holds_answer: bool
) -> None:
    """Place the instructor's version of a locked cell, and keep what the student's work may need of theirs."""
    edited = [written for written in owned if slot.is_edited(written)]
    if not owned:
        if is_code(slot.cell) and not is_test(slot.cell):
            rebuilt.note(slot, "the missing locked cell was put back")
    elif len(owned) > 1:
        rebuilt.note(slot, "the repeated locked cell was restored")
    elif edited or owned[0].kind != slot.kind:
        rebuilt.note(slot, "the edited locked cell was restored")
    kept = [_typed_work(slot, written, notebook, holds_answer) for written in edited]
    kept = [written for written in kept if written.text]
    if kept:
        known = f"{slot.cell['source']}\n{code_of(kept)}"
        is_whole = not is_code(slot.cell) or not any(new_statements(each.source, beyond=known) for each in edited)
        part = "what" if is_whole else "only a part of what"
        rebuilt.note(slot, f"{part} was added to it was kept in a new cell")
    # A test needs the additions to be there. After any other cell, they may need what that cell defines.
    before, after = (kept, []) if is_test(slot.cell) else ([], kept)
    for written in before:
        rebuilt.add_extra(dataclasses.replace(written, position=first_position(owned)))
    rebuilt.add(slot.cell, slot.cell["source"], first_position(owned))
    for written in after:
        rebuilt.add_extra(written)


def _typed_work(slot: Slot, written: StudentCell, notebook: list[StudentCell], holds_answer: bool) -> StudentCell:
    """Make a cell of the student's additions. Trial calls are left out, since they could spoil a test."""
    given = slot.cell["source"]
    if holds_answer:
        return StudentCell("code", new_statements(written.source, beyond=given))
    if not is_code(slot.cell):
        return StudentCell(written.kind, slot.typed_into(written), attachments=written.attachments)
    other_code = code_of([other for other in notebook if other is not written])
    defined_elsewhere = defined_names(other_code) | variables_set(other_code)
    kept = ""
    for _ in range(LONGEST_CHAIN):  # what is kept may need further variables
        needed = words_in(f"{other_code}\n{given}\n{kept}") - defined_elsewhere
        kept = additions(written.source, beyond=given, variables=needed)
    return StudentCell("code", kept)
