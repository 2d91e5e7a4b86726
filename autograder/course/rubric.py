"""What a person marks a written answer against."""

import tomllib
from dataclasses import dataclass

from autograder.course.course import Course
from autograder.model.assignment import Assignment
from autograder.model.cells import grade_id, is_scored, is_task, is_test
from autograder.model.errors import Refusal


@dataclass(frozen=True)
class Guide:
    question: str
    rubric: str  # the cell's entry in rubric.toml, followed by the instructor's own answer or mark scheme


def guides(course: Course, assignment: Assignment) -> dict[str, Guide]:
    """The guide to each cell that is marked by hand, by key."""
    path = course.reference / assignment.name / "rubric.toml"
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise Refusal(f"{course.shown(path)}: {error}.") from None
    by_key = {}
    for master in assignment.masters:
        text_above = ""
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            if is_scored(cell) and not is_test(cell):
                rubric = f"{str(written.pop(grade_id(cell), '')).strip()}\n\nModel answer: {solved}".strip()
                by_key[f"{master.name}/{grade_id(cell)}"] = Guide(released if is_task(cell) else text_above, rubric)
            if cell["cell_type"] == "markdown":
                text_above = cell["source"]
    if written:
        raise Refusal(f"{course.shown(path)}: {', '.join(written)} is no cell that is marked by hand. Rename it.")
    return by_key
