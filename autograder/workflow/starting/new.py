"""Writes a small assignment that works, for an author to change."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course.course import Course, fault_in_name
from autograder.formats.folder import write_files
from autograder.model.cells import GUARD, PYTHON_KERNEL
from autograder.model.errors import Refusal

CHECKS = Path(__file__).with_name("new_assignment") / "checks.py.txt"
MEAN = '''def mean(values):
    """Return the mean of a list of numbers."""
    ### BEGIN SOLUTION
    return sum(values) / len(values)
    ### END SOLUTION'''
VARIANCE = '''def variance(values):
    """Return the mean squared distance from the mean."""
    ### BEGIN SOLUTION
    centre = mean(values)
    return mean([(value - centre) ** 2 for value in values])
    ### END SOLUTION'''
QUESTION = """## 3. A question

Every value grows by 10. Set `shift` to the letter that says what happens to the variance.

- **a.** It grows by 10.
- **b.** It stays the same.
- **c.** It becomes 100 times as large."""


def write_skeleton(course: Course, name: str) -> list[Path]:
    """Write the source notebook and its hidden checks, and return their paths."""
    if fault := fault_in_name(name):
        raise Refusal(f"{name!r} cannot name an assignment: {fault}. Choose another name.")
    source, reference = course.source(name), course.reference / name
    for folder in (source, reference):
        if folder.exists():
            raise Refusal(f"{course.shown(folder)} is already there. Choose another name.")
    cells = [
        new_markdown_cell(f"# {name}\n\nThe cell after each answer tries one example. Hidden checks try more."),
        new_markdown_cell("## 1. The mean"),
        *_exercise("mean", MEAN, "assert mean([1, 3]) == 2", 3),
        new_markdown_cell("## 2. The variance"),
        *_exercise("variance", VARIANCE, "assert variance([5, 5]) == 0", 5),
        new_markdown_cell(QUESTION),
        *_exercise("shift", '### BEGIN SOLUTION\nshift = "b"\n### END SOLUTION', 'assert shift in ("a", "b", "c")', 2),
    ]
    notebook = new_notebook(cells=cells, metadata={"kernelspec": PYTHON_KERNEL})
    write_files(source, {f"{name}.ipynb": nbformat.writes(notebook).encode()})
    write_files(reference, {"checks.py": CHECKS.read_bytes()})
    return [source / f"{name}.ipynb", reference / "checks.py"]


def _exercise(name: str, answer: str, example: str, points: int) -> list[nbformat.NotebookNode]:
    """Make an answer cell, and the cell that tries one example and holds the points."""
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    check = plain | {"grade": True, "locked": True, "grade_id": f"check_{name}", "points": points}
    return [
        new_code_cell(answer, metadata={"nbgrader": plain | {"solution": True, "grade_id": name}}),
        new_code_cell(
            f"{example}\n### BEGIN HIDDEN TESTS\n{GUARD}\n### END HIDDEN TESTS", metadata={"nbgrader": check}
        ),
    ]
