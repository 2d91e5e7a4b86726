"""Latency, large classes, and every command of a teaching week on a large class.

python -m benchmarks.scale [latency] [growth] [week]
"""

import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.measure import heading, prepare, row, timed
from benchmarks.workloads import make_class
from tests import notebooks as nb
from tests.courses import PLAIN_SETTINGS

STUDENTS = 1000


def median(course, *command):
    return f"{statistics.median(timed(course, *command)[0] for _ in range(5)):.2f} s"


def latency(folder):
    heading("Median of 5", "ours", "stock `nbgrader autograde`")
    for workload in ("no-figures", "figures", "gradient_descent"):
        course = make_class(folder / workload, workload, 3)
        ours = median(course, "autograder", "check", course.folder("submitted", "s0000") / course.source.name)
        (course.root / "nbgrader_config.py").write_text(PLAIN_SETTINGS)
        row(
            f"`check`, {workload}",
            ours,
            median(course, "nbgrader", "autograde", course.assignment, "--student=s0000", "--force"),
        )
    row("`--help`", median(course, "autograder", "--help"), "")


def growth(folder):
    heading("Submissions, no figures", "`grade`", "peak memory of the coordinator")
    for size in (200, 2000):
        course = make_class(folder / str(size), "no-figures", size)
        seconds, memory = timed(course, "autograder", "grade", course.assignment)
        row(size, f"{seconds:.1f} s", f"{memory:.0f} MB")


def as_canvas_download(course):
    """Each notebook gets names and prose of its own, and the figures that a student's saved copy has."""
    course.grade("--student", "s0000")
    outputs = [
        cell.get("outputs") for cell in nb.read(course.folder("autograded", "s0000") / course.source.name)["cells"]
    ]
    vocabulary = re.findall(r"[a-z]+", course.source.read_text())
    sheet = ["Student,ID,SIS Login ID,Section,Gradient Descent (1)"]
    with zipfile.ZipFile(course.root / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(STUDENTS):
            book, chance = (
                nb.read(course.folder("submitted", f"s{number:04}") / course.source.name),
                random.Random(number),
            )
            for cell, shown in zip(book["cells"], outputs, strict=True):
                if cell["metadata"].get("nbgrader", {}).get("solution"):
                    prose = " ".join(chance.choices(vocabulary, k=40))
                    cell["source"] = (
                        prose
                        if shown is None
                        else cell["source"].replace("errors", f"e{number}").replace("cost_history", f"h{number}")
                    )
                cell.update({} if shown is None else {"outputs": shown})
            archive.writestr(f"student{number}generated_{5000 + number}_{9000 + number}_work.ipynb", json.dumps(book))
            sheet.append(f'"Student {number}, Generated",{5000 + number},s{number:04},1,')
    (course.root / "sheet.csv").write_text("\n".join(sheet))
    for folder in ("submitted", "autograded"):
        shutil.rmtree(course.root / folder)
    (course.root / "gradebook.db").unlink()


def week(folder):
    course = make_class(folder, "gradient_descent", STUDENTS)
    as_canvas_download(course)
    heading(f"{STUDENTS} students, `gradient_descent`", "time", "peak memory")
    for command, keys in (
        ("roster sheet.csv", b""),
        ("due {} 2027-03-04", b""),
        ("collect {} download.zip", b""),
        ("grade {}", b""),
        ("grade {} --json", b""),
        ("mark {}", b"2" * 20 + b"q"),
        ("due {} 2027-03-05", b""),
        ("feedback {}", b""),
        ("report {}", b""),
        ("export {} --into sheet.csv --zero unmarked", b""),
        ("status", b""),
    ):
        words = command.format(course.assignment).split()
        seconds, memory = timed(course, "autograder", *words, keys=keys)
        row(f"`{command.replace(' {}', '')}`", f"{seconds:.1f} s", f"{memory:.0f} MB")


if __name__ == "__main__":
    prepare()
    parts = {"latency": latency, "growth": growth, "week": week}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
        print()
