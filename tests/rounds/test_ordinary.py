"""Ordinary nbgrader assignments, as students really leave them."""

import contextlib
import copy
import json

import pytest

from tests import notebooks as nb
from tests.conftest import Engine
from tests.courses import Course
from tests.files import zipped
from tests.unit.scoring.repair.damage import insert

PRINTS_HI = """import contextlib, io
with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(io.StringIO()):
    greet()
assert said.getvalue() == "hi\\n"
"""
CELLS = [
    nb.text("Fill in every place that says YOUR CODE HERE."),
    nb.text("Write square"),
    nb.function("square", "x", "return x * x"),
    nb.asserts("t_square", "assert square(3) == 9"),
    nb.written("why", "Because."),
    nb.text("Add them up"),
    nb.answer("total", "values = [1, 2, 3]\n### BEGIN SOLUTION\ntotal = sum(values)\n### END SOLUTION"),
    nb.asserts("t_total", "assert total == 6"),
    nb.function("greet", "", "print('hi')"),
    nb.asserts("t_greet", PRINTS_HI),
]


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    course = Course.ordinary(tmp_path_factory.mktemp("ordinary"), CELLS, "c.Execute.timeout = 2")
    course.execute("nbgrader", "generate_assignment", "ps")
    with contextlib.closing(Engine(course)) as engine:
        yield course, engine


def automatic(engine, book, files=()):
    result = engine.graded(book, files).result
    return [question.score for question in result.questions if not question.by_hand]


@pytest.mark.parametrize(
    ("answers", "after", "added"),
    [
        ({}, "square", " print(square(3))"),
        ({}, "total", "    print(total)"),
        ({"total": None}, "total", "total = sum(values)"),
        ({"why": None, "total": "total = np.sum([1, 2, 3])"}, "why", "import numpy as np"),
        ({"greet": "def greet():\n    import numpy\n    numpy.mean([])\n    print('hi')"}, "why", ""),
        ({"total": "total = 0\nfor v in [1, 2, 3]:\n    total += v\nwhile True: pass"}, "why", ""),
        (
            {"square": "def square(x):\n    with ThreadPool(2) as pool:\n        return pool.map(abs, [x * x])[0]"},
            "square",
            "from multiprocessing.pool import ThreadPool",
        ),
    ],
)
def test_right_work_keeps_its_marks(ordinary, answers, after, added):
    """An answer of None is left as its stub."""
    course, engine = ordinary
    book = course.solved(**{name: text or nb.find(course.blank(), name)["source"] for name, text in answers.items()})
    insert(book, after, nb.cell(added))
    assert automatic(engine, book) == [1, 1, 1]


def test_a_text_cell_reused_for_code_is_run(ordinary):
    course, engine = ordinary
    book = course.solved(square="def square(x):\n    return math.pow(x, 2)")
    book["cells"][1] |= nb.cell("import math")
    assert automatic(engine, book) == [1, 1, 1]


def test_a_copy_played_with_at_the_end_is_not_the_answer(ordinary):
    course, engine = ordinary
    book = course.solved()
    book["cells"].append(copy.deepcopy(nb.find(book, "square")) | {"id": "copy", "source": "def square(x): return 0"})
    assert automatic(engine, book) == [1, 1, 1]


def test_the_students_own_files_are_there_and_do_no_harm(ordinary):
    course, engine = ordinary
    code = "import zipfile\ndef square(x): return x ** int(zipfile.ZipFile('table.zip').read('power'))"
    files = {"table.zip": zipped({"power": "2"}), "Untitled.ipynb": json.dumps(nb.notebook([])).encode()}
    assert automatic(engine, course.solved(square=code), files) == [1, 1, 1]


def test_notebooks_with_the_same_cell_names_are_told_apart(tmp_path):
    def cells(question, solution, test):
        return [CELLS[0], nb.text(question), nb.answer("q1", solution), nb.asserts("q1_test", test)]

    course = Course.ordinary(tmp_path, cells("Write to out", "open('out', 'w').close()", "open('out')"))
    nb.write(
        course.source.with_name("two.ipynb"), nb.notebook(cells("Six sevens", "result = 42", "assert result == 42"))
    )
    first, second = nb.read(course.source), nb.read(course.source.with_name("two.ipynb"))
    nb.find(first, "q1")["source"] = "result = open('out', 'w')"
    with contextlib.closing(Engine(course)) as engine:
        assert engine.scores(first, {"two.ipynb": json.dumps(second).encode()}) == [1, 1]


def test_an_endless_essay_is_not_held_whole(ordinary):
    course, engine = ordinary
    result = engine.graded(course.solved(why="so " * 100_000)).result
    assert 10_000 < len(result.questions[1].answer) < 21_000
