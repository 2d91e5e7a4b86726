"""predict."""

import solution
from credit import IDEA_OR_SLIP, SLIP, WRONG_IDEA
from lab import with_ones
from mistakes import HINTS
from solution import Array
from streams import stream

from autograder.check import Mistakes, Student, expect


def newcomers(m: int, n: int) -> tuple[Array, Array, Array, Array]:
    """Make m new rows, and the means, spreads and theta of a fit to n features."""
    random = stream(f"{m} newcomers with {n} features")
    return random.normal(5, 3, (m, n)), random.normal(4, 1, n), random.uniform(0.5, 3, n), random.randn(n + 1)


SEVERAL_ROWS = [newcomers(4, 2), newcomers(6, 3)]
ONE_ROW = newcomers(1, 2)

HINTS = HINTS | {
    "not-scaled": "The result is that of the raw features, but theta fits scaled ones.",
    "no-intercept": "The predictions lack the intercept, theta[0].",
}
MISTAKES = Mistakes("predict", on=SEVERAL_ROWS)
for name, credit, wrong in [
    ("own-statistics", WRONG_IDEA, lambda f, mean, std, theta: with_ones((f - f.mean(0)) / f.std(0)) @ theta),
    ("own-statistics", WRONG_IDEA, lambda f, mean, std, theta: with_ones((f - f.mean(0)) / f.std(0, ddof=1)) @ theta),
    ("not-scaled", IDEA_OR_SLIP, lambda f, mean, std, theta: with_ones(f) @ theta),
    ("no-intercept", SLIP, lambda f, mean, std, theta: (f - mean) / std @ theta[1:]),
    ("variance-for-std", SLIP, lambda f, mean, std, theta: with_ones((f - mean) / std**2) @ theta),
]:
    MISTAKES.add(name, HINTS[name], wrong, **credit)


def test_predict(student: Student) -> None:
    """predict scales new rows as the training data was scaled, and applies theta."""
    expect(student.predict, like=solution.predict, on=[*SEVERAL_ROWS, ONE_ROW], mistakes=MISTAKES)
