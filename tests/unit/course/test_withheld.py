"""However a choice is stated, its verdict waits. A verdict on code does not."""

import pytest

from autograder.course.withheld import withheld_questions
from autograder.model.assignment import Assignment, Master
from autograder.model.cells import GUARD
from autograder.model.limits import Limits
from autograder.model.result import Result, Status, Trial
from tests import notebooks as nb

GIVEN = """import numpy as np
sheet, picked, last = {}, [], None
def submit(key, value):
    sheet[key] = value
def remember(value):
    global last
    last = value
def twice(v):
    return double(double(v))"""
DOUBLE = "def double(v):\n    return 2 * v"


def waits(answer, test, subjects=()):
    cells = [nb.given("g", GIVEN), nb.answer("double", DOUBLE), nb.answer("a", answer), nb.asserts("t", test)]
    solved = [cell["source"] for cell in cells]
    assignment = Assignment(
        "hw", [Master("hw", {}, cells, [*solved[:-1], ""], solved)], {}, frozenset(), {}, (), Limits()
    )
    return bool(withheld_questions(assignment, Trial(Result(Status.GRADED), [], subjects={"t": frozenset(subjects)})))


@pytest.mark.parametrize(
    ("answer", "reading"),
    [
        ("q = 'b'", "q"),
        ("sheet.update(q='b')", "sheet['q']"),
        ("picked.append('b')", "picked[0]"),
        ("submit('q', 'b')", "sheet['q']"),
        ("remember('b')", "last"),
        ("def q():\n    return 'b'", "q()"),
        ("def q():\n    'Say why.'\n    letter = 'b'\n    return letter", "q()"),
        ("def q():\n    return set(['b'])", "q().pop()"),
        ("def q():\n    return dict(bias='b')", "q()['bias']"),
        ("def q():\n    return np.array(['b', 'c'])", "q()[0]"),
        ("def q():\n    letter = 'b'\n    print('You chose', letter)\n    return letter", "q()"),
        ("def q():\n    c = 'B'\n    if c not in 'AB':\n        raise ValueError(c)\n    return c.lower()", "q()"),
        ("def q():\n    c = 'b'\n    assert all(each in 'ab' for each in c)\n    return c", "q()"),
        ("q = lambda: 'b'", "q()"),
        ("class Q:\n    one = 'b'", "Q.one"),
    ],
)
def test_a_stated_answer_waits_also_beside_a_test_of_code(answer, reading):
    assert waits(answer, f"assert double(2) == 4\nassert {reading} == 'b'")


@pytest.mark.parametrize("reading", ["globals()['q']", "eval('q')", "open('q.txt').read()", "$not python"])
def test_a_test_that_names_none_of_the_students_code_waits(reading):
    assert waits("q = 'b'", f"assert {reading} == 'b'")


@pytest.mark.parametrize(
    ("answer", "test"),
    [
        ("q = 'b'", "assert twice(1) == 4"),
        ("q = 'b'", "q = 2\nassert double(q) == 4"),
        ("np.add(1, 2)", "assert np.isclose(double(1), 2)"),
        ("def ones():\n    return np.ones(3)", "assert ones().sum() == 3"),
        ("def ones():\n    return list(np.ones(3))", "assert sum(ones()) == 3"),
        ("class Box:\n    def __init__(self, v):\n        self.v = v", "assert Box(1).v == 1"),
    ],
)
def test_a_verdict_on_code_is_shown(answer, test):
    assert not waits(answer, test)


def test_hidden_checks_follow_the_same_rule():
    assert waits("def q():\n    return 'b'", GUARD, subjects=["q"])
    assert not waits("def q():\n    return 'b'", GUARD, subjects=["double"])
