"""Plays the students' part in the demo. The generated class comes from the assignment's sample_class.py."""

import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.collect.exchange import exchange_step
from autograder.course.course import Course
from autograder.model.cells import grade_id, is_answer
from autograder.scoring.session import import_paths
from autograder.start.course import copy_course

MARK = ".autograder-demo"
Answers = dict[str, str]  # by grade id; a cell that is not named gets the instructor's solution
Students = dict[str, Answers | None]  # None hands in nothing, and no answers hands in the blank release


def prepare(folder: Path) -> str:
    """A fresh course, in the place of an earlier demo but of nothing else. Returns the assignment to play."""
    if (folder / MARK).exists():
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    copy_course(folder)
    (folder / MARK).touch()
    return min(folder.glob("reference/*/sample_class.py")).parent.name


def write_roster(assignment: str) -> Students:
    sys.path[:0] = import_paths(Path.cwd(), assignment)
    students: Students = runpy.run_path(f"reference/{assignment}/sample_class.py")["generate"]()
    rows = [f"{student},Generated,Student {number}\n" for number, student in enumerate(students, 1)]
    Path("roster.csv").write_text("".join(["id,first_name,last_name\n", *rows]))
    return students


def hand_in(assignment: str, students: Students) -> int:
    course = Course.open()
    for student, answers in students.items():
        if answers is None:
            continue
        with tempfile.TemporaryDirectory() as home:
            own = {"assignment_dir": home, "cache": f"{home}/cache"}
            exchange_step(course, "FetchAssignment", assignment, **own).start()
            for source in course.notebooks(assignment) if answers else ():
                path = Path(home, assignment, source.name)
                path.write_text(json.dumps(filled_in(path, source, answers)))
            submit = exchange_step(course, "Submit", assignment, **own)
            submit.coursedir.student_id = student
            submit.start()
    return sum(answers is not None for answers in students.values())


def filled_in(released: Path, source: Path, answers: Answers) -> object:
    """The released notebook with these answers, and the instructor's elsewhere."""
    notebook = json.loads(released.read_bytes())
    solutions = {grade_id(cell): "".join(cell["source"]) for cell in json.loads(source.read_bytes())["cells"]}
    for cell in filter(is_answer, notebook["cells"]):
        lines = answers.get(grade_id(cell), solutions[grade_id(cell)]).splitlines()
        cell["source"] = "\n".join(line for line in lines if " SOLUTION" not in line)
    return notebook
