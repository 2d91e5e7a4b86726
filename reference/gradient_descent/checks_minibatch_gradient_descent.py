"""minibatch_gradient_descent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import solution
from credit import SLIP
from edition import GRADIENT_FACTOR, rate
from epochs import (
    MANY_EPOCHS,
    MANY_ROWS,
    RISING,
    RNG,
    Method,
    Plan,
    batches,
    divided_by,
    equal_rows,
    planned,
    row_weights,
    run_epochs,
)
from loops import Loop, add_formula_mistakes, pictured, theta_alone
from mistakes import HINTS, of_errors
from problems import problem
from solution import Array

from autograder.check import AnyOf, Mistakes, Student, expect, points

FULL_BATCHES = [
    (*equal_rows(12, 3), rate(0.01), 3, 4, RNG),
    (*equal_rows(6, 4), rate(0.004), 2, 6, RNG),
    (*equal_rows(4, 2), rate(0.02), 2, 1, RNG),
]
WITH_A_REST = [
    (*equal_rows(10, 3), rate(0.01), 3, 4, RNG),
    (*equal_rows(100, 2), rate(0.003), 1, 33, RNG),
    (*equal_rows(5, 4), rate(0.01), 2, 8, RNG),
]
FEW_BATCHES = [
    (*problem("even batches", 4, 3), rate(0.08), 1, 2, RNG),
    (*problem("uneven batches", 5, 3), rate(0.08), 1, 3, RNG),
]
UNUSUAL = [(*run, len(run[1]) // 2, RNG) for run in (MANY_ROWS, MANY_EPOCHS, RISING)]


def accepted(
    X: Array, y: Array, theta: Array, learning_rate: float, n_epochs: int, batch_size: int, rng: Any, **parts: Any
) -> AnyOf:
    return run_epochs((X, y, theta), learning_rate, n_epochs, batches(len(y), batch_size), **parts)


def misses_rows(function: Loop) -> bool:
    return not np.allclose(row_weights(function, 24, 3, 4), 3 / 4, rtol=1e-3)


def without_the_rest(m: int, size: int) -> Iterator[Plan]:
    return ([rows for rows in plan if len(rows) == size] for plan in batches(m, size))


def with_an_empty_batch(m: int, size: int) -> Iterator[Plan]:
    return ([*plan, []] if m % size == 0 else plan for plan in batches(m, size))


ACCEPTED_THETA = theta_alone(accepted)
MINIBATCH = Method(accepted, batches, FULL_BATCHES + WITH_A_REST, (4,), misses_rows)
MISTAKES = Mistakes("minibatch_gradient_descent", on=[*FULL_BATCHES, *WITH_A_REST, *FEW_BATCHES])
add_formula_mistakes(MISTAKES, accepted)
MINIBATCH.add_mistakes(MISTAKES, rows_missed="An epoch should use each row once; yours skips some.")
MISTAKES.add("last-batch-dropped", HINTS["last-batch-dropped"], planned(without_the_rest, cost=None), **SLIP)
MISTAKES.add("nominal-batch-size", HINTS["nominal-batch-size"], divided_by(lambda m, size: size, accepted), **SLIP)
# With no rows, the first gradient raises an error and the second gives NaN.
for gradient in (solution.compute_gradient, of_errors(lambda X, e, m: GRADIENT_FACTOR * e @ X / m)):
    MISTAKES.add(
        "empty-batch",
        "When the batch size divides m, do you make one more batch, with no rows in it?",
        planned(with_an_empty_batch, gradient=gradient, cost=None),
        **SLIP,
    )


@points(2)
def test_steps(student: Student) -> None:
    """There is one update for each batch, averaged over its rows."""
    function = student.minibatch_gradient_descent
    with pictured(function, solution.minibatch_gradient_descent, FULL_BATCHES[0], "epochs"):
        expect(function, like=ACCEPTED_THETA, on=FULL_BATCHES, mistakes=MISTAKES)
    expect(function, like=ACCEPTED_THETA, on=UNUSUAL, mistakes=MISTAKES)


@points(2)
def test_rest(student: Student) -> None:
    """A last, smaller batch is used too, and averaged over its own size."""
    expect(student.minibatch_gradient_descent, like=ACCEPTED_THETA, on=WITH_A_REST, mistakes=MISTAKES)


@points(2)
def test_rows(student: Student) -> None:
    """Each row is used once an epoch, with its own target."""
    expect(student.minibatch_gradient_descent, like=ACCEPTED_THETA, on=FEW_BATCHES, mistakes=MISTAKES)
    MINIBATCH.require_every_row(student.minibatch_gradient_descent, MISTAKES)


@points(1)
def test_history(student: Student) -> None:
    """The history holds one cost an epoch, taken on all the rows."""
    probes = FULL_BATCHES + WITH_A_REST + FEW_BATCHES
    expect(student.minibatch_gradient_descent, like=accepted, on=probes, mistakes=MISTAKES)
