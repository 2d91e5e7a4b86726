"""Any nbgrader course: stock's scores cell for cell, and stock's commands through our engine."""

import contextlib
import shutil
import sys
from pathlib import Path

import nbgrader
import pytest

from tests import notebooks as nb
from tests.conftest import Engine
from tests.courses import STOCK_LINE, Course, scores

EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"


def both_ways(course, tmp_path):
    """The gradebooks of `autograder grade` and of stock `nbgrader autograde`."""
    stock = course.copy(tmp_path / "stock")
    stock.configure(STOCK_LINE)
    stock.execute("nbgrader", "autograde", course.assignment)
    course.grade(expect=None)
    return course, stock


@pytest.mark.long
@pytest.mark.parametrize("flags", [[], ["--autotest"]], ids=["plain", "autotest"])
def test_nbgraders_own_example_course(tmp_path, flags):
    Course(tmp_path, "").execute("nbgrader", "quickstart", "example", *flags)
    course = Course(tmp_path / "example", "ps1")
    course.execute("nbgrader", "generate_assignment", "ps1")
    shutil.copytree(EXAMPLE / "submitted", course.root / "submitted")
    if flags:  # the shipped submissions answer the plain version
        shutil.rmtree(course.root / "submitted")
        for student, step in (("solved", "source"), ("blank", "release")):
            shutil.copytree(course.root / step / "ps1", course.folder("submitted", student))
    ours, stock = both_ways(course, tmp_path)
    columns = "auto_score, needs_manual_grade"
    assert ours.grades(columns) == stock.grades(columns)
    assert len(set(ours.grades().values())) > 2


# One tiny notebook for each behaviour: the student's code, and a test worth 2 points.
SAME_AS_STOCK = {
    "passes": ("v = 1", "assert v == 1"),
    "fails": ("v = 2", "assert v == 1"),
    "hidden_test": ("v = 1", "assert v\n### BEGIN HIDDEN TESTS\nassert v == 2\n### END HIDDEN TESTS"),
    "partial_credit": ("v = 1.5", "v"),
    "other_result": ("v = 'text'", "v"),
    "printing": ("v = 1", "print(0); display(0)"),
    "stderr": ("import sys", "print('x', file=sys.stderr)"),
    "logging": ("import logging", "logging.warning('x')"),
    "cleared_stderr": (
        "import sys; from IPython.display import clear_output",
        "print('x', file=sys.stderr); clear_output()",
    ),
    "error_in_the_answer": ("v = 1\n1 / 0", "assert v"),
    "data_file": ("v = open('data/numbers.txt').read()", "assert v == '42'"),
    "magics_and_await": ("import asyncio\n%time v = 1", "await asyncio.sleep(0)\nassert v"),
    "threads": ("from concurrent.futures import ThreadPoolExecutor as T", "assert T().submit(abs, -1).result()"),
    "figure": (
        "import matplotlib.pyplot as plt\naxes = plt.subplots()[1]; axes.plot([1]);",
        "assert axes.lines and not plt.get_fignums()",
    ),
    "source_of_a_function": ("import inspect\ndef f(): return 7", "assert '7' in inspect.getsource(f)"),
    "environment": ("import os", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
    "timeout": ("def f():\n    while True: pass", "f()"),
    "expected_warning": (
        "import warnings",
        "with warnings.catch_warnings(record=True) as seen:\n    warnings.warn('x')\nassert seen",
    ),
}
# Where stock is wrong: its score, and ours. docs/nbgrader.md has the same table.
BETTER_THAN_STOCK = {
    "warning": ("import warnings", "warnings.warn('x')", 0, 2),
    "numpy_zero": ("import numpy as np", "np.float64(0.0)", 2, 0),
    "nan": ("v = float('nan')", "v", 2, 0),
    "below_zero": ("v = -1e-17", "v", 2, 0),
    "skipped": ("v = 0", "assert v", 2, 0),
    "deleted": ("v = 1", "assert v", None, 2),
}


@pytest.mark.long
def test_one_tiny_notebook_for_each_behaviour(tmp_path):
    settings = "c.Execute.timeout = 3\nc.Autograde.exclude_overwriting = {'ps': ['mine.py']}"
    manual = [nb.written("essay", "Model."), nb.written("blank", "Model."), nb.task("task", "Be tidy.")]
    editable = [nb.given("load", "import mine"), nb.asserts("own_module", "assert mine.v")]
    course = Course.ordinary(tmp_path / "course", manual + editable, settings)
    source, submitted = course.source.parent, course.folder("submitted", "ada")
    nb.write(source / "data/numbers.txt", b"42")
    nb.write(source / "mine.py", b"v = 0")
    cases = SAME_AS_STOCK | BETTER_THAN_STOCK | {"not_handed_in": ("v = 1", "assert v")}
    for name, (_, test, *_) in cases.items():
        nb.write(source / f"{name}.ipynb", nb.notebook([nb.answer("code", "pass"), nb.asserts("test", test, 2)]))
    course.execute("nbgrader", "generate_assignment", "ps")
    shutil.copytree(course.root / "release/ps", submitted)
    for name, (code, *_) in cases.items():
        book = nb.read(submitted / f"{name}.ipynb")
        book["cells"][0]["source"] = code
        book["cells"][1]["metadata"]["tags"] = ["skip-execution"] * (name == "skipped")
        nb.write(submitted / f"{name}.ipynb", book | {"cells": book["cells"][: 1 if name == "deleted" else 2]})
    course.submit("ada", course.solved(blank="YOUR ANSWER HERE", essay="Mine."))
    nb.write(submitted / "data/numbers.txt", b"tampered")
    nb.write(submitted / "mine.py", b"v = 1")
    (submitted / "not_handed_in.ipynb").unlink()

    ours, stock = (each.grades() for each in both_ways(course, tmp_path))
    differences = {key[1]: (stock[key], ours[key]) for key in stock if stock[key] != ours[key]}
    assert differences == {name: case[2:] for name, case in BETTER_THAN_STOCK.items()}
    assert (ours["ada", "partial_credit", "test"], ours["ada", "ps", "own_module"], ours["ada", "ps", "task"]) == (
        1.5,
        1,
        None,
    )


def test_a_score_just_over_the_points_is_the_points(tmp_path):
    course = Course.ordinary(tmp_path, [nb.answer("code", "v = 2.0000000000000004"), nb.asserts("test", "v", 2)])
    with contextlib.closing(Engine(course)) as engine:
        assert engine.scores(nb.read(course.source)) == [2]


def test_a_numpy_number_that_the_solution_also_shows_is_no_score(tmp_path):
    cells = [nb.answer("code", "import numpy as np; v = np.float64(0.25)"), nb.asserts("test", "assert v < 1\nv", 2)]
    course = Course.ordinary(tmp_path, cells)
    with contextlib.closing(Engine(course)) as engine:
        assert engine.scores(nb.read(course.source)) == [2]


def test_what_works_in_the_students_own_arrangement_keeps_its_marks(tmp_path):
    first, second = (
        [nb.answer("a", "a = 1"), nb.asserts("ta", "assert a")],
        [nb.answer("b", "b = 1"), nb.asserts("tb", "assert b")],
    )
    course = Course.ordinary(tmp_path, [nb.text("# Sums"), nb.cell("size = None  # set me"), *first, *second])
    book = nb.read(course.source)
    title, _, a, test_a, b, test_b = book["cells"]
    book["cells"] = [title, nb.cell("unit = 1\nsize = 3 * unit"), b, test_b, a | {"source": "a = b * size"}, test_a]
    with contextlib.closing(Engine(course)) as engine:
        assert engine.scores(book) == [1, 1]


@pytest.mark.long
def test_marks_given_under_stock_nbgrader_are_kept(tmp_path):
    course = Course.ordinary(tmp_path, [nb.written("essay", "Model."), nb.written("other", "Model.")])
    course.execute("nbgrader", "generate_assignment", "ps")
    course.submit("ada", course.solved())
    course.execute("nbgrader", "autograde", "ps")
    course.sql("update grade set manual_score = 2, needs_manual_grade = 0")
    course.submit("ada", course.solved(other="Changed."))
    assert scores(course.grade(expect=1)["ada"]) == {"essay": 2, "other": None}


@pytest.mark.long
def test_another_kernel_is_started_confined(tmp_path):
    tests = [
        nb.asserts("flag", "import sys; assert sys.flags.no_user_site"),
        nb.asserts("free", f"open('{tmp_path}/nbgrader_config.py')"),
    ]
    course = Course.ordinary(tmp_path, [])
    kernel = {"name": "other", "display_name": "Other", "language": "python"}
    nb.write(course.source, nb.notebook(tests[:1], kernel))
    course.submit("ada", nb.notebook([*tests[:1], nb.cell(tests[1]["source"])]))
    assert "'other', which is not installed" in course.run("grade", "ps", expect=2)
    command = ["env", sys.executable, "-s", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    nb.write(tmp_path / ".jupyter/kernels/other/kernel.json", kernel | {"argv": command})
    assert course.grade()["ada"]["score"] == 1
    assert nb.read(course.folder("autograded", "ada") / "ps.ipynb")["cells"][-1]["outputs"][-1]["ename"] in (
        "PermissionError",
        "FileNotFoundError",
    )


def test_nbgrader_autograde_goes_through_our_engine(course, tmp_path):
    course.submit("ada", course.solved(mean="def mean(v):\n    return sum(v)"), time="2027-01-01 09:00:00")
    course.submit(
        "bob", course.solved(shift=f"open('{course.root}/gradebook.db')\nshift = 'b'"), name="final (2).ipynb"
    )
    course.submit("cy", b"{")
    direct = course.copy(tmp_path / "direct")
    direct.grade(expect=1)
    said = course.execute("nbgrader", "autograde", "hw", expect=1).stderr
    assert "cy: unreadable: hw.ipynb is truncated" in said
    assert "these scores are held" in said
    assert "Traceback" not in said
    assert course.grades() == direct.grades()
    assert [course.grades()[student, "hw", "check_shift"] for student in ("ada", "bob", "cy")] == [2, None, None]
    course.run("override", "hw", "7", "--student", "ada", "--reason", "agreed")
    course.execute("nbgrader", "export")
    rows = [line.split(",") for line in (course.root / "grades.csv").read_text().splitlines()[1:]]
    assert {row[3]: row[-2] for row in rows} == {"ada": "7.0", "bob": "", "cy": ""}
    assert [student for student, each in course.grade(expect=1).items() if each["ran"]] == ["bob"]


def test_without_our_engine_hidden_checks_earn_nothing(course):
    course.submit("ada", course.solved())
    (course.root / "nbgrader_config.py").write_text(STOCK_LINE)
    course.execute("nbgrader", "autograde", "hw")
    assert set(course.grades().values()) == {0, None}


@pytest.mark.long
def test_students_use_stock_commands(course, tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'descent'\nc.Exchange.root = '{course.root}/exchange'"
    )

    def student(*words):
        return course.execute("nbgrader", *words, cwd=home).stdout

    student("fetch_assignment", "hw")
    assert "VALIDATION FAILED" in student("validate", "hw/hw.ipynb")
    student("submit", "hw")
    course.run("collect", "hw")
    nb.write(home / "hw/hw.ipynb", course.solved())
    assert "Success!" in student("validate", "hw/hw.ipynb")
    student("submit", "hw")
    assert "Next: autograder collect hw" in course.run("status")
    max(course.root.glob("exchange/descent/inbound/*")).joinpath("link").symlink_to(
        course.root / "reference/hw/solution.py"
    )
    (course.root / "exchange/descent/inbound/eve+hw+whenever").mkdir()
    assert "eve+hw+whenever: not collected" in course.run("collect", "hw", expect=1)
    assert not list(course.root.glob("submitted/*/hw/link"))
    assert len(list(course.root.glob("submitted/*/.hw.attempts/*/hw.ipynb"))) == 2
    assert [each["score"] for each in course.grade().values()] == [10]
    course.run("feedback", "hw")
    student("fetch_feedback", "hw")
    [page] = home.glob("hw/feedback/*/hw.html")
    assert "mean gives the mean" in page.read_text()
