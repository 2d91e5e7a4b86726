"""Plays the students' part in the demo. The generated class comes from the assignment's sample_class.py."""

import itertools
import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.internals.nbgrader_exchange import run_step
from autograder.model.assignment import Master
from autograder.model.cells import grade_id, is_answer
from autograder.scoring.checks.session import import_paths
from autograder.workflow.starting.init import copy_course

MARK = ".autograder-demo"
SECTIONS = ("Monday", "Wednesday", "Friday")
Answers = dict[str, str]  # by grade id; a cell that is not named gets the instructor's solution
Students = dict[str, Answers | None]  # None hands in nothing, and no answers hands in the blank release


def prepare(folder: Path) -> str:
    """A fresh course, in the place of an earlier demo but of nothing else. Returns the assignment to play."""
    if (folder / MARK).exists():
        for path in folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
    copy_course(folder)
    (folder / MARK).touch()
    return min(folder.glob("reference/*/sample_class.py")).parent.name


def write_roster(folder: Path, assignment: str) -> Students:
    """Generate the class, and write it to roster.csv."""
    sys.path[:0] = import_paths(folder, assignment)
    students: Students = runpy.run_path(str(folder / f"reference/{assignment}/sample_class.py"))["generate"]()
    rows = [
        f"{student},Generated,Student {number},{section}\n"
        for (number, student), section in zip(enumerate(students, 1), itertools.cycle(SECTIONS))
    ]
    (folder / "roster.csv").write_text("".join(["id,first_name,last_name,section\n", *rows]))
    return students


def hand_in(course: Course, assignment: str, students: Students) -> int:
    """Fetch, solve and submit through the exchange. Returns how many did."""
    solvers = {student: answers for student, answers in students.items() if answers is not None}
    masters = load_assignment(course, assignment).masters
    for student, answers in solvers.items():
        with tempfile.TemporaryDirectory() as home:
            own = {"assignment_dir": home, "cache": f"{home}/cache"}
            run_step(course.config, course.directory, "FetchAssignment", assignment, None, **own)
            if answers:
                for master in masters:
                    path = Path(home, assignment, f"{master.name}.ipynb")
                    path.write_text(json.dumps(filled_in(path, master, answers)))
            run_step(course.config, course.directory, "Submit", assignment, {"student_id": student}, **own)
    return len(solvers)


def filled_in(released: Path, master: Master, answers: Answers) -> object:
    """The released notebook with these answers, and the instructor's elsewhere."""
    notebook = json.loads(released.read_bytes())
    solutions = dict(zip(map(grade_id, master.cells), master.solved, strict=True))
    for cell in filter(is_answer, notebook["cells"]):
        lines = answers.get(grade_id(cell), solutions[grade_id(cell)]).splitlines()
        cell["source"] = "\n".join(line for line in lines if " SOLUTION" not in line)
    return notebook
