"""A tiny course, worked through the workflows in this process. Everyone in it is made up.

The gradebook, the folders and the engine are real. The engine's answer for each distinct notebook is remembered, so
that hundreds of rounds take seconds.
"""

import atexit
import contextlib
import csv
import dataclasses
import functools
import io
import itertools
import json
import pickle
from concurrent.futures import Future
from datetime import datetime

from nbgrader.api import Gradebook

from autograder.course.course import Course
from autograder.model.assignment import Surroundings
from autograder.record.record import Record
from autograder.scoring.worker import Worker
from autograder.workflow.collecting import collect
from autograder.workflow.grading import grade
from autograder.workflow.marking.answers import Selection
from autograder.workflow.marking.board import Board
from autograder.workflow.marking.copies import pass_marks_on
from autograder.workflow.marking.marks import Mark, give
from autograder.workflow.results import export
from autograder.workflow.term import deadlines, roster
from tests import notebooks as nb
from tests.courses import PLAIN_SETTINGS
from tests.files import zipped

RIGHT, ALSO_RIGHT, WRONG = "return 2 * v", "return v + v", "return v"
CELLS = [
    nb.text("# Doubling"),
    nb.function("double", "v", RIGHT),
    nb.asserts("test_double", "assert double(2) == 4", 8),
    nb.written("why", "Because.", 2),
]
LATE_POLICY = "c.LatePolicy.percent_per_day = 10\n"
ANN_AND_BOB = "id,name\nann,Ann Lee\nbob,Bob Ray\n"


def work(code=RIGHT, why="", note=""):
    """A notebook that earns 8 of 10 if its code is right, and has 2 more to mark if `why` is answered."""
    cells = [CELLS[0], nb.answer("double", f"def double(v):\n    {code}"), CELLS[2], nb.written("why", why, 2)]
    return json.dumps(nb.notebook(cells) | {"note": note}).encode()


def at(day, hour=12):
    """A moment in the past."""
    return datetime(2025, 12, day, hour)


def blackboard(student, time, file="hw.ipynb"):
    return f"HW_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}"


@functools.cache
def _worker():
    worker = Worker()
    atexit.register(worker.close)
    return worker


@functools.cache
def _remembered(method, request):
    return method(_worker(), *pickle.loads(request))


class RememberingPool:
    def prepare(self, assignment, tasks):
        return 1

    def submit(self, method, assignment, *files):
        future = Future()
        own = [{name: data for name, data in each.items() if name != "timestamp.txt"} for each in files]
        future.set_result(
            _remembered(
                method, pickle.dumps((dataclasses.replace(assignment, secrets=(), surroundings=Surroundings()), *own))
            )
        )
        return future

    def close(self):
        pass


class Staff:
    def __init__(self, root, settings="", create=True):
        self.root, self._numbers = root, itertools.count()
        if create:
            nb.write(root / "source/hw/hw.ipynb", nb.notebook(CELLS))
            (root / "nbgrader_config.py").write_text(PLAIN_SETTINGS)
        self.configure(settings)

    def configure(self, lines):
        with (self.root / "nbgrader_config.py").open("a") as file:
            file.write(f"\n{lines}\n")
        self.course = Course.open(self.root)

    @property
    def record(self):
        """A new one each time, as each command has."""
        return Record(self.course, "tess")

    def file(self, content, suffix=".csv"):
        path = self.root / f"file-{next(self._numbers)}{suffix}"
        with path.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return path

    def roster(self, sheet=ANN_AND_BOB, **options):
        return roster.import_roster(self.record, self.file(sheet), **options)

    def collect(self, files, worksheet=None):
        worksheet = worksheet and self.file(worksheet)
        return collect.collect_download(self.record, "hw", self.file(zipped(files), ".zip"), worksheet)

    def collect_exchange(self):
        return collect.collect_exchange(self.record, "hw")

    def due(self, time, student=None):
        if student:
            return deadlines.extend(self.record, "hw", student, time)
        return deadlines.set_deadline(self.record, "hw", time)

    def grade(self, **options):
        return grade.grade(self.record, "hw", RememberingPool(), **options)

    def board(self):
        return Board(self.record, "hw")

    def pass_marks_on(self):
        return pass_marks_on(self.record, "hw", self.board().answers("hw/why"))

    def to_mark(self, again=False):
        board = self.board()
        return [answer for key in board.questions for answer in board.selected(Selection(key, again=again))]

    def give(self, answer, score=None, comment=None, items=(), user="tess", deducts=False):
        record, question = Record(self.course, user), answer.scored.question.key
        return give(record, "hw", question, answer.students, Mark(score, items, comment, deducts))

    def mark(self, score, comment=None, again=False):
        """Give every answer that waits this score, and return those answers."""
        answers = self.to_mark(again)
        for answer in answers:
            assert not self.give(answer, score, comment).conflicts
        return answers

    def standings(self):
        with self.record.assignment("hw") as opened:
            return {standing.person.id: standing for standing in opened.standings()}

    def finals(self):
        """Each student's final score, or else their status."""
        return {
            id: each.status if each.final_score is None else each.final_score for id, each in self.standings().items()
        }

    def graded(self):
        self.grade()
        return self.finals()

    def comments(self, student):
        return [judged.value for scored in self.standings()[student].scores for judged in scored.comments.values()]

    def sheet(self, into=None, **options):
        return export.make_sheet(self.record, "hw", into and self.file(into), **options)

    def exported(self, **options):
        rows = csv.DictReader(io.StringIO(self.sheet(**options).content.decode("utf-8-sig")))
        return {row["student_id"]: row["score"] for row in rows}

    def entries(self):
        with self.record.roster() as people:
            return people.ledger.entries(None)

    @contextlib.contextmanager
    def nbgrader(self):
        """nbgrader's own API, which is what Formgrader's pages call."""
        with Gradebook(self.course.database, "plain") as book:
            yield book
            book.db.commit()

    def formgrader(self, student, cell, score=None, extra=None, comment=None):
        with self.nbgrader() as book:
            if score is not None or extra is not None:
                row = book.find_grade(cell, "hw", "hw", student)
                row.manual_score = row.manual_score if score is None else score
                row.extra_credit = row.extra_credit if extra is None else extra
                row.needs_manual_grade = row.manual_score is None and row.auto_score is None
            if comment is not None:
                book.find_comment(cell, "hw", "hw", student).manual_comment = comment
