import contextlib
import json

import nbformat
import pytest

from autograder.model.assignment import notebook_bytes
from autograder.model.cells import is_code, is_test
from tests import notebooks as nb
from tests.unit.scoring.repair.damage import DAMAGE, insert, strip
from tests.unit.scoring.repair.homework import ANSWERS, MASTER, blank, rebuilt, solved


def run(cells):
    namespace = {}
    for cell in cells:
        if is_code(cell) and not is_test(cell):
            with contextlib.suppress(SyntaxError):  # a broken first try fails alone, as it did for the student
                exec(cell["source"], namespace)
    return namespace


@pytest.mark.parametrize("name", DAMAGE)
def test_work_is_recovered_and_the_repair_recorded(name):
    book = solved()
    DAMAGE[name](book, blank())
    result = rebuilt(book)
    namespace = run(result.cells)
    assert (namespace["mean"]([1, 3]), namespace["variance"]([1, 5]), namespace["shift"]) == (2, 4, "b")
    assert result.answers["why"] == ANSWERS["why"]
    assert [cell["source"] for cell in result.cells if is_test(cell)] == [
        cell["source"] for cell in MASTER.cells if is_test(cell)
    ]
    assert result.repairs
    nbformat.validate(json.loads(notebook_bytes(MASTER, result.cells)))


def test_cells_of_the_students_own_keep_their_place_and_are_no_repair():
    book = solved()
    insert(book, "mean", nb.cell("print(1)"), nb.text("My notes"))
    result = rebuilt(book)
    after = nb.place(book, "mean") + 1
    assert [cell["source"] for cell in result.cells[after : after + 2]] == ["print(1)", "My notes"]
    assert (result.answers, result.repairs) == (ANSWERS, [])


def test_a_stripped_blank_has_no_answers():
    book = blank()
    strip(book)
    assert rebuilt(book).answers == {}


def test_a_reordered_notebook_can_be_had_in_either_order():
    book = solved()
    book["cells"].reverse()
    result = rebuilt(book)
    assert result.is_reordered
    assert list(map(nb.name_of, result.cells)) == list(map(nb.name_of, MASTER.cells))
    assert list(map(nb.name_of, result.in_own_order().cells)) == list(map(nb.name_of, book["cells"]))


def test_what_happened_to_each_locked_cell_is_noted():
    book = solved()
    insert(book, "check_variance", nb.find(book, "check_variance"))
    nb.find(book, "check_shift")["source"] = "pass"
    assert rebuilt(book).repairs == [
        "check_variance: the repeated locked cell was restored.",
        "check_shift: the edited locked cell was restored.",
    ]
