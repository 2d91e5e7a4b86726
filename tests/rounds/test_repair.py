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
