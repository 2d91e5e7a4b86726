"""What a person marks a written answer against."""

import tomllib

from autograder.course.course import Course
from autograder.model.assignment import Assignment
from autograder.model.cells import grade_id, is_scored, is_task, is_test
from autograder.model.errors import Refusal


def rubrics(course: Course, assignment: Assignment) -> dict[str, tuple[str, str]]:
    """The question and the rubric of each cell that is marked by hand, by key.

    The rubric is the cell's entry in rubric.toml, followed by the instructor's own answer or mark scheme.
    """
    path = course.reference / assignment.name / "rubric.toml"
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise Refusal(f"{course.shown(path)}: {error}.") from None
    found = {}
    for master in assignment.masters:
        for i, cell in enumerate(master.cells):
            if is_scored(cell) and not is_test(cell):
                before = [c["source"] for c in master.cells[:i] if c["cell_type"] == "markdown"]
                question = master.released[i] if is_task(cell) else "".join(before[-1:])
                rubric = str(written.pop(grade_id(cell), "")).strip()
                found[f"{master.name}/{grade_id(cell)}"] = (
                    question,
                    f"{rubric}\n\nModel answer: {master.solved[i]}".strip(),
                )
    if written:
        raise Refusal(f"{course.shown(path)}: {', '.join(written)} is no cell that is marked by hand. Rename it.")
    return found
