"""Notices work that was done in another edition of the notebook, whose right answers may be wrong in this one."""

from autograder.formats.edition import EDITION_FILE, editions_in, imports_edition, settings_in
from autograder.formats.text import some
from autograder.model.assignment import Assignment
from autograder.model.cells import is_answer
from autograder.model.obstacle import Barrier, Obstacle
from autograder.scoring.repair.submission import Repaired


def other_edition(assignment: Assignment, repaired: Repaired) -> list[Obstacle]:
    """Return the reason to hold the work if the graded notebooks are not of the course's edition, and else nothing."""
    if EDITION_FILE not in assignment.files:
        return []
    texts = [cell.source for notebook in repaired.notebooks.values() for cell in notebook.matching.cells]
    theirs = editions_in(texts)
    ours = editions_in(text for master in assignment.masters for text in master.released)
    if theirs == ours or (not theirs and _is_source(assignment, texts)):
        return _other_settings(assignment, repaired)
    reason = f"it was done in {_described(theirs)}, and source/{EDITION_FILE} now sets {_described(ours)}"
    return [Obstacle(Barrier.DOUBT, reason)]


def _is_source(assignment: Assignment, texts: list[str]) -> bool:
    """A student may import the edition too, but only the source notebook has a cell with its hidden part."""
    with_hidden_parts = {
        whole
        for master in assignment.masters
        for cell, whole, released in zip(master.cells, master.solved, master.released, strict=True)
        if whole != released and not is_answer(cell)
    }
    return any(map(imports_edition, texts)) and not with_hidden_parts.isdisjoint(texts)


def _other_settings(assignment: Assignment, repaired: Repaired) -> list[Obstacle]:
    """A notebook of the default edition has no stamp, so it also runs beside the file of another edition."""
    ours, theirs = settings_in(assignment.files[EDITION_FILE]), settings_in(repaired.unused.get(EDITION_FILE, b""))
    changed = [name for name, value in ours.items() if theirs.get(name, value) != value]
    reason = f"the {EDITION_FILE} that was handed in differs from the course's in {some(changed)}"
    return [Obstacle(Barrier.DOUBT, reason)] if changed else []


def _described(names: set[str]) -> str:
    return " and ".join(f'the edition "{name}"' for name in sorted(names)[:2]) or "the default edition"
