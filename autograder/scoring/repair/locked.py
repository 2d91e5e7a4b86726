"""Rescues what a student typed into a locked cell, which is replaced by the instructor's."""

import re

from autograder.model.cells import is_code
from autograder.scoring.repair.code import additions, defined_names, new_statements
from autograder.scoring.repair.reading import Written, code_of
from autograder.scoring.repair.slots import Slot


def is_edited(slot: Slot, written: Written) -> bool:
    """Tell whether the student changed the cell, and not the instructor since its release."""
    return not (slot.is_copy(written) or written.source == slot.cell["source"] or written.is_as_released)


def typed_work(slot: Slot, written: Written, notebook: list[Written], holds_answer: bool) -> Written:
    """Make a cell of the student's additions. Trial calls are left out, since they could spoil a test."""
    if holds_answer:
        return Written("code", new_statements(written.source, beyond=slot.cell["source"]))
    if not is_code(slot.cell):
        return Written(written.kind, slot.typed_into(written), attachments=written.attachments)
    other_code = code_of([other for other in notebook if other is not written])
    needed = set(re.findall(r"\w+", f"{other_code}\n{slot.cell['source']}")) - defined_names(other_code)
    return Written("code", additions(written.source, beyond=slot.cell["source"], variables=needed))
