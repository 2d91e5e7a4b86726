"""Grading with the autograder zip, which needs root, and collecting Gradescope's export of a large class.

python -m benchmarks.gradescope
"""

import tempfile
import time
from pathlib import Path

from benchmarks.measure import heading, row, timed
from tests.courses import Course
from tests.files import zipped
from tests.gradescope import Container
from tests.gradescope_export import export
from tests.staff import CELLS, work

STUDENTS = 1000
ANSWERS = {
    "The solution": {},
    "Slips in three functions": {
        "compute_cost": "def compute_cost(X, y, theta):\n    return np.sum((X @ theta + y) ** 2) / len(y)",
        "compute_gradient": "def compute_gradient(X, y, theta):\n    return X.T @ (X @ theta + y) * len(y)",
        "normal_equation": "def normal_equation(X, y):\n    return np.linalg.solve(X @ X.T, X.T @ y)",
    },
    "An endless loop": {"compute_cost": "def compute_cost(X, y, theta):\n    while True:\n        pass"},
}


def collect(folder, group_size):
    course = Course.ordinary(folder, CELLS, assignment="hw")
    people = [(f"Student N{number}", f"'{10_000 + number}'", f"s{number}@x.edu") for number in range(STUDENTS)]
    rows = [f"s{number},{name},{email}\n" for number, (name, _, email) in enumerate(people)]
    (folder / "roster.csv").write_text("id,name,email\n" + "".join(rows))
    course.run("roster", "roster.csv")
    made = "2025-12-01 02:52:07.938335000 Z"
    submissions = [(people[n : n + group_size], made, work(note=str(n))) for n in range(0, STUDENTS, group_size)]
    (folder / "export.zip").write_bytes(zipped(export(submissions, earlier=10)))
    seconds, peak = timed(course, "autograder", "collect", "hw", "export.zip")
    assert len(list(folder.glob("submitted/*/hw/hw.ipynb"))) == STUDENTS
    row(f"`collect`, groups of {group_size}", f"{seconds:.1f} s", f"{peak:.0f} MB")


def grade(folder):
    course = Course.shipped(folder / "course")
    seconds, _ = timed(course, "autograder", "gradescope", course.assignment)
    row("Making the zip", f"{seconds:.1f} s", "", "")
    container = Container(folder, course.root / "outbox" / f"{course.assignment}-gradescope.zip")
    container.borrow_python()
    for title, answers in ANSWERS.items():
        began = time.monotonic()
        results = container.grade({course.source.name: course.solved(**answers)})
        assert results["extra_data"] == {"status": "graded"}, results
        row(title, f"{time.monotonic() - began:.1f} s", f"{container.cpu_seconds:.1f} s", f"{container.peak_mb:.0f} MB")


if __name__ == "__main__":
    heading("gradient_descent", "time", "CPU time", "peak memory")
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        grade(Path(scratch))
    heading(f"{STUDENTS} students", "time", "peak memory")
    for size in (1, 4):
        with tempfile.TemporaryDirectory() as scratch:
            collect(Path(scratch), size)
