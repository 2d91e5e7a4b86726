"""A question is blank only if nothing that the student wrote may answer it."""

import pytest

from autograder.scoring.repair.strays import is_surely_blank
from tests import notebooks as nb
from tests.unit.scoring.repair.damage import insert
from tests.unit.scoring.repair.homework import STUBS, rebuilt, repair, solved

TITLE, FIRST, SECOND = nb.text("# Essay"), nb.text("Why does the cost fall?"), nb.text("Why scale the features?")
STUB = nb.written("b", "YOUR ANSWER HERE")
RELEASED = [TITLE, FIRST, nb.written("a", "YOUR ANSWER HERE"), SECOND, STUB]
A = nb.written("a", "Downhill.")


@pytest.mark.parametrize(
    "theirs",
    [
        [A, SECOND, nb.written("a", "Valley.")],
        [A, SECOND, STUB, nb.written("a", "Valley.")],
        [nb.written("a", f"Downhill.\n\n{SECOND['source']}\n\nValley.")],
        [A, STUB, SECOND, nb.text("Valley.")],
        [A, nb.text("Valley."), SECOND, STUB],
    ],
)
def test_a_marker_sees_text_that_may_answer_a_blank_question(theirs):
    result = repair(RELEASED, [TITLE, FIRST, *theirs])
    assert "Valley." in result.answers["b"] and result.repairs
    assert nb.find({"cells": result.cells}, "b")["source"] == result.answers["b"]
    assert "b" not in result.work


def test_a_blank_beside_other_answers_stays_blank():
    result = repair(RELEASED, [TITLE, FIRST, A, SECOND, STUB])
    assert (result.answers, result.repairs) == ({"a": "Downhill."}, [])


def test_code_is_surely_blank_only_if_its_stub_stands_and_no_other_code_may_answer():
    book = solved(mean=STUBS["mean"])
    assert is_surely_blank(rebuilt(book), "mean")
    assert not is_surely_blank(rebuilt(book), "variance")
    assert not is_surely_blank(rebuilt(solved(mean="")), "mean")
    insert(book, "mean", nb.cell("from mine import mean"))
    assert not is_surely_blank(rebuilt(book), "mean")


def test_a_name_a_test_that_is_commented_out_and_the_work_on_a_task_answer_no_other_question():
    stub = nb.cell("raise NotImplementedError()", grade_id="use", grade=True, solution=True, points=2)
    task = nb.task("sums", "State the sum.")
    f = nb.answer("f", "def f(x): return x")
    released = [nb.cell('NAME = ""'), f, nb.asserts("test", "assert f(1) == 1"), stub, task]
    theirs = [nb.cell('NAME = "A"'), f, nb.asserts("test", "# assert f(1) == 1"), stub, task, nb.text("It is 2.")]
    assert "use" not in repair(released, theirs).answers
