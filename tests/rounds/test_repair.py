"""Mangled notebooks earn their marks in a real kernel. The repairs themselves are tested in tests/unit."""

import json

import nbformat
import pytest

from tests import notebooks as nb
from tests.files import zipped
from tests.unit.scoring.repair.damage import DAMAGE, insert, strip

FULL = [3, 5, 2, None]


@pytest.mark.parametrize("name", DAMAGE)
def test_work_is_recovered_and_the_repair_recorded(template, engine, name):
    DAMAGE[name](book := template.solved(), template.blank())
    graded = engine.graded(book)
    assert [question.score for question in graded.result.questions] == FULL
    assert graded.result.questions[-1].answer == "So that signs cannot cancel."
    assert graded.result.repairs
    nbformat.validate(nbformat.reads(graded.files["hw.ipynb"].decode(), 4))


def test_what_does_not_matter_is_no_repair(template, engine):
    book = template.solved()
    book["metadata"] = {"kernelspec": {"name": "conda-env-ml-py"}}
    for number, cell in enumerate(book["cells"]):
        cell.update(id="same") if number % 2 else cell.pop("id")
    insert(book, "mean", nb.cell("print(mean([1, 2]))"), nb.text("My notes"))
    result = engine.graded(book).result
    assert ([question.score for question in result.questions], result.repairs) == (FULL, ())


def test_a_helper_further_down_is_found(template, engine):
    book = template.solved(mean="def mean(values):\n    return total(values) / len(values)")
    book["cells"].append(nb.cell("total = sum"))
    assert engine.scores(book) == FULL


def test_stripped_blank_is_a_zero_and_not_an_answer(template, engine):
    strip(book := template.blank())
    assert engine.scores(book) == [0, 0, 0, 0]


def test_a_notebook_in_a_zip_is_graded(template, engine):
    files = {"work.zip": zipped({"week 1/My HW.ipynb": json.dumps(template.solved())})}
    assert engine.scores(files=files) == FULL


def test_the_unreadable_gets_a_cause_and_no_score(engine):
    result = engine.graded(files={"hw.ipynb": b"%PDF-1.7 ..."}).result
    assert (result.status, result.score) == ("unreadable", None)
    assert "a PDF" in result.reason


@pytest.mark.parametrize(
    ("other", "cause"), [("final.ipynb", "final.ipynb earns more than hw.ipynb"), ("cut.ipynb", "cut.ipynb is trunc")]
)
def test_points_that_another_copy_may_earn_are_not_lost(template, engine, other, cause):
    solved = json.dumps(template.solved()).encode()
    files = {other: solved[:-200] if other == "cut.ipynb" else solved}
    result = engine.graded(template.solved(shift="shift = 'a'"), files).result
    assert result.score is None and cause in result.cause
    assert engine.scores(template.solved(), files) == FULL


def test_a_worse_copy_changes_nothing(template, engine):
    old = json.dumps(template.solved(mean="mean = len", shift="shift = 'c'")).encode()
    assert engine.scores(template.solved(shift="shift = 'a'"), {"old.ipynb": old}) == [3, 5, 0, None]


def test_no_points_beside_an_archive_are_no_zero(template, engine):
    junk = template.solved(mean="x = 1", variance="y = 1", shift="z = 1")
    assert "may be in work.7z" in engine.graded(junk, {"work.7z": b"7z"}).result.cause


def test_an_answer_to_options_in_an_earlier_order_is_marked_by_its_own_key(template, engine):
    book = template.solved(shift='shift = "a"')
    question = book["cells"][nb.place(book, "shift") - 1]
    question["source"] = question["source"].replace("**a", "**x").replace("**b", "**a").replace("**x", "**b")
    assert engine.scores(book) == FULL
