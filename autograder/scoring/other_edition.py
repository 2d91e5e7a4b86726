"""Notices work that was done in another edition of the notebook, whose right answers may be wrong in this one."""

from autograder.formats.edition import EDITION_FILE, editions_in, imports_edition
from autograder.model.assignment import Assignment
from autograder.model.obstacle import Barrier, Obstacle
from autograder.scoring.repair.submission import Repaired


def other_edition(assignment: Assignment, repaired: Repaired) -> list[Obstacle]:
    """Return the reason to hold the work if the graded notebooks are not of the course's edition, and else nothing."""
    if EDITION_FILE not in assignment.files:
        return []
    texts = [cell.source for notebook in repaired.notebooks.values() for cell in notebook.matching.cells]
    theirs = editions_in(texts)
    ours = editions_in(text for master in assignment.masters for text in master.released)
    is_source = not theirs and any(map(imports_edition, texts))
    if theirs == ours or is_source:
        return []
    reason = f"it was done in {_described(theirs)}, and source/{EDITION_FILE} now sets {_described(ours)}"
    return [Obstacle(Barrier.DOUBT, reason)]


def _described(names: set[str]) -> str:
    return " and ".join(f'the edition "{name}"' for name in sorted(names)[:2]) or "the default edition"
