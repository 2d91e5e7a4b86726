"""normal_equation."""

import numpy as np
from credit import IDEA_OR_SLIP, SLIP, UNDONE_OR_SLIP, WRONG_IDEA
from lab import with_ones
from mistakes import HINTS
from problems import COUNTS, LINE, LONG, OTHER_X, OTHER_Y, SMALL, TALL, WIDE
from solution import normal_equation

from autograder.check import Mistakes, Student, expect

ORDINARY = [(X, y) for X, y, _ in (SMALL, WIDE, LINE, LONG)]
UNUSUAL = [(X, y) for X, y, _ in (TALL, COUNTS, OTHER_Y, OTHER_X)]
UNEVEN = (WIDE[0] * [1, 40, 0.05, 1, 7], WIDE[1])
TINY_COLUMNS = (SMALL[0] * [1, 0.003, 0.002], SMALL[1])
LIKE_PENGUINS = (LONG[0] * [1, 800, 2, 1] + [0, 4200, 17, 0], LONG[1])

HINTS = HINTS | {
    "entrywise-inverse": "The result fits one over each entry of XᵀX. That is not its inverse: see np.linalg.",
    "no-inverse": "The result fits a product with no inverse in it. Is the equation solved for theta?",
    "ones-added-again": "The result has a second intercept. Do you add a column of ones? X already has one.",
}
MISTAKES = Mistakes("normal_equation", on=ORDINARY)
for name, credit, wrong in [
    ("entrywise-inverse", WRONG_IDEA, lambda X, y: (1 / (X.T @ X)) @ X.T @ y),
    ("no-inverse", IDEA_OR_SLIP, lambda X, y: X.T @ X @ X.T @ y),
    ("no-inverse", UNDONE_OR_SLIP, lambda X, y: y @ X),
    ("ones-added-again", SLIP, lambda X, y: np.linalg.pinv(with_ones(X)) @ y),
    ("intercept-left-out", IDEA_OR_SLIP, lambda X, y: normal_equation(X[:, 1:], y)),
    ("only-two-parameters", WRONG_IDEA, lambda X, y: normal_equation(X[:, :2], y)),
]:
    MISTAKES.add(name, HINTS[name], wrong, **credit)


def test_normal_equation(student: Student) -> None:
    """normal_equation gives the exact optimum, for any number of columns."""
    expect(student.normal_equation, like=normal_equation, on=[*ORDINARY, UNEVEN], mistakes=MISTAKES)
    harder = [*UNUSUAL, TINY_COLUMNS, LIKE_PENGUINS]
    expect(student.normal_equation, like=normal_equation, on=harder, mistakes=MISTAKES, rtol=1e-3)
