"""Notices work that was done in another edition of the notebook, whose right answers may be wrong in this one."""

import re

from autograder.formats.edition import EDITION_FILE, editions_in
from autograder.model.assignment import Assignment, Files
from autograder.model.obstacle import Barrier, Obstacle

SOURCE_IMPORT = re.compile(r'(?:"|\\n)import edition *(?:"|\\n)')  # only a source notebook has it, as it stands in JSON


def other_edition(assignment: Assignment, submitted: Files) -> list[Obstacle]:
    """Return the reason to hold the work if its edition is not the course's, and else nothing."""
    if EDITION_FILE not in assignment.files:
        return []
    texts = [data.decode(errors="replace") for name, data in submitted.items() if name.endswith((".ipynb", ".py"))]
    theirs = editions_in(texts)
    ours = editions_in(text for master in assignment.masters for text in master.released)
    is_source = not theirs and any(map(SOURCE_IMPORT.search, texts))
    if theirs == ours or is_source:
        return []
    reason = f"it was done in {_described(theirs)}, and source/{EDITION_FILE} now sets {_described(ours)}"
    return [Obstacle(Barrier.DOUBT, reason)]


def _described(names: set[str]) -> str:
    return " and ".join(f'the edition "{name}"' for name in sorted(names)[:2]) or "the default edition"
