"""What a student put around a written answer reaches its marker: added cells, and every pasted picture."""

import pytest

from autograder.model.cells import MAY_BE_FOR_NEXT, cells_added_below
from autograder.pages.cells import CellRenderer
from autograder.scoring.repair.as_written import as_written
from tests import notebooks as nb
from tests.unit.pages.reading import encoded, pictures_in
from tests.unit.scoring.repair.homework import repair

TITLE, ASK, NEXT = nb.text("# Essay"), nb.text("Why does the cost fall?"), nb.text("## Now write the function")
STUB, BELOW = nb.written("why", "YOUR ANSWER HERE"), nb.written("why", "See below.")
F = nb.answer("f", "def f(x):\n    return helper(x)")
RELEASED = [TITLE, ASK, STUB, NEXT, nb.answer("f", "def f(x):\n    raise NotImplementedError()")]
SUM, HELPER = nb.cell("print(1 + 2)"), nb.cell("def helper(x):\n    return x")


def pasted(cell, colour):
    source = f"{cell['source']}\n![](attachment:image.png)"
    return cell | {"source": source, "attachments": {"image.png": {"image/png": encoded(colour)}}}


@pytest.mark.parametrize(
    "theirs",
    [
        [ASK, pasted(BELOW, "red"), pasted(nb.text("Page 2"), "blue"), NEXT, F],
        [ASK, pasted(BELOW, "red"), pasted(BELOW, "blue"), NEXT, F],
        [ASK, STUB, NEXT, F, pasted(nb.text("Page 1"), "red"), pasted(nb.text("Page 2"), "blue")],
        [pasted(ASK, "red"), pasted(nb.text("Page 2"), "blue"), STUB, NEXT, F],
    ],
)
def test_two_pictures_with_one_name_are_both_shown(theirs):
    cell = nb.find({"cells": repair(RELEASED, [TITLE, *theirs]).cells}, "why")
    html = CellRenderer().cell(cell)
    assert pictures_in(html) == ["red", "blue"] and "shown above" not in html


def test_a_copy_of_an_answer_with_its_picture_is_still_a_repeat():
    cell = pasted(BELOW, "red")
    assert repair(RELEASED, [TITLE, ASK, cell, cell, NEXT, F]).answers["why"] == cell["source"]


@pytest.mark.parametrize(
    ("theirs", "added"),
    [
        ([SUM, nb.text("# So"), NEXT, F], ["print(1 + 2)", "# So"]),
        ([NEXT, SUM, F], []),
        ([SUM, HELPER, NEXT, F], ["print(1 + 2)", f"? {HELPER['source']}"]),
        ([HELPER, nb.cell("helper(3)"), NEXT, F], [HELPER["source"], "helper(3)"]),
        ([SUM, nb.text("# Part two"), nb.cell("print(4)"), F], ["print(1 + 2)", "? # Part two", "? print(4)"]),
        ([nb.cell(F["source"]), NEXT, RELEASED[-1]], []),
    ],
)
def test_cells_below_an_answer_belong_to_it_and_those_that_may_be_for_the_next_exercise_say_so(theirs, added):
    empty = [nb.cell("")] * 2  # so that no added cell gets the id of one of the assignment's
    rebuilt = repair(RELEASED, [TITLE, *empty, ASK, BELOW, *theirs])
    assert rebuilt.answers["why"] == "See below."
    for work in (rebuilt, as_written(rebuilt)):
        cells = cells_added_below("why", work.cells)
        assert ["? " * cell["metadata"][MAY_BE_FOR_NEXT] + cell["source"] for cell in cells] == added
