"""Judges whether a notebook is a copy of the assignment at all."""

from autograder.model.cells import grade_id, is_answer, is_locked
from autograder.scoring.repair.matching import Matching

IS_A_COPY = 0.5  # the least likeness of a copy of the assignment
ENOUGH = 0.5  # the share at which one kind of evidence is enough


def likeness(matching: Matching) -> float:
    """Rate from 0 to 1 how surely the student's cells are a copy of the assignment.

    The evidence is three shares: of the given cells that are there, of the names to define that are defined, and of
    the student's grade ids that are the assignment's.
    """
    slots, cells = matching.slots, matching.cells
    given = {j for j, slot in enumerate(slots) if not is_answer(slot.cell) and slot.text}
    recognised = {j for i, j in matching.owner.items() if slots[j].resembles(cells[i])}
    by_text = _share(given & recognised, given)

    asked_names = {name for slot in slots for name in slot.names}
    defined_names = asked_names & {name for cell in cells for name in cell.names}
    by_names = _share(defined_names, asked_names)

    their_ids = {cell.grade_id for cell in cells if cell.grade_id}
    by_ids = _share(their_ids & {grade_id(slot.cell) for slot in slots}, their_ids)

    if their_ids and by_ids < ENOUGH and by_text < ENOUGH:  # it is labelled as another assignment
        return by_text
    if sum(is_locked(slot.cell) for slot in slots) > 2 and by_text == 0 and by_names == 0:
        return 0  # grade ids such as q1 recur from one assignment to the next
    strongest = max(by_text, by_names, by_ids)
    is_written_from_scratch = len(defined_names) > 1 and not their_ids
    if strongest < ENOUGH and not is_written_from_scratch:
        return strongest
    mean = (by_text + by_names + by_ids) / 3
    return IS_A_COPY + (1 - IS_A_COPY) * mean


def _share(part: set[int] | set[str], whole: set[int] | set[str]) -> float:
    return len(part) / len(whole) if whole else 0
