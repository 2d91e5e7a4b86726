"""A course in a scratch folder, driven through the real commands."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests import notebooks as nb

REPOSITORY = Path(__file__).parent.parent
PROGRAMS = Path(sys.executable).parent
SAMPLE_VARIANCE = "def variance(v):\n    return sum((x - mean(v)) ** 2 for x in v) / (len(v) - 1)"
# With this line, nbgrader's commands stay stock, so that tests and benchmarks can compare ours with them.
STOCK_LINE = 'c.ExchangeFactory.exchange = "nbgrader.exchange.default.Exchange"\n'
PLAIN_SETTINGS = 'c = get_config()\nc.CourseDirectory.course_id = "plain"\nc.Exchange.root = "exchange"\n' + STOCK_LINE


class Course:
    def __init__(self, root, assignment):
        self.root, self.assignment = Path(root), assignment
        self.root.mkdir(parents=True, exist_ok=True)

    @classmethod
    def ordinary(cls, root, cells, settings="", assignment="ps"):
        """An nbgrader course with none of our configuration."""
        course = cls(root, assignment)
        (course.root / "nbgrader_config.py").write_text(PLAIN_SETTINGS + settings)
        nb.write(course.source, nb.notebook(cells))
        return course

    @classmethod
    def shipped(cls, root, assignment="gradient_descent"):
        course = cls(root, assignment)
        for part in ("source", "reference", "release"):
            shutil.copytree(
                REPOSITORY / part, course.root / part, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copy(REPOSITORY / "nbgrader_config.py", course.root)
        return course

    def copy(self, root):
        shutil.copytree(self.root, root, dirs_exist_ok=True)
        return Course(root, self.assignment)

    @property
    def source(self):
        return self.root / "source" / self.assignment / f"{self.assignment}.ipynb"

    def folder(self, step, student):
        return self.root / step / student / self.assignment

    def configure(self, lines):
        with (self.root / "nbgrader_config.py").open("a") as file:
            file.write(f"\n{lines}\n")

    def environment(self):
        path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
        own = {"PATH": path, "JUPYTER_DATA_DIR": str(self.root / ".jupyter"), "COLUMNS": "200"}
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "FORCE_COLOR"))}
        return kept | own

    def execute(self, *command, expect=0, cwd=None, **options):
        """`expect` is the exit status, or None for any."""
        options = {"capture_output": True, "text": True, "timeout": 3000, "env": self.environment()} | options
        done = subprocess.run(list(map(str, command)), cwd=cwd or self.root, **options)
        assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert command[0] != "autograder" or "Traceback" not in (done.stderr or ""), done.stderr
        return done

    def run(self, *words, **options):
        """All that an `autograder` command prints."""
        done = self.execute("autograder", *words, **options)
        return done.stdout + done.stderr

    def grade(self, *options, expect=0):
        done = self.execute("autograder", "grade", self.assignment, "--json", *options, expect=expect)
        assert done.stdout, done.stderr
        return {each["student"]: each for each in json.loads(done.stdout)["submissions"]}

    def blank(self):
        return nb.read(self.root / "release" / self.assignment / self.source.name)

    def solved(self, **answers):
        """The release, with these answers and the instructor's elsewhere."""
        book, source = self.blank(), nb.read_source(self.source)
        for each in book["cells"]:
            if each["metadata"].get("nbgrader", {}).get("solution"):
                name = nb.name_of(each)
                each["source"] = answers.pop(name, nb.without_markers(nb.find(source, name)["source"]))
        assert not answers, f"no such answer cells: {list(answers)}"
        return book

    def submit(self, student, book, name=None, time=None):
        nb.write(self.folder("submitted", student) / (name or self.source.name), book)
        if time:
            (self.folder("submitted", student) / "timestamp.txt").write_text(f"{time} UTC")

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.root / "gradebook.db")) as database, database:
            return database.execute(statement, values).fetchall()

    def grades(self, columns="auto_score"):
        """From the gradebook itself: {(student, notebook, grade id): value}."""
        rows = self.sql(
            f"""select student_id, notebook.name, base_cell.name, {columns} from grade
            join base_cell on base_cell.id = cell_id join notebook on notebook.id = base_cell.notebook_id
            join submitted_notebook on submitted_notebook.id = grade.notebook_id
            join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id"""
        )
        return {row[:3]: row[3] if len(row) == 4 else row[3:] for row in rows}


def scores(submission):
    return {name: question["score"] for name, question in submission["questions"].items()}
