"""The experiments on a student's own data. `code` is the solution or the student, and a finding may follow either."""

import functools
from collections.abc import Callable
from typing import Any

import edition
import lab
import numpy as np
import solution
from problems import Problem
from solution import Array

from autograder.check import Student, number, same

TOLERANCE, CAP = 1e-4, 2000  # of the sweep, as in the notebook


def student_id(student: Student) -> str:
    """Return the id as typed, which the marks follow."""
    typed = lab.tidy_id(student["student_id"])
    student.identify(typed)
    return typed


def my_problem(typed_id: str) -> Problem:
    x, y = lab.my_data(typed_id)
    return lab.with_ones(x), y, np.zeros(2)


def within(share: float = 0, amount: float = 0) -> Callable[[Any, Any], bool]:
    """Make a comparison of an answer with a measured number."""
    return lambda answer, measured: same(answer, measured, rtol=share, atol=amount) and measured is not None


def has_grown(code: Any, start: Problem, end: Array) -> bool:
    """Tell whether a descent has ended at a higher cost than it began with, or has overflowed."""
    X, y, theta = start
    after: Any = number(code.compute_cost(X, y, lab.flat(end)))
    return not after <= number(code.compute_cost(X, y, theta))


def _run(code: Any, start: Problem, rate: float) -> tuple[bool, Any]:
    theta, steps = code.descend_until_converged(*start, rate, TOLERANCE, CAP)
    return has_grown(code, start, theta), number(steps)


def _foreseen(start: Problem, rate: float) -> tuple[bool, Any]:
    """Give what `_run` gives for the solution, without its steps: along each axis of the bowl, a step is a product."""
    X, y, _ = start
    curvatures, axes = np.linalg.eigh(edition.GRADIENT_FACTOR * X.T @ X / len(y))
    shrinking = 1 - rate * curvatures
    if np.abs(shrinking).max() > 1:
        return True, CAP
    first = rate * solution.compute_gradient(*start) @ axes
    settled = np.abs(first * shrinking ** np.arange(CAP)[:, None] @ axes.T).max(axis=1) < TOLERANCE
    return False, settled.argmax() + 1 if settled.any() else CAP


@functools.lru_cache(2)
def sweep(typed_id: str, code: Any) -> dict[float, tuple[str, Any]]:
    """Return the verdict and the steps of each rate."""
    start, table = my_problem(typed_id), {}
    for rate in lab.RATES:
        diverges, steps = _foreseen(start, rate) if code is solution else _run(code, start, rate)
        if diverges:
            table[rate] = "diverges", steps
        elif steps > 1000:
            table[rate] = "crawls", steps
        else:
            table[rate] = "converges", steps
    return table


def gap_after_50(typed_id: str, code: Any) -> float:
    X, y, start = my_problem(typed_id)
    theta, _ = code.batch_gradient_descent(X, y, start, edition.rate(0.1), 50)
    return np.abs(lab.flat(theta) - lab.flat(code.normal_equation(X, y))).max()
