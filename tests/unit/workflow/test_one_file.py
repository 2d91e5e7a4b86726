"""Which notebooks get a set-up cell, and what the cells of a solutions notebook hold."""

import dataclasses
import json

import nbformat
import pytest
from traitlets.config import Config

from autograder.course.leaks import leaks
from autograder.course.solved_cells import solved_cells
from autograder.course.source import load_assignment
from autograder.formats.setup_cell import holds_setup
from autograder.internals.nbgrader_steps import delimiters_of
from autograder.model.cells import GUARD, SOLUTIONS_NOTICE
from autograder.model.limits import MB, Limits
from autograder.workflow.handing_out.one_file import Handout, one_file_notebooks
from tests import notebooks as nb
from tests.unit.scoring.repair.homework import ASSIGNMENT, MASTER, blank

NOTEBOOK = {"hw.ipynb": json.dumps(blank()).encode()}


def made(files, **changes):
    return one_file_notebooks(Handout(dataclasses.replace(ASSIGNMENT, **changes), NOTEBOOK | files))


def test_a_notebook_that_needs_no_files_gets_no_copy():
    assert made({}) == ({}, [])


def test_each_notebook_gets_the_cell_above_its_first_code_and_stays_valid():
    old = blank() | {"nbformat_minor": 2}
    old["cells"] = [{key: each for key, each in cell.items() if key != "id"} for cell in old["cells"]]
    masters = [MASTER, dataclasses.replace(MASTER, name="old")]
    notebooks, notes = made({"old.ipynb": json.dumps(old).encode(), "a.csv": b"1"}, masters=masters)
    assert (list(notebooks), notes) == (["hw.ipynb", "old.ipynb"], [])
    for content, plain in zip(notebooks.values(), (blank(), old), strict=True):
        nbformat.validate(book := json.loads(content))
        assert holds_setup(book["cells"].pop(2)["source"]) and book == plain


def test_what_cannot_be_one_file_is_explained():
    in_r = dataclasses.replace(MASTER, metadata={"kernelspec": {"language": "R"}})
    cases = {
        "take 11.0 MB, and the limit is 10 MB. The largest is b": made({"a": b"1", "b": bytes(11 * MB)}),
        "raise c.Autograder.submission_mb": made({"b": bytes(2 * MB)}, limits=Limits(submission_mb=2)),
        "written in Python": made({"a": b"1"}, masters=[in_r]),
    }
    for reason, (notebooks, [note]) in cases.items():
        assert not notebooks and reason in note
    assert "hand in their changes to a.py" in made({"a.py": b"1"}, editable=frozenset({"a.py"}))[1][0]


def test_packed_files_and_solutions_in_source_are_not_released():
    packed = made({"hold_out.csv": b"1"})[0]["hw.ipynb"]
    for name in ("hw.ipynb", "old/hw.ipynb.txt"):
        [leak] = leaks(ASSIGNMENT, NOTEBOOK | {name: packed})
        assert f"source/hw/{name} holds the set-up cell" in leak
    [leak] = leaks(ASSIGNMENT, NOTEBOOK | {"last_year.html": SOLUTIONS_NOTICE.encode()})
    assert "was made by `autograder solutions`" in leak


HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
SCHEME = "=== BEGIN MARK SCHEME ===\nOne point for each.\n=== END MARK SCHEME ==="
SOLVED = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
CLEANED = [
    (nb.function("f", "x", "return x"), "def f(x):\n    return x"),
    (nb.answer("a", 'a = {\n  1: "?",\n}\nb = 2\n' + SOLVED.format("a = {1: b}")), "b = 2\na = {1: b}"),
    (nb.answer("a", "total = 0\n" + SOLVED.format("total = total + 1")), "total = 0\ntotal = total + 1"),
    (nb.answer("a", "a = 0; b = 1\n" + SOLVED.format("a = b")), "a = 0; b = 1\na = b"),
    (nb.answer("a", "%time x = 1\na = None\n" + SOLVED.format("a = x")), "%time x = 1\na = x"),
    (nb.asserts("t", "assert f(1)\n" + HIDDEN.format(GUARD)), "assert f(1)"),
    (nb.asserts("t", HIDDEN.format("assert f(7)")), None),
    (nb.cell("y = 1\n" + HIDDEN.format("assert y"), grade_id="m", grade=True, solution=True, points=1), "y = 1"),
    (nb.written("w", f"Because.\n{SCHEME}"), "Because."),
    (nb.task("k", f"Draw it.\n{SCHEME}"), "Draw it."),
]


@pytest.mark.parametrize(("cell", "text"), CLEANED)
def test_a_solved_cell_holds_nothing_for_staff(staff, cell, text):
    nb.write(staff.root / "source/hw/hw.ipynb", nb.notebook([cell]))
    [master] = load_assignment(staff.course, "hw").masters
    cells = solved_cells(master, delimiters_of(Config()))
    assert [(each["source"], each["metadata"]) for each in cells] == ([(text, {})] if text else [])


def test_a_course_may_have_its_own_markers(staff):
    staff.configure(
        "c.ClearSolutions.begin_solution_delimeter = '<<<'\nc.ClearSolutions.end_solution_delimeter = '>>>'"
    )
    nb.write(staff.root / "source/hw/hw.ipynb", nb.notebook([nb.answer("a", "# <<<\na = 1\n# >>>")]))
    [master] = load_assignment(staff.course, "hw").masters
    assert solved_cells(master, delimiters_of(staff.course.config))[0]["source"] == "a = 1"
