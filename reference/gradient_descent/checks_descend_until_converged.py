"""descend_until_converged."""

from collections.abc import Callable
from functools import partial

import numpy as np
from credit import IDEA_OR_SLIP, SLIP, UNDONE_OR_SLIP, WRONG_IDEA
from edition import rate
from lab import with_ones
from loops import add_formula_mistakes
from mistakes import HINTS, Formula
from problems import EXACT, LINE, LONG, NEAR, WIDE, off_optimum, stability_limit
from solution import Array, compute_cost, compute_gradient

from autograder.check import AnyOf, Mistakes, Student, expect, points

ABOVE, BELOW = off_optimum(LONG, 3), off_optimum(LONG, -3)  # every move is down, or every move is up
SETTLING = [
    (*WIDE, rate(0.04), 0.02, 150),
    (*ABOVE, rate(0.02), 0.02, 150),
    (*BELOW, rate(0.03), 0.004, 150),
    (*LINE, rate(0.05), 1e-5, 200),
    (*EXACT, rate(0.06), 0.01, 150),
    (*ABOVE, rate(0.01), 0.09, 150),
]
SETTLED = (*NEAR, rate(0.05), 0.5, 40)
CAPPED = [(*WIDE, rate(0.04), 0.02, 3), (*LINE, rate(0.05), 0.001, 8)]
UNSTABLE = (*LONG, 1.25 * stability_limit(LONG[0]), 0.001, 12)
# The tolerance is 0. Each move is 0.6 times the one before, and the last are below 1e-8 but not yet 0.
NEVER_SETTLED = (with_ones([[-1.0], [1.0]]), np.array([1.0, 5.0]), np.array([3.01, 1.99]), rate(0.2), 0.0, 32)
LAST_IS_SLOWEST = (*off_optimum(LONG, [0, 0, 0, 3]), rate(0.05), 0.01, 150)
# The intercept stands still for a moment as it turns round, and is then the last to settle.
TURNING = (with_ones([[1.0], [3.0], [5.0], [3.0]]), np.zeros(4), np.array([-1.0, 6.0]), rate(0.02), 0.012, 150)


def accepted(
    X: Array,
    y: Array,
    theta: Array,
    learning_rate: float,
    tolerance: float,
    max_iterations: int,
    gradient: Formula = compute_gradient,
    size: Formula = lambda X, y, old, new: np.abs(new - old).max(),
) -> tuple[Array, AnyOf]:
    """Stop when a step's `size` is below the tolerance. The count may be off by one, and that step left untaken."""
    for steps in range(1, max_iterations + 1):
        old, theta = theta, theta - learning_rate * gradient(X, y, theta)
        if size(X, y, old, theta) < tolerance:
            return AnyOf(theta, old), AnyOf(steps, steps - 1, steps + 1)
    return theta, AnyOf(max_iterations, max_iterations - 1, max_iterations + 1)


def of_move(size: Callable[[Array], float]) -> Formula:
    return lambda X, y, old, new: size(new - old)


EVERY = "Stop when every parameter, each by itself, has moved less than the tolerance."
HINTS = HINTS | {
    "any-parameter": f"It stops as soon as one parameter settles. {EVERY}",
    "moves-combined": f"Do you combine the moves into a length, a sum or a mean? {EVERY}",
    "tolerance-unused": "It runs to the cap in each of these tests, whatever `tolerance` is.",
    "tests-the-cost": f"Do you compare the cost, or its change, with the tolerance? {EVERY}",
    "tests-the-gradient": "Do you compare the gradient with the tolerance? "
    f"A move is the gradient times the rate. {EVERY}",
}
MISTAKES = Mistakes("descend_until_converged", on=[*SETTLING, *CAPPED])
add_formula_mistakes(MISTAKES, accepted, has_history=False)
for name, credit, size in [
    ("no-absolute-value", SLIP, of_move(np.max)),
    ("no-absolute-value", SLIP, of_move(lambda move: np.max(-move))),
    ("no-absolute-value", SLIP, of_move(lambda move: abs(move.max()))),
    ("no-absolute-value", SLIP, of_move(lambda move: abs(move.min()))),
    ("any-parameter", IDEA_OR_SLIP, of_move(lambda move: np.abs(move).min())),
    ("moves-combined", SLIP, of_move(lambda move: np.sqrt(move @ move))),
    ("moves-combined", SLIP, of_move(lambda move: np.abs(move).sum())),
    ("moves-combined", SLIP, of_move(lambda move: np.abs(move).mean())),
    ("tolerance-unused", UNDONE_OR_SLIP, of_move(lambda move: np.inf)),
    ("tests-the-cost", WRONG_IDEA, lambda X, y, old, new: compute_cost(X, y, new)),
    ("tests-the-cost", WRONG_IDEA, lambda X, y, old, new: abs(compute_cost(X, y, old) - compute_cost(X, y, new))),
    ("tests-the-gradient", IDEA_OR_SLIP, lambda X, y, old, new: np.abs(compute_gradient(X, y, old)).max()),
]:
    MISTAKES.add(name, HINTS[name], partial(accepted, size=size), **credit)
MISTAKES.add("no-cap", HINTS["no-cap"], lambda X, y, t, r, tol, _: accepted(X, y, t, r, tol, 10_000), **IDEA_OR_SLIP)


@points(4)
def test_stops_in_time(student: Student) -> None:
    """It stops after the first step in which every parameter moves less than the tolerance."""
    probes = [*SETTLING, SETTLED, TURNING, LAST_IS_SLOWEST]
    expect(student.descend_until_converged, like=accepted, on=probes, mistakes=MISTAKES)


@points(3)
def test_stops_at_the_cap(student: Student) -> None:
    """Only otherwise does it stop after max_iterations steps, also when it diverges."""
    probes = [*CAPPED, UNSTABLE, NEVER_SETTLED, SETTLED]  # with the last, a loop that has no test earns nothing
    expect(student.descend_until_converged, like=accepted, on=probes, mistakes=MISTAKES)
