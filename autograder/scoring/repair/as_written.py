"""Builds the notebook as the student had it: their cells, types and order, with the instructor's tests."""

import dataclasses

from autograder.model.cells import Cell, grade_id, is_code, is_locked, is_test
from autograder.scoring.repair.code import new_statements, new_statements_around
from autograder.scoring.repair.given import is_merged
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import StudentCell, first_position
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.slots import Slot


def as_written(repaired: Rebuilt) -> Rebuilt:
    """Undo the repairs that change what code runs. The answers that a person reads stay as they were found."""
    matching = repaired.matching
    own = dataclasses.replace(repaired, cells=[], positions=[])
    labelled = {grade_id(cell): cell for cell in repaired.cells}
    owned, extras = matching.by_slot()
    for written in extras[-1]:
        own.add_extra(written)
    for j, slot in enumerate(matching.slots):
        if is_test(slot.cell):
            _place_test(slot, owned[j], own)
        elif is_code(slot.cell):
            _place_code(slot, owned[j], own)
        else:
            _place_text(slot, owned[j], labelled.get(grade_id(slot.cell), {}), own)
        for written in extras[j]:
            own.add_extra(written)
    return own.in_own_order()


def altered_locked_cells(matching: Matching) -> list[str]:
    """List the locked cells in whose place the notebook as written runs other code than the instructor's."""
    altered = []
    for j, slot in enumerate(matching.slots):
        if not is_locked(slot.cell):
            continue
        code = [written for written in matching.cells_of(j) if written.kind == "code"]
        edited = [written for written in code if slot.is_edited(written)]
        if is_test(slot.cell):
            is_altered = any(new_statements(written.source, beyond=slot.cell["source"]) for written in edited)
        else:
            is_altered = bool(edited) or (is_code(slot.cell) and not code and not is_merged(matching, j))
        if is_altered:
            altered.append(slot.label)
    return altered


def _place_test(slot: Slot, owned: list[StudentCell], own: Rebuilt) -> None:
    """Place the instructor's test once, amid the statements that the student added to it."""
    if not owned:
        own.add(slot.cell, slot.cell["source"])
    for written in owned:
        before, after = "", ""
        if written.kind == "code" and slot.is_edited(written):
            before, after = new_statements_around(written.source, beyond=slot.cell["source"])
        if before:
            own.add_extra(StudentCell("code", before, written.position))
        if written is owned[0]:
            own.add(slot.cell, slot.cell["source"], written.position)
        if after:
            own.add_extra(StudentCell("code", after, written.position))


def _place_code(slot: Slot, owned: list[StudentCell], own: Rebuilt) -> None:
    """Place each of the student's versions of a code cell. The last that is code bears the grade id."""
    name = grade_id(slot.cell)
    code = [written for written in owned if written.kind == "code"]
    if not code:
        own.add(slot.cell, "", first_position(owned))
    for written in owned:
        source = written.source
        if is_locked(slot.cell) and not slot.is_edited(written):  # the instructor may have fixed it since
            source = slot.cell["source"]
        elif name in own.relabelled and source == own.answers[name]:
            source = own.relabelled[name]
        if code and written is code[-1]:
            own.add(slot.cell, source, written.position)
        else:
            own.add_extra(dataclasses.replace(written, source=source))


def _place_text(slot: Slot, owned: list[StudentCell], repaired: Cell, own: Rebuilt) -> None:
    """Place a text cell as it was repaired if it has a grade id, and beside it what else the student made of it."""
    if grade_id(slot.cell):
        own.add(repaired, repaired["source"], first_position(owned))
    for written in owned:
        if written.kind == "code" and not slot.is_copy(written):
            own.add_extra(written)
        elif not grade_id(slot.cell):
            own.add_extra(dataclasses.replace(written, kind=slot.kind))
        elif is_locked(slot.cell) and slot.typed_into(written):
            own.add_extra(dataclasses.replace(written, source=slot.typed_into(written)))
