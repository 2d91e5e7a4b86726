"""stochastic_gradient_descent."""

import itertools
from collections.abc import Iterator
from typing import Any

import solution
from edition import rate
from epochs import MANY_EPOCHS, MANY_ROWS, RISING, RNG, Method, Plan, equal_rows, row_weights, run_epochs
from loops import Loop, add_formula_mistakes, pictured, theta_alone
from mistakes import OTHER_SUM
from problems import problem
from solution import Array

from autograder.check import AnyOf, Mistakes, Student, expect, points

EQUAL_ROWS = [
    (*equal_rows(5, 3), rate(0.01), 3, RNG),
    (*equal_rows(8, 4), rate(0.004), 2, RNG),
    (*equal_rows(100, 2), rate(0.0005), 1, RNG),
]
THREE_ROWS = [
    (*problem("three narrow rows", 3, 2), rate(0.08), 1, RNG),
    (*problem("three wide rows", 3, 4), rate(0.05), 1, RNG),
]
UNUSUAL = [(*run, RNG) for run in (MANY_ROWS, MANY_EPOCHS, RISING)]


def single_rows(m: int, size: int = 1) -> Iterator[Plan]:
    """Yield the ways to draw m rows, with or without replacement, the plainest first."""
    yield [[row] for row in range(m)]
    yield from ([[row] for row in rows] for rows in itertools.product(range(m), repeat=m))


def accepted(X: Array, y: Array, theta: Array, learning_rate: float, n_epochs: int, rng: Any, **parts: Any) -> AnyOf:
    return run_epochs((X, y, theta), learning_rate, n_epochs, single_rows(len(y)), **parts)


def misses_rows(function: Loop) -> bool:
    """Drawing with replacement, a right loop misses one of 6 rows in 360 draws less than once in 10**27."""
    return not (row_weights(function, 6, 60) > 0.01).all()


ACCEPTED_THETA = theta_alone(accepted)
SGD = Method(accepted, single_rows, EQUAL_ROWS, (), misses_rows)
MISTAKES = Mistakes("stochastic_gradient_descent", on=[*EQUAL_ROWS, *THREE_ROWS])
add_formula_mistakes(MISTAKES, accepted, but=("not-averaged", OTHER_SUM))  # over one row, a sum is a mean
SGD.add_mistakes(MISTAKES, rows_missed="Some rows are never used.")


@points(3)
def test_steps(student: Student) -> None:
    """An epoch of SGD is m updates at the full rate."""
    function = student.stochastic_gradient_descent
    with pictured(function, solution.stochastic_gradient_descent, EQUAL_ROWS[0], "epochs"):
        expect(function, like=ACCEPTED_THETA, on=EQUAL_ROWS, mistakes=MISTAKES)
    expect(function, like=ACCEPTED_THETA, on=UNUSUAL, mistakes=MISTAKES)


@points(3)
def test_rows(student: Student) -> None:
    """Each update uses one row with its own target, and every row gets its turn."""
    expect(student.stochastic_gradient_descent, like=ACCEPTED_THETA, on=THREE_ROWS, mistakes=MISTAKES)
    SGD.require_every_row(student.stochastic_gradient_descent, MISTAKES)


@points(2)
def test_history(student: Student) -> None:
    """The history holds one cost an epoch, taken on all the rows."""
    expect(student.stochastic_gradient_descent, like=accepted, on=EQUAL_ROWS + THREE_ROWS, mistakes=MISTAKES)
