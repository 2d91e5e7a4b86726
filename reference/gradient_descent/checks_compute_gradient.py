"""compute_gradient. The named mistakes that the loops can repeat are in mistakes.py."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import solution
from credit import IDEA_OR_SLIP, SLIP, WRONG_IDEA
from edition import GRADIENT_FACTOR as G
from mistakes import WRONG_GRADIENTS, hint, of_errors
from problems import LINE, ORDINARY, SMALL, UNUSUAL, WIDE, problem
from solution import Array

from autograder.check import Failure, Mistakes, Student, expect, number, points, same

ONE_ROW = problem("one row", 1, 3)

MISSHAPEN = [
    ("one-number", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * (e @ X).sum() / m)),
    ("one-number", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * (e @ X).mean() / m)),
    ("one-number", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * (e @ X).mean())),
    ("factor-x-missing", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * e.mean())),
    ("intercept-left-out", IDEA_OR_SLIP, of_errors(lambda X, e, m: G * e @ X[:, 1:] / m)),
    ("intercept-left-out", IDEA_OR_SLIP, lambda X, y, theta: G * (X[:, 1:] @ theta[1:] - y) @ X / len(y)),
    ("only-two-parameters", WRONG_IDEA, of_errors(lambda X, e, m: G * e @ X[:, :2] / m)),
    ("only-two-parameters", WRONG_IDEA, lambda X, y, theta: solution.compute_gradient(X[:, :2], y, theta[:2])),
    ("broadcast", SLIP, lambda X, y, theta: G * X.T @ np.subtract.outer(X @ theta, y) / len(y)),
    ("broadcast", SLIP, lambda X, y, theta: -G * X.T @ np.subtract.outer(y, X @ theta) / len(y)),
]
MISTAKES = Mistakes("compute_gradient", on=ORDINARY)
for name, credit, gradient in WRONG_GRADIENTS + MISSHAPEN:
    MISTAKES.add(name, hint(name), gradient, **credit)


def slope_of(cost: Any, X: Array, y: Array, theta: Array) -> Array:
    """Measure the gradient by central differences, which are exact for a quadratic."""
    steps = 1e-3 * np.eye(len(theta))
    heights: list[Any] = [(number(cost(X, y, theta + h)), number(cost(X, y, theta - h))) for h in steps]
    return np.array([(ahead - behind) / 2e-3 for ahead, behind in heights])


def slope(X: Array, y: Array, theta: Array) -> Array:
    return slope_of(solution.compute_cost, X, y, theta)


def follows_a_wrong_cost(student: Student) -> bool:
    if "check_compute_cost" in student.passed_cells:
        return False
    for probe in (SMALL, WIDE, LINE, ONE_ROW):
        own = slope_of(student.compute_cost, *probe)
        if not (own.all() and same(student.compute_gradient(*probe), own, rtol=1e-4)):
            return False
    # The cost has no check to pass in a course that gives it to the students.
    return not all(same(student.compute_cost.attempt(*p), solution.compute_cost(*p)) for p in ORDINARY + UNUSUAL)


@contextlib.contextmanager
def following_the_cost(student: Student) -> Iterator[None]:
    """Excuse the true gradient of the student's own wrong cost, which is no second mistake."""
    try:
        yield
    except Failure as failure:
        with contextlib.suppress(Failure, TypeError):
            if follows_a_wrong_cost(student):
                failure.excuse("This is the true gradient of your own cost, so it keeps its marks. Fix both together.")
        raise


@points(5)
def test_gradient_is_the_slope_of_the_cost(student: Student) -> None:
    """compute_gradient gives the slope of the cost in every direction."""
    with following_the_cost(student):
        expect(student.compute_gradient, like=slope, on=[SMALL, LINE, WIDE], mistakes=MISTAKES)


@points(3)
def test_gradient_in_general(student: Student) -> None:
    """It is right for any number of columns and rows, down to a single row."""
    with following_the_cost(student):
        probes = [*ORDINARY, ONE_ROW, *UNUSUAL]
        expect(student.compute_gradient, like=solution.compute_gradient, on=probes, mistakes=MISTAKES)
