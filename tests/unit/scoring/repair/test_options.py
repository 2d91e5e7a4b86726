"""An answer to options in an earlier order is marked by the option that it chose, or gets no score."""

import dataclasses
import json

import pytest

from autograder.model.errors import Unreadable
from autograder.scoring.repair.submission import Repairer
from tests import notebooks as nb
from tests.unit.scoring.repair.damage import strip
from tests.unit.scoring.repair.homework import ASSIGNMENT, BLANK, MASTER, repair

NOW, EARLIER = ("Up.", "The same.", "Down."), ("The same.", "Up.", "Down.")
NUMBERED = "1. {}\n2. {}\n3. {}"
STYLES = [
    "Which?\n\n- **a.** {}\n- **b.** {}\n- **c.** {}",
    "Which?\n\nA) {}\n\nB) {}\n\nC) {}",
    "## 3. Which?\n\na. {}\nb. {}\nc. {}",
    "Which? (a) {} (b) {} (c) {}",
    "| | |\n|-|-|\n| a | {} |\n| b | {} |\n| c | {} |",
]


def book(question, answer):
    return nb.notebook([nb.text(question), nb.answer("pick", answer), nb.asserts("test", "assert pick")])


def graded_as(answer, style=STYLES[0], theirs=EARLIER, solution='pick = "b"', is_stripped=False):
    cells = book(style.format(*NOW), BLANK)["cells"]
    released = [cell["source"] for cell in cells]
    master = dataclasses.replace(MASTER, cells=cells, released=released, solved=[released[0], solution, released[2]])
    submitted = book(style.format(*theirs), answer)
    if is_stripped:
        strip(submitted)
    repairer = Repairer(dataclasses.replace(ASSIGNMENT, masters=[master]))
    repaired = repairer.repair({"hw.ipynb": json.dumps(submitted).encode()})
    source = nb.find({"cells": repaired.notebooks["hw"].cells}, "pick")["source"]
    assert (source != answer) == any("another order" in repair for repair in repaired.repairs)
    return source


@pytest.mark.parametrize("is_stripped", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_a_single_label_follows_its_option(style, is_stripped):
    assert graded_as("pick = 'a'  # é", style, is_stripped=is_stripped) == "pick = 'b'  # é"
    assert graded_as("pick = 'B'", style, is_stripped=is_stripped) == "pick = 'A'"
    assert graded_as("pick = 'c'", style, is_stripped=is_stripped) == "pick = 'c'"


@pytest.mark.parametrize(
    ("answer", "style", "solution"),
    [("pick = 1", NUMBERED, "pick = 2"), ("pick = 'a'", STYLES[0], "pick = 'a'\nfile = open('log', pick)")],
)
def test_what_may_be_a_label_or_a_value_gets_no_score(answer, style, solution):
    with pytest.raises(Unreadable, match="options of pick stand in another order"):
        graded_as(answer, style, solution=solution)


def test_a_setting_is_not_rewritten_when_numbered_steps_have_moved():
    code = "ddof = 1\ndef spread(v): return var(v, ddof=ddof)"
    assert graded_as(code, NUMBERED, solution=code) == code


def test_a_list_may_be_reordered_in_a_written_answer():
    answer = NUMBERED.format(*EARLIER)
    result = repair([nb.written("rank", NUMBERED.format(*NOW))], [nb.written("rank", answer)])
    assert (result.answers, result.repairs) == ({"rank": answer}, [])


def test_the_numbered_steps_of_an_exercise_are_no_options():
    assert graded_as("pick = 1", NUMBERED, solution="pick = len(data)") == "pick = 1"


@pytest.mark.parametrize("theirs", [NOW, ("Upp.", "The same.", "Down. I think not.")])
def test_the_same_order_changes_nothing(theirs):
    assert graded_as("pick = 'a'", theirs=theirs) == "pick = 'a'"


@pytest.mark.parametrize(
    ("answer", "theirs"),
    [
        ("pick = 'a, c'", EARLIER),
        ("pick = ['a']", EARLIER),
        ("pick = 'a. The same.'", EARLIER),
        ("pick = 'a'", ("The same.", "It doubles.", "Down.")),
    ],
)
def test_any_other_choice_of_a_moved_option_gets_no_score(answer, theirs):
    with pytest.raises(Unreadable, match="options of pick stand in another order"):
        graded_as(answer, theirs=theirs)


def test_the_keys_of_a_table_to_fill_in_are_no_options():
    """Another edition asks about other rates."""
    stub = "steps = {{0.5: None, {}: None}}\nverdicts = {{0.5: '?', {}: '?', }}\n".format
    cells = book("Fill in the table.", stub(1, 1))["cells"]
    released = [cell["source"] for cell in cells]
    solved = [released[0], f"{released[1]}steps[1] = 7", released[2]]
    master = dataclasses.replace(MASTER, cells=cells, released=released, solved=solved)
    submitted = json.dumps(book("Fill in the table.", f"{stub(2, 2)}steps[2] = 7")).encode()
    assert Repairer(dataclasses.replace(ASSIGNMENT, masters=[master])).repair({"hw.ipynb": submitted}).repairs == []
