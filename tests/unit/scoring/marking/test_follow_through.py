"""One mistake is charged once: the table of docs/checks.md, row by row."""

import numpy as np
import pytest

from autograder.check import Mistakes, expect, finding
from tests.unit.scoring.exercises import Exercises

PAIRS = [([1.0, 5.0],), ([2.0, 9.0],)]
TRIPLES = [([1.0, 2.0, 7.0],), ([4.0, -1.0, 0.5],)]
PAID = "You lost marks for this earlier, and lose none here."
AIDED = "These checks ran with a working `mean` in the place of yours, so that you are not charged twice."


def statistics(**catalogued):
    """The checks of `mean` try pairs only. With `catalogued`, a doubled result is a named mistake."""
    course = Exercises(
        mean="def mean(values): return sum(values) / len(values)",
        variance="def variance(values): return mean([(x - mean(values)) ** 2 for x in values])",
        spread="def spread(values): return mean([(x - mean(values)) ** 2 for x in values]) ** 0.5",
        result="result = 4.0",
    )
    for name in ("mean", "variance", "spread"):
        right, mistakes = getattr(course.solution, name), Mistakes(name, on=PAIRS + TRIPLES)
        if catalogued:
            mistakes.add("doubled", "You double it.", lambda values, right=right: 2 * right(values), **catalogued)

        def check(student, name=name, right=right, mistakes=mistakes):
            expect(student.function(name), like=right, on=PAIRS if name == "mean" else TRIPLES, mistakes=mistakes)

        course.add(name, check, check)

    def check_finding(student):
        finding(student, "result", like=course.solution, measure=lambda code: code.variance([1.0, 5.0]), hint="Try.")

    return course.add("result", check_finding)


def test_right_work_earns_everything_with_no_remark():
    assert [(each.score, each.feedback) for each in statistics().mark().values()] == [(10, "")] * 4


@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("return max(values)", 0),
        ("raise NotImplementedError", 0),
        ("hang()", 0),
        ("return sum(values) * len(values)", 6),
    ],
)
def test_a_wrong_blank_or_hanging_function_costs_its_callers_nothing(body, score):
    marked = statistics().mark(mean=f"def mean(values): {body}")
    assert [each.score for each in marked.values()] == [score, 10, 10, 10]
    assert marked["variance"].feedback == AIDED


def test_a_later_function_is_never_lent():
    scores = statistics().scores(
        variance="def variance(values): return spread(values) ** 2", spread="def spread(values): pass"
    )
    assert scores == [10, 0, 0, 10]


def test_a_second_mistake_is_not_hidden_by_the_first():
    changes = {"mean": "def mean(values): return max(values)", "variance": "def variance(values): return mean(values)"}
    assert statistics().scores(**changes) == [0, 0, 10, 10]


def test_undoing_the_mistake_keeps_the_marks_with_a_note():
    marked = statistics().mark(
        mean="def mean(values): return sum(values)",
        variance="def variance(v): return mean([(x - mean(v) / len(v)) ** 2 for x in v]) / len(v)",
    )
    assert [each.score for each in marked.values()] == [0, 10, 10, 10]
    assert (
        marked["variance"].feedback
        == "This passes with your `mean` as it is now. When you correct that, check this again."
    )


DOUBLED_TWICE = {
    "mean": "def mean(values): return 2 * sum(values) / len(values)",
    "variance": "def variance(values): return np.var(values) + np.var(values)",
}


def test_a_repeated_mistake_is_named_and_not_charged_again():
    marked = statistics(credit=0.5).mark(**DOUBLED_TWICE)
    assert [each.score for each in marked.values()] == [5, 10, 10, 10]
    assert marked["variance"].feedback.endswith(f"You double it. {PAID}")


def test_a_repeated_mistake_with_no_credit_is_charged_again():
    assert statistics(credit=0).scores(**DOUBLED_TWICE) == [0, 0, 10, 10]


@pytest.mark.parametrize(("may_be_slip", "score"), [(False, 2), (True, 6)])
def test_a_named_mistake_keeps_what_its_author_says_and_shows_its_line(may_be_slip, score):
    marked = statistics(credit=0.2, may_be_slip=may_be_slip).mark(mean=DOUBLED_TWICE["mean"])["mean"]
    assert (marked.score, marked.lines, marked.mistakes) == (score, [1], ["doubled"])


def test_the_same_edit_in_a_second_function_is_the_same_mistake():
    slip = "return sum((x + mean(values)) ** 2 for x in values) / len(values)"
    marked = statistics().mark(
        variance=f"def variance(values): {slip}", spread=f"def spread(values): return ({slip[7:]}) ** 0.5"
    )
    assert [each.score for each in marked.values()] == [10, 6, 10, 10]
    assert marked["spread"].lines == [1]
    assert marked["spread"].feedback.endswith(PAID)


def test_a_slip_in_a_helper_of_the_students_own_is_charged_once():
    helper = "def squares(v):\n    return [(x + mean(v)) ** 2 for x in v]\n"
    marked = statistics().mark(
        variance=helper + "def variance(v): return mean(squares(v))",
        spread="def spread(v): return mean(squares(v)) ** 0.5",
    )
    assert [each.score for each in marked.values()] == [10, 6, 10, 10]
    assert (marked["variance"].lines, marked["spread"].lines) == ([2], [])


def test_a_helper_that_passed_its_own_checks_is_charged_where_it_first_shows():
    marked = statistics().mark(mean="def mean(values): return (values[0] + values[-1]) / 2")
    assert [each.score for each in marked.values()] == [10, 6, 10, 10]
    assert "the course's own `mean` in the place of yours" in marked["variance"].feedback
    assert marked["spread"].feedback.endswith(PAID)


@pytest.mark.parametrize("form", ["list({})", "({})[:, None]", "np.matrix({})"])
def test_a_result_that_a_check_accepts_breaks_no_right_function(form):
    course = Exercises(slope="def slope(x): return 2 * x", step="def step(x): return x - 0.1 * slope(x) * x")
    for name in ("slope", "step"):
        like = getattr(course.solution, name)
        course.add(
            name, lambda s, name=name, like=like: expect(s.function(name), like=like, on=[np.array([1.0, 2, 4])])
        )
    marked = course.mark(slope=f"def slope(x): return {form.format('2 * x')}")
    assert [each.score for each in marked.values()] == [10, 10]
    assert "another type or shape" in marked["step"].feedback


@pytest.mark.parametrize(("result", "earned"), [(4.0, 10), (5.0, 10), (6.0, 0)])
def test_a_finding_may_follow_from_the_reference_or_from_the_students_wrong_function(result, earned):
    scores = statistics().scores(variance="def variance(values): return max(values)", result=f"result = {result}")
    assert scores == [10, 0, 10, earned]


@pytest.mark.parametrize(("body", "seen"), [("max(values)", 16.0), ("sum(values) * len(values)", 340.0)])
def test_a_finding_is_judged_with_nothing_lent_or_repaired(body, seen):
    assert statistics().scores(mean=f"def mean(values): return {body}", result=f"result = {seen}")[1:] == [10, 10, 10]


def test_a_function_that_changes_its_argument_is_replaced_too():
    changing = "def mean(values):\n    values[:] = [np.mean(values)] * len(values)\n    return values[0]"
    assert statistics().scores(mean=changing) == [10] * 4
