import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.scoring.repair.likeness import IS_A_COPY, likeness
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.reading import read_cells
from autograder.scoring.repair.slots import slots_of
from tests import notebooks as nb
from tests.unit.scoring.repair.damage import insert, strip
from tests.unit.scoring.repair.homework import ANSWERS, MASTER, STUBS, rebuilt, solved

IN_ORDER = {i: i for i in range(len(MASTER.cells))}


def match(book):
    return Matching(slots_of(MASTER), read_cells("hw.ipynb", json.dumps(book).encode()))


def test_a_slot_asks_for_the_names_of_its_stub_or_else_for_those_that_are_tested():
    names = {slot.label: slot.names for slot in slots_of(MASTER) if slot.names}
    assert names == {"mean": {"mean"}, "variance": {"variance"}, "shift": {"shift"}}


@pytest.mark.parametrize("is_stripped", [False, True])
def test_each_cell_finds_its_slot(is_stripped):
    book = solved()
    if is_stripped:
        strip(book)
    assert match(book).owner == IN_ORDER


def test_a_cell_of_the_students_own_has_no_slot():
    book = solved()
    book["cells"].append(nb.cell("print(mean([1]))"))
    assert match(book).owner == IN_ORDER


def test_an_answer_under_its_stub_is_adopted():
    book = solved(mean=STUBS["mean"])
    insert(book, "mean", nb.cell(ANSWERS["mean"]))
    matching, slot = match(book), nb.place(book, "mean")
    assert (matching.owner[slot + 1], matching.adopted) == (slot, {slot})


def test_an_answer_far_above_its_stub_stays_where_it_is():
    book = solved(variance=STUBS["variance"])
    slot = nb.place(book, "variance")
    book["cells"].insert(0, nb.cell(ANSWERS["variance"]))
    matching = match(book)
    assert 0 not in matching.owner
    assert matching.elsewhere == {slot: ANSWERS["variance"]}


def test_a_notebook_written_from_scratch_is_a_copy():
    book = nb.notebook([nb.cell(ANSWERS["mean"]), nb.cell(ANSWERS["variance"])])
    assert IS_A_COPY <= likeness(match(book)) < likeness(match(solved())) == 1


def test_another_assignment_with_the_same_grade_ids_is_no_copy():
    book = nb.notebook([nb.answer("mean", "def median(v): pass"), nb.asserts("check_mean", "median([0, 9, 7])")])
    assert likeness(match(book)) < IS_A_COPY


@settings(max_examples=50)
@given(st.randoms(use_true_random=False), st.booleans())
def test_no_order_of_cells_loses_a_function(chance, is_stripped):
    book = solved()
    chance.shuffle(book["cells"])
    if is_stripped:
        strip(book)
    assert {name: ANSWERS[name] for name in ("mean", "variance", "shift")}.items() <= rebuilt(book).answers.items()
