"""What a notebook cell is to nbgrader. Cells are plain dicts in the notebook format."""

from enum import StrEnum
from typing import Any

Cell = dict[str, Any]

# Stock nbgrader would give full marks to a cell whose checks it knows nothing of. This line makes it fail
# there, and tells our engine which cells are marked by hidden checks.
GUARD = 'assert __import__("os").getenv("NBGRADER_EXECUTION") != "autograde", "Marked by hidden checks"'
ADDED_BELOW = "added_below"  # in the metadata of a student's own cell: the grade id of the answer that it goes on with
MAY_BE_FOR_NEXT = "may_be_for_next"  # beside that: whether the cell may belong to the next question instead
# A solutions notebook begins with this notice, and each of its cells has the assignment's name in its metadata.
SOLUTIONS_NOTICE = "These are the course's solutions. Do not share them, and do not hand them in."
SOLUTIONS_OF = "solutions_of"
PYTHON_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}  # a notebook's kernelspec


class Role(StrEnum):
    """What a cell is to the kernel that runs it."""

    ANSWER = "answer"
    TEST = "test"
    OTHER = "other"


def _flag(cell: Cell, name: str) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get(name))


def grade_id(cell: Cell) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def cell_key(notebook: str, cell: Cell) -> str:
    """Return the name by which results and marks know a cell: "notebook/grade id"."""
    return f"{notebook}/{grade_id(cell)}"


def points_of(cell: Cell) -> float:
    return float(cell["metadata"]["nbgrader"].get("points", 0))


def is_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code"


def is_answer(cell: Cell) -> bool:
    return _flag(cell, "solution")


def is_task(cell: Cell) -> bool:
    return _flag(cell, "task")


def is_scored(cell: Cell) -> bool:
    return _flag(cell, "grade") or is_task(cell)


def is_locked(cell: Cell) -> bool:
    return not is_answer(cell) and (is_scored(cell) or _flag(cell, "locked"))


def is_test(cell: Cell) -> bool:
    """Is the cell scored by software, and not by a person?"""
    return _flag(cell, "grade") and is_code(cell) and not is_answer(cell)


def cells_added_below(name: str, cells: list[Cell]) -> list[Cell]:
    """The cells of a repaired notebook that the student added to the answer with this grade id."""
    return [cell for cell in cells if cell["metadata"].get(ADDED_BELOW) == name]


def role_of(cell: Cell) -> Role:
    if is_test(cell):
        return Role.TEST
    return Role.ANSWER if is_answer(cell) else Role.OTHER


def has_hidden_checks(cell: Cell) -> bool:
    return is_test(cell) and "Marked by hidden checks" in cell["source"]


def squeezed(text: str) -> str:
    """The text without its white space, for telling whether it was really changed."""
    return "".join(text.split())


def joined(text: Any) -> str:
    """Text of a notebook, which a file may hold as a list of lines."""
    if isinstance(text, list):
        return "".join(map(str, text))
    return text if isinstance(text, str) else ""
