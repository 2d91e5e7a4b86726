"""An answer to options in an earlier order is marked by the option that it chose, or gets no score."""

import dataclasses
import json

import pytest

from autograder.model.errors import Unreadable
from autograder.scoring.repair.submission import Repairer
from tests import notebooks as nb
from tests.unit.scoring.repair.damage import strip
from tests.unit.scoring.repair.homework import ASSIGNMENT, BLANK, MASTER

NOW, EARLIER = ("Up.", "The same.", "Down."), ("The same.", "Up.", "Down.")
STYLES = [
    "Which?\n\n- **a.** {}\n- **b.** {}\n- **c.** {}",
    "Which?\n\nA) {}\n\nB) {}\n\nC) {}",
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


def test_numbered_options():
    assert graded_as("pick = 1", "1. {}\n2. {}\n3. {}", solution="pick = 2") == "pick = 2"


def test_the_numbered_steps_of_an_exercise_are_no_options():
    assert graded_as("pick = 1", "1. {}\n2. {}\n3. {}", solution="pick = len(data)") == "pick = 1"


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
