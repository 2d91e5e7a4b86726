"""batch_gradient_descent."""

import itertools
from functools import partial
from typing import Any

import numpy as np
import solution
from credit import IDEA_OR_SLIP, UNDONE, WRONG_IDEA, Credit
from edition import rate
from loops import add_formula_mistakes, history, pictured, theta_alone, theta_of
from mistakes import HINTS, Formula
from problems import FROM_ZERO, LARGE, LINE, LONG, SMALL, TALL, WIDE, stability_limit
from solution import Array, compute_cost, compute_gradient, normal_equation

from autograder.check import ANYTHING, Mistakes, Student, expect, naming, points, require, same

ONE_STEP = [(*SMALL, rate(0.07), 1), (*WIDE, rate(0.02), 1), (*LINE, rate(0.3), 1)]
FEW_STEPS = [
    (*SMALL, rate(0.07), 4),
    (*WIDE, rate(0.11), 2),
    (*LINE, rate(0.15), 3),
    (*LONG, rate(0.004), 5),
    (*LARGE, rate(0.03), 3),
    (*WIDE, 1.5 * stability_limit(WIDE[0]), 3),
]
ZERO_START = (*FROM_ZERO, rate(0.07), 2)
MANY_ROWS = (*TALL, rate(0.1), 2)
MANY_STEPS = (*SMALL, rate(0.001), 1050)
TO_THE_END = (*LONG, 0.6 * stability_limit(LONG[0]), 120)
TOO_FAST = (*LONG, 1.25 * stability_limit(LONG[0]), 15)
BLOWING_UP = (*SMALL, 3 * stability_limit(SMALL[0]), 9)  # any further, and rounding would fail a numerical gradient


def accepted(
    X: Array,
    y: Array,
    theta: Array,
    learning_rate: float,
    n_iterations: int,
    gradient: Formula = compute_gradient,
    cost: Formula | None = compute_cost,
) -> tuple[Array, Any]:
    path = [theta]
    for _ in range(n_iterations):
        path.append(path[-1] - learning_rate * gradient(X, y, path[-1]))
    return path[-1], history(X, y, path, cost)


def optimum(X: Array, y: Array, theta: Array, learning_rate: float, n_iterations: int) -> tuple[Array, Any]:
    return normal_equation(X, y), ANYTHING


def one_by_one(X: Array, y: Array, theta: Array, rate: float, steps: int, order: int = 1) -> tuple[Array, Any]:
    theta = theta.copy()
    for _, j in itertools.product(range(steps), range(len(theta))[::order]):
        theta[j] -= rate * compute_gradient(X, y, theta)[j]
    return theta, ANYTHING


def first_two_slopes(X: Array, y: Array, theta: Array) -> Array:
    return compute_gradient(X, y, theta) * (np.arange(len(theta)) < 2)


ACCEPTED_THETA = theta_alone(accepted)
MISTAKES = Mistakes("batch_gradient_descent", on=[*FEW_STEPS, *ONE_STEP])
add_formula_mistakes(MISTAKES, accepted)
WRONG: list[tuple[str, Credit, Formula]] = [
    ("sequential-update", WRONG_IDEA, one_by_one),
    ("sequential-update", WRONG_IDEA, partial(one_by_one, order=-1)),
    ("stale-gradient", IDEA_OR_SLIP, lambda X, y, t, rate, n: (t - n * rate * compute_gradient(X, y, t), ANYTHING)),
    ("only-two-parameters", WRONG_IDEA, partial(accepted, gradient=first_two_slopes, cost=None)),
    ("only-two-parameters", WRONG_IDEA, lambda X, y, theta, *rest: ACCEPTED_THETA(X[:, :2], y, theta[:2], *rest)),
]
for name, credit, wrong in WRONG:
    MISTAKES.add(name, HINTS[name], wrong, **credit)
MISTAKES.add(
    "normal-equation-instead",
    "It returns the exact optimum whatever the number of steps. This function is to walk there by gradient steps.",
    optimum,
    **UNDONE,
)


@points(2)
def test_one_step(student: Student) -> None:
    """One step moves all the parameters together, against the gradient."""
    expect(student.batch_gradient_descent, like=ACCEPTED_THETA, on=ONE_STEP, mistakes=MISTAKES)


@points(3)
def test_several_steps(student: Student) -> None:
    """It takes the given number of steps, at the given rate, from the given start."""
    with pictured(student.batch_gradient_descent, solution.batch_gradient_descent, FEW_STEPS[0], "steps"):
        expect(student.batch_gradient_descent, like=ACCEPTED_THETA, on=FEW_STEPS, mistakes=MISTAKES)


@points(2)
def test_history(student: Student) -> None:
    """The history holds the cost at every step, in short and long runs alike."""
    probes = [*FEW_STEPS, *ONE_STEP, TO_THE_END, ZERO_START, MANY_ROWS, MANY_STEPS, BLOWING_UP]
    expect(student.batch_gradient_descent, like=accepted, on=probes, mistakes=MISTAKES)


def require_descent(function: Any) -> None:
    """Fail unless the loop arrives at the optimum, and does not simply jump there."""
    tiny_step = (*LONG, rate(1e-4), 1)
    has_jumped = same(function(*tiny_step), optimum(*tiny_step), rtol=0.01)
    require(not has_jumped, "One tiny step already ends at the optimum, so this is no descent.")
    expect(function, like=optimum, on=[TO_THE_END], mistakes=MISTAKES, rtol=1e-4)


@points(2)
def test_converges(student: Student) -> None:
    """At a good rate, it arrives at the solution of the normal equation."""
    with naming(student.batch_gradient_descent, MISTAKES):
        require_descent(student.batch_gradient_descent)


@points(1)
def test_diverges(student: Student) -> None:
    """The same loop diverges when the rate is above the stability limit."""
    with naming(student.batch_gradient_descent, MISTAKES):
        require_descent(student.batch_gradient_descent)  # a loop that always blows up shows nothing
        (X, y, start), end = LONG, theta_of(student.batch_gradient_descent(*TOO_FAST))
        has_theta = end is not None and end.shape == start.shape
        require(has_theta, "Above the limit, it does not return theta and a history.")
        has_fallen = compute_cost(X, y, end) <= compute_cost(X, y, start)
        advice = "Above the limit the cost should rise, and yours does not. Keep the rate as it is given."
        require(not has_fallen, advice)
