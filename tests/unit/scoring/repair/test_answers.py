"""Any change to an answer is an answer, wherever it was typed."""

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from autograder.model.cells import is_code
from tests import notebooks as nb
from tests.unit.scoring.repair.damage import insert, strip
from tests.unit.scoring.repair.homework import STUBS, blank, rebuilt, repair, solved

QUESTION, STUB, AFTER = nb.text("Why square?"), nb.written("why", "YOUR ANSWER HERE"), nb.text("## Next\n\nGo on.")
LOOP = "total = 0\nfor x in [1, 2]:\n    pass\ntotal += x"


def typed(cell, text):
    return cell | {"source": f"{cell['source']}\n{text}"}


@pytest.mark.parametrize(
    ("stub", "answer"),
    [
        (LOOP, LOOP.replace("total +=", "    total +=")),
        ("def f():\nreturn 1", "def f():\n    return 1"),
        ('gap = ""', 'gap = " "'),
        ('text = """a\nb"""', 'text = """a \n\nb"""'),
        ("x=1+2", "x = 1 + 2"),
        ("!echo ab", "!echo a b"),
    ],
)
def test_a_change_of_white_space_is_an_answer(stub, answer):
    result = repair([nb.answer("a", stub)], [nb.answer("a", answer)])
    assert (result.answers, result.cells[0]["source"], result.repairs) == ({"a": answer}, answer, [])


def test_a_copy_of_the_stub_with_other_indentation_is_run():
    mended = LOOP.replace("total +=", "    total +=")
    result = repair([nb.answer("a", LOOP)], [nb.answer("a", LOOP), nb.cell(mended)])
    assert result.answers == {"a": mended} and result.cells[-1]["source"] == mended


def test_blank_lines_and_trailing_spaces_are_no_answer():
    assert rebuilt(solved(**{name: f"\n{stub}  \n\n" for name, stub in STUBS.items()})).answers == {}


def test_an_emptied_cell_stays_empty_but_for_its_imports():
    result = repair([nb.answer("a", "import math\ndata.clear()")], [nb.answer("a", "")])
    assert (result.cells[0]["source"], result.answers) == ("import math", {})


@pytest.mark.parametrize(
    "theirs",
    [
        [QUESTION, STUB, typed(AFTER, "Signs.")],
        [QUESTION, STUB, AFTER | {"source": f"Signs.\n{AFTER['source']}"}],
        [typed(QUESTION, "Signs."), STUB, AFTER],
        [typed(QUESTION, "Signs."), AFTER],
        [QUESTION, typed(AFTER, "Signs.")],
        [QUESTION, STUB, nb.cell("print('Signs.')"), AFTER],
    ],
)
def test_prose_is_found_on_either_side_of_its_stub(theirs):
    top = [nb.given("setup", "import math"), nb.answer("other", "x = 1")]
    result = repair([*top, QUESTION, STUB, AFTER], [*top, *theirs])
    assert "Signs." in result.answers["why"] and result.repairs


def test_code_for_a_person_is_found_in_a_text_cell():
    stub = nb.cell("# YOUR CODE HERE", grade_id="plot", grade=True, solution=True, points=1)
    assert repair([QUESTION, stub], [QUESTION, stub, nb.text("plot(x)")]).answers == {"plot": "plot(x)"}


def test_what_is_typed_into_a_task_is_kept():
    task = nb.task("essay", "Write an essay.")
    result = repair([task], [typed(task, "Here it is.")])
    assert [cell["source"] for cell in result.cells] == ["Write an essay.", "Here it is."]


def test_a_trial_call_in_a_test_cell_is_not_kept():
    book = solved()
    nb.find(book, "check_mean")["source"] += "\ndata = [1]\ndata.append(mean(data))"
    assert not any("data" in cell["source"] for cell in rebuilt(book).cells)


def test_an_attempt_that_was_turned_into_text_is_shown_but_not_run():
    book = solved()
    insert(book, "mean", nb.find(book, "mean") | {"cell_type": "markdown", "source": "def mean(v): return 0"})
    result = rebuilt(book)
    assert "return 0" in result.answers["mean"]
    assert [is_code(cell) for cell in result.cells if "return 0" in cell["source"]] == [False]


@pytest.mark.parametrize("is_stripped", [False, True])
def test_a_blank_holds_no_work(is_stripped):
    book = blank()
    if is_stripped:
        strip(book)
    assert rebuilt(book).work == {}


def test_tests_that_the_instructor_added_or_changed_since_the_release_are_no_repair():
    answer, old = nb.answer("a", "x = 1"), nb.asserts("t", "assert x")
    old["metadata"]["nbgrader"]["checksum"] = compute_checksum(nbformat.from_dict(old))
    heading = nb.cell("More tests", "markdown", grade_id="heading", locked=True)
    now = [answer, nb.asserts("t", "assert x == 1"), heading, nb.asserts("new", "assert x > 0")]
    assert repair(now, [answer, old]).repairs == []
    assert repair(now, [answer, typed(old, "pass")]).repairs == ["t: the edited locked cell was restored."]
