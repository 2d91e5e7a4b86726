"""Logistic regression by plain descent."""

from collections.abc import Callable

import numpy as np
import solution
from mistakes import LogisticGradient, add_logistic_mistakes
from problems import labelled_rows
from solution import Array

from autograder.check import Mistakes, Student, expect

# X, y, learning_rate, n_steps
THREE_STEPS = (*labelled_rows(9, 3), 0.5, 3)
LARGE_RATE = (*labelled_rows(20, 2), 1.2, 2)
MANY_STEPS = (*labelled_rows(6, 5), 0.1, 25)
PROBES = [THREE_STEPS, LARGE_RATE, MANY_STEPS]


def fitting(gradient: LogisticGradient) -> Callable[..., Array]:
    """Make a fit whose loop is right, and which follows this gradient."""

    def fit(X: Array, y: Array, rate: float, n_steps: int) -> Array:
        return solution.descend(lambda theta: gradient(X, y, theta), np.zeros(X.shape[1]), rate, n_steps)[-1]

    return fit


MISTAKES = Mistakes("fit_logistic", on=PROBES)
add_logistic_mistakes(MISTAKES, using=fitting)


def test_fit_logistic(student: Student) -> None:
    """fit_logistic descends from zeros, and returns the last theta."""
    expect(student.fit_logistic, like=solution.fit_logistic, on=PROBES, mistakes=MISTAKES)
