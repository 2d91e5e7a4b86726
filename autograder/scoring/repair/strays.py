"""Finds what the student wrote outside the answers, which may answer a question that looks blank."""

import dataclasses

from autograder.model.cells import grade_id, is_answer, is_code, is_task, is_test
from autograder.scoring.repair.attachments import attachments_of, with_distinct_names
from autograder.scoring.repair.code import is_idle, is_prose, only_sets_constants
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import StudentCell
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.slots import Slot

HEADING = "[No answer was found in this cell. The following stands elsewhere in the notebook, and may be the answer.]"


def show_strays(rebuilt: Rebuilt) -> None:
    """Give each blank answer that a person marks the stray text, so that it is no automatic zero."""
    for slot in rebuilt.matching.slots:
        name = grade_id(slot.cell)
        if not slot.is_read_by_person or name in rebuilt.answers:
            continue
        strays = _strays(rebuilt.matching, slot)
        if not strays:
            continue
        if not is_code(slot.cell):
            strays = with_distinct_names(strays)
        rebuilt.answers[name] = "\n\n".join([HEADING, *(written.source for written in strays)])
        rebuilt.note(slot, "no answer was found, so the marker is shown what was written elsewhere")
        if not is_code(slot.cell):
            cell = rebuilt.cell_of(name)
            cell["source"] = rebuilt.answers[name]
            if pictures := attachments_of(strays):
                cell["attachments"] = pictures


def is_surely_blank(rebuilt: Rebuilt, name: str) -> bool:
    """Tell whether a code answer was not even tried, as opposed to given in a way that the repair cannot see."""
    matching = rebuilt.matching
    [j] = (j for j, slot in enumerate(matching.slots) if grade_id(slot.cell) == name)
    slot = matching.slots[j]
    if name in rebuilt.answers or not any(written.text for written in matching.cells_of(j)):
        return False
    if not slot.names or is_idle(slot.solved, slot.released):  # any cell or file may hold the answer
        return False
    return not any(written.kind == "code" for written in _strays(matching, slot))


def _strays(matching: Matching, blank: Slot) -> list[StudentCell]:
    """List what the student wrote that is not surely the answer to another question than this blank one."""
    owned, extras = matching.by_slot()
    strays = extras[-1]
    first_answer = next((j for j, slot in enumerate(matching.slots) if is_answer(slot.cell)), None)
    for j, slot in enumerate(matching.slots):
        if j == first_answer and slot is not blank:  # above it stand the student's name and the like
            strays = [each for each in strays if not (each.kind == "code" and only_sets_constants(each.source))]
        if not is_answer(slot.cell):
            for written in owned[j]:
                typed = slot.typed_into(written)
                if is_code(blank.cell) or written.kind != "code" or is_prose(typed):
                    strays.append(dataclasses.replace(written, source=typed))
        elif _may_hold_two_answers(matching.slots, owned, j):
            strays += owned[j]
        if not is_task(slot.cell):  # what follows a task is its answer
            strays += extras[j]
    given = {slot.text for slot in matching.slots}
    return [written for written in strays if written.text and written.text not in given]


def _may_hold_two_answers(slots: list[Slot], owned: dict[int, list[StudentCell]], j: int) -> bool:
    """Tell whether an answer was joined from several cells with text, or may have swallowed a missing neighbour."""
    if len(owned[j]) > 1:
        has_text = any(written.kind != "code" or is_prose(written.source) for written in owned[j])
        if has_text or slots[j].is_read_by_person:
            return True
    neighbours = [k for k in (j - 1, j + 1) if 0 <= k < len(slots) and not is_test(slots[k].cell)]
    return any(not owned[k] for k in neighbours)
