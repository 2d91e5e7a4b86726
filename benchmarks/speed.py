"""`autograder grade` beside stock `nbgrader autograde`, whole command against whole command.

python -m benchmarks.speed [WORKLOAD ...] [--students 200] [--sample 20] [--one-job] [--otter PATH]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.measure import heading, prepare, row, timed
from benchmarks.workloads import EXERCISES, ORDINARY, make_class
from tests import notebooks as nb
from tests.courses import PLAIN_SETTINGS


def stock_seconds(course, students, sample):
    """Stock grades one submission and then the sample, so that its start-up is counted once and not scaled."""
    (course.root / "nbgrader_config.py").write_text(PLAIN_SETTINGS)
    for folder in sorted((course.root / "submitted").iterdir())[sample:]:
        shutil.rmtree(folder)
    one, _ = timed(course, "nbgrader", "autograde", course.assignment, "--student", "s0000")
    whole, _ = timed(course, "nbgrader", "autograde", course.assignment, "--force")
    return whole + (whole - one) / (sample - 1) * (students - sample)


def figures(course, student):
    cells = nb.read(course.folder("autograded", student) / course.source.name)["cells"]
    return sum("image/png" in output.get("data", {}) for cell in cells for output in cell.get("outputs", ()))


def otter_seconds(course, otter, students):
    """The same notebooks and asserts under `otter run`, which takes one submission at a time."""
    for name, _, _, test, _ in EXERCISES:
        case = {"code": f">>> {test}", "hidden": False, "locked": False}
        spec = {"name": name, "points": 2, "suites": [{"type": "doctest", "cases": [case]}]}
        nb.write(course.root / "otter/tests" / f"{name}.py", f"OK_FORMAT = True\ntest = {spec!r}\n".encode())
    course.execute(otter, "generate", cwd=course.root / "otter")
    notebooks = sorted(course.root.glob("submitted/*/*/*.ipynb"))[:5]
    runs = [
        timed(course, otter, "run", "-a", "otter/autograder.zip", "-o", "otter", str(path))[0] for path in notebooks
    ]
    return sum(runs) / len(runs) * students


def compare(workload, options, folder):
    ours = make_class(folder / "ours", workload, options.students)
    stock, alone = ours.copy(folder / "stock"), ours.copy(folder / "alone")
    theirs = stock_seconds(stock, options.students, min(options.sample, options.students))
    seconds, _ = timed(ours, "autograder", "grade", ours.assignment)
    if workload in ORDINARY:  # stock can only execute gradient_descent, not mark it
        assert stock.grades() and stock.grades().items() <= ours.grades().items(), "scores differ from stock's"
    for student in {student for student, _, _ in stock.grades()}:
        assert figures(ours, student) == figures(stock, student), f"{student} has other figures than under stock"
    row(workload, options.students, f"{theirs:.0f} s", f"{seconds:.1f} s", f"{theirs / seconds:.1f}x")
    if options.one_job:
        one_job, _ = timed(alone, "autograder", "grade", alone.assignment, "--jobs", "1")
        assert ours.grades() == alone.grades(), "marks depend on the number of jobs"
        row("the same with `--jobs 1`", options.students, "", f"{one_job:.1f} s", f"{theirs / one_job:.1f}x")
    if options.otter and workload == "figures":
        otter = otter_seconds(stock, options.otter, options.students)
        row("the same against `otter run`", options.students, f"{otter:.0f} s", "", f"{otter / seconds:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=[*ORDINARY, "gradient_descent"])
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, default=20, help="how many of them stock grades; its time is scaled")
    parser.add_argument("--one-job", action="store_true", help="also grade with one job, and compare the marks")
    parser.add_argument("--otter", help="the path of an `otter` command")
    options = parser.parse_args()
    prepare()
    heading("notebook", "submissions", "stock", "`grade`", "faster")
    for workload in options.workloads:
        with tempfile.TemporaryDirectory() as folder:
            compare(workload, options, Path(folder))


if __name__ == "__main__":
    main()
