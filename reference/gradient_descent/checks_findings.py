"""Findings and concepts. A finding is right if it follows from the reference, or from the student's own functions."""

import contextlib
import re
from functools import partial

import experiments
import lab
import pytest
import solution

from autograder.check import (
    Option,
    choice,
    finding,
    number,
    points,
    require,
    same,
)


def student_id(student):
    """Marks follow the id as typed."""
    typed = lab.tidy_id(student["student_id"])
    student.identify(typed)
    return typed


def rate_key(key):
    with contextlib.suppress(TypeError, ValueError):
        return float(key)


def word(answer):
    return re.sub("[^a-z]", "", str(answer).lower())


def within(share=0.0, amount=0.0):
    return lambda answer, measured: same(answer, measured, rtol=share, atol=amount) and measured is not None


@points(2, cell="check_learning_rate")
def test_verdicts(student):
    """You tell which rates crawl, converge and diverge on your data."""
    finding(
        student,
        "verdicts",
        like=solution,
        measure=partial(experiments.verdicts, student_id(student)),
        key=rate_key,
        each=lambda answer, verdict: word(answer)[:5] == verdict[:5],
        hint="Apply the three definitions to each row of your table.",
    )


@points(2, cell="check_learning_rate")
def test_steps_needed(student):
    """You report the steps that each rate needs on your data."""
    finding(
        student,
        "steps_needed",
        like=solution,
        measure=partial(experiments.steps_needed, student_id(student)),
        key=rate_key,
        each=within(amount=1),
        hint="Run the experiment with your student id as it is now, and compare with its table.",
    )


@points(2, cell="check_learning_rate")
def test_largest_stable_rate(student):
    """You find the largest stable rate for your data, to within 0.01."""

    def agrees(answer, is_stable):
        rate = number(answer)
        return (
            rate is not None
            and 0 < rate < 1e6
            and is_stable(max(rate - 0.012, rate / 2))
            and not is_stable(rate + 0.017)
        )

    hint = "Narrow the gap between a rate that converges and one that diverges."
    measure = partial(experiments.stability, student_id(student))
    finding(student, "largest_stable_rate", like=solution, measure=measure, agrees=agrees, hint=hint)


@points(1, cell="check_iterations")
def test_gap(student):
    """You measure the gap to the optimum after 50 steps."""
    hint = "Take the larger of the two distances, in the intercept and in the slope."
    measure = partial(experiments.gap_after_50, student_id(student))
    finding(student, "gap_after_50", like=solution, measure=measure, agrees=within(share=0.05), hint=hint)


@points(1, cell="check_iterations")
def test_more_steps(student):
    """You know what still more steps would do."""
    wrong = {
        "a": Option("cost-reaches-zero", "The points do not lie on one line, so even the best line has a cost."),
        "b": Option("overshoots-later", "At the optimum the gradient is zero, so nothing carries theta past it."),
    }
    choice(student["more_steps"], right="c", wrong=wrong)


@points(1, cell="check_methods")
def test_updates_per_epoch(student):
    """You count the updates in an epoch of each method."""
    finding(
        student,
        "updates_per_epoch",
        like=solution,
        measure=lambda code: {"batch": 1, "mini-batch": 7, "sgd": 100},
        key=word,
        hint="Each group of rows, of whatever size, gives one update. Count the groups in an epoch.",
    )


@points(1, cell="check_methods")
def test_noisiest(student):
    """You see which method is the noisiest at the end."""
    answer = word(student["noisiest"])
    require(answer, "`noisiest` is not filled in.", "not-answered")
    if answer.startswith(("sgd", "stochastic")):
        return
    hint = "Look at the close-up: the fewer rows a step sees, the more it errs."
    loops = ("compute_gradient", *(f"{method}_gradient_descent" for method in ("batch", "minibatch", "stochastic")))
    has_wrong_loop = any(f"check_{name}" not in student.passed_cells for name in loops)
    require(answer in ("batch", "minibatch") and has_wrong_loop, hint)  # their own picture may really show that
    measure = partial(experiments.noisiest, student_id(student))
    finding(student, "noisiest", like=solution, measure=measure, agrees=lambda _, noisy: answer in noisy, hint=hint)


@points(2, cell="check_scaling")
@pytest.mark.parametrize("variable", ["largest_rate_raw", "largest_rate_scaled"])
def test_rate_for_penguins(student, variable):
    """You find the largest usable rate, for the raw and for the scaled features."""
    measure = partial(experiments.largest_power_of_ten, variable.endswith("scaled"))
    hint = "Take the largest rate in the table whose cost ends below the cost at the start."
    finding(student, variable, like=solution, measure=measure, agrees=within(share=0.01), hint=hint)


@points(1, cell="check_scaling")
def test_new_bird(student):
    """You predict the flipper length of the new bird."""
    hint = "Use the theta, mean and std of the scaled fit."
    finding(
        student, "new_flipper", like=solution, measure=experiments.new_flipper, agrees=within(amount=0.51), hint=hint
    )


# Concepts


@points(2, cell="check_zero_start")
def test_zero_start(student):
    """You know whether a start at zero works for linear regression."""
    wrong = {
        "a": Option("zeros-wipe-out-inputs", "The predictions are 0, but the gradient is made of errors and inputs."),
        "b": Option(
            "symmetry-must-be-broken",
            "That is true of a network's hidden units. Here each parameter has its own column, and so its own slope.",
        ),
        "d": Option("worse-local-minimum", "This cost is a single bowl: it has no other minimum to fall into."),
    }
    choice(student["zero_start"], right="c", wrong=wrong)


@points(2, cell="check_trade_off")
def test_trade_off(student):
    """You know how batch, mini-batch and stochastic descent differ."""
    wrong = {
        "a": Option("minibatch-updates-once", "Mini-batch descent updates after every batch, many times in one pass."),
        "c": Option("sgd-divides-by-m", "An SGD step is the gradient on one row, at full size. Nothing divides by m."),
        "d": Option("sgd-settles-exactly", "At a fixed rate each row keeps pulling its own way, so SGD never rests."),
    }
    choice(student["trade_off"], right="b", wrong=wrong)


@points(2, cell="check_remedies")
def test_remedies(student):
    """You know two remedies for a cost that falls very slowly."""
    wrong = {
        "a": Option(
            "stuck-in-local-minimum", "This cost has no local minimum to be stuck in, and it is still falling."
        ),
        "c": Option("lower-the-rate", "A lower rate cures a cost that rises. It makes a slow descent slower."),
        "e": Option("tighten-the-tolerance", "The tolerance says when to stop. It makes no step any longer."),
    }
    choice(student["remedies"], right="bd", neutral="f", wrong=wrong)


@points(2, cell="check_why_scale")
def test_why_scale(student):
    """You know why scaling the features helps."""
    wrong = {
        "b": Option("scaling-avoids-local-optima", "The cost is one bowl before scaling and after. Its shape changes."),
        "c": Option("scaling-makes-steps-cheaper", "A step takes the same arithmetic. You need fewer steps."),
        "d": Option("scaling-fixes-singularity", "Columns that depend on each other still do so after scaling."),
    }
    choice(student["why_scale"], right="a", wrong=wrong)
