"""The findings of the experiment on scaling."""

import functools
from typing import Any

import edition
import lab
import numpy as np
import pytest
import solution
from experiments import has_grown, within

from autograder.check import Student, finding, number, points

FEATURES, FLIPPER = lab.penguins()
NEW_BIRD = np.array([[4500.0, 16.0]])


@functools.lru_cache(4)
def largest_rate(is_scaled: bool, code: Any) -> float:
    """Return the largest rate in the notebook's table whose cost falls, or 0."""
    start = lab.with_ones(code.standardize(FEATURES)[0] if is_scaled else FEATURES), FLIPPER, np.zeros(3)
    for rate in lab.POWERS_OF_TEN:
        if not has_grown(code, start, code.batch_gradient_descent(*start, rate, 30)[0]):
            return rate
    return 0


@functools.lru_cache(2)
def new_flipper(code: Any) -> float | None:
    scaled, mean, std = code.standardize(FEATURES)
    theta, _ = code.batch_gradient_descent(lab.with_ones(scaled), FLIPPER, np.zeros(3), edition.rate(0.1), 200)
    return number(code.predict(NEW_BIRD, lab.flat(mean), lab.flat(std), lab.flat(theta)))


@points(2)
@pytest.mark.parametrize("variable", ["largest_rate_raw", "largest_rate_scaled"])
def test_largest_rate(student: Student, variable: str) -> None:
    """You find the largest usable rate, for the raw and for the scaled features."""
    hint = "Take the largest rate in the table whose cost ends below the cost at the start."
    measure = functools.partial(largest_rate, variable.endswith("scaled"))
    finding(student, variable, like=solution, measure=measure, agrees=within(share=0.01), hint=hint)


@points(1)
def test_new_bird(student: Student) -> None:
    """You predict the flipper length of the new bird."""
    hint = "Use the theta, mean and std of the scaled fit."
    finding(student, "new_flipper", like=solution, measure=new_flipper, agrees=within(amount=0.51), hint=hint)
