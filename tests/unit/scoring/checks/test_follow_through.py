"""One mistake is charged once: the table of docs/author.md, row by row."""

from types import SimpleNamespace

import pytest

from autograder.check import Failure, Mistakes, Student, expect, finding
from autograder.scoring.checks.follow_through import Marking
from autograder.scoring.checks.session import Check
from tests.unit.scoring.no_kernel import calls_of

RIGHT = """
def mean(values): return sum(values) / len(values)
def variance(values): return mean([(x - mean(values)) ** 2 for x in values])
def spread(values): return mean([(x - mean(values)) ** 2 for x in values]) ** 0.5
result = 4.0
"""
solution = SimpleNamespace()
exec(RIGHT, vars(solution))
PAIRS = [([1.0, 5.0],), ([2.0, 9.0],)]
TRIPLES = [([1.0, 2.0, 7.0],), ([4.0, -1.0, 0.5],)]


def catalogue(function, credit):
    mistakes = Mistakes(function, on=PAIRS + TRIPLES)
    right = getattr(solution, function)
    mistakes.add("doubled", "You double it.", lambda values: 2 * right(values), credit=credit)
    return mistakes


class Checks:
    """Stands in for a Session. Each cell has two checks of one point; those of `mean` try pairs only."""

    def __init__(self, credit):
        self.credit = credit

    def reference_functions(self):
        return {name: getattr(solution, name) for name in ("mean", "variance", "spread")}

    def checks_of(self, cell):
        return [Check(None, cell, 1, "It is right.", "checks.py:1")] * 2

    def run(self, check, calls):
        name, student = check.cell.removeprefix("check_"), Student(calls)
        try:
            if name == "result":
                finding(student, name, like=solution, measure=lambda code: code.variance([1.0, 5.0]), hint="Measure.")
            else:
                probes = PAIRS if name == "mean" else TRIPLES
                mistakes = catalogue(name, self.credit)
                expect(student.function(name), like=getattr(solution, name), on=probes, mistakes=mistakes)
        except Failure as failure:
            return failure
        return None


def mark(changes, credit=0.5):
    """Mark the right notebook with these definitions added. Return the points and the feedback of each cell."""
    marking = Marking(Checks(credit), calls_of(RIGHT + changes))
    points, feedback = {}, {}
    for name in ("mean", "variance", "spread", "result"):
        verdicts = marking.mark(f"check_{name}")
        points[name] = sum(verdict.earned for verdict in verdicts)
        feedback[name] = [verdict.feedback for verdict in verdicts if verdict.feedback]
    return points, feedback


def all_but(**lost):
    return {"mean": 2, "variance": 2, "spread": 2, "result": 2} | lost


def test_right_work_earns_everything_with_no_remark():
    points, feedback = mark("")
    assert points == all_but()
    assert not any(feedback.values())


@pytest.mark.parametrize("body", ["return max(values)", "raise NotImplementedError", "hang()"])
def test_the_reference_stands_in_for_a_wrong_blank_or_hanging_function(body):
    points, feedback = mark(f"def mean(values): {body}")
    assert points == all_but(mean=0)
    assert feedback["variance"] == ["Your own work here is right. It will give right results once mean is mended."]


def test_a_second_mistake_is_not_hidden_by_the_first():
    points, feedback = mark("def mean(values): return max(values)\ndef variance(values): return mean(values)")
    assert points == all_but(mean=0, variance=0)
    assert "is right" not in feedback["variance"][0]


def test_undoing_the_mistake_keeps_the_marks_with_a_note():
    points, feedback = mark(
        "def mean(values): return sum(values)\n"
        "def variance(v): return mean([(x - mean(v) / len(v)) ** 2 for x in v]) / len(v)"
    )
    assert points == all_but(mean=0)
    assert feedback["variance"] == ["This works only because it makes up for the mistake in mean. Mend both."]


DOUBLED_TWICE = """
def mean(values): return 2 * sum(values) / len(values)
def variance(values): return 2 * np.var(values)
"""


def test_a_repeated_slip_is_named_and_not_charged_again():
    points, feedback = mark(DOUBLED_TWICE, credit=0.5)
    assert points == all_but(mean=1)
    assert feedback["mean"] == ["You double it."]
    assert feedback["variance"] == ["You double it. You lost marks for this earlier, and lose none here."]


def test_a_repeated_mistake_with_no_credit_is_charged_again():
    assert mark(DOUBLED_TWICE, credit=0)[0] == all_but(mean=0, variance=0)


def test_a_helper_that_passed_its_own_checks_is_charged_where_it_first_shows():
    points, feedback = mark("def mean(values): return (values[0] + values[-1]) / 2")
    assert points == all_but(variance=0)
    [message] = feedback["variance"]
    assert message.endswith("Look at what mean returns here, and at the shapes that you pass to it.")
    assert "once mean is mended" in feedback["spread"][0]


@pytest.mark.parametrize(("result", "earned"), [(4.0, 2), (5.0, 2), (6.0, 0)])
def test_a_finding_may_follow_from_the_reference_or_from_the_students_wrong_function(result, earned):
    points, _ = mark(f"def variance(values): return max(values)\nresult = {result}")
    assert points == all_but(variance=0, result=earned)


def test_a_finding_is_judged_with_nothing_lent():
    points, _ = mark("def mean(values): return max(values)\nresult = 16.0")
    assert points == all_but(mean=0)


def test_a_mistake_in_a_helper_of_the_students_own_is_charged_in_each_function():
    points, _ = mark("def own(v): return max(v)\ndef variance(v): return own(v)\ndef spread(v): return own(v) ** 0.5")
    assert points == all_but(variance=0, spread=0)


def test_a_function_that_changes_its_argument_is_replaced_too():
    points, _ = mark("def mean(values):\n    values[:] = [np.mean(values)] * len(values)\n    return values[0]")
    assert points == all_but()
