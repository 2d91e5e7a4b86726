"""The data that several exercises are tried on. None is the notebook's, and each is drawn from its own name."""

import numpy as np
from edition import rate
from lab import with_ones
from solution import Array, normal_equation
from streams import stream

Problem = tuple[Array, Array, Array]  # X, y and theta


def problem(name: str, m: int, n: int, noise: float = 1.0) -> Problem:
    """Make X, y and a start, with m rows and n parameters, and with errors of both signs, above and below 1."""
    random = stream(name)
    X = with_ones(random.normal(0.3, 1, (m, n - 1)))
    y = X @ random.uniform(-3, 3, n) + noise * random.randn(m)
    return X, y, random.uniform(-2, 2, n)


def off_optimum(original: Problem, shift: Array) -> Problem:
    """Return the same data, with a start that is so far from the optimum."""
    X, y, _ = original
    return X, y, normal_equation(X, y) + shift


def stability_limit(X: Array) -> float:
    """Return the largest learning rate at which batch descent does not diverge."""
    return rate(1 / np.linalg.eigvalsh(X.T @ X / len(X))[-1])


SMALL = problem("small", 7, 3)
WIDE = problem("wide", 13, 5)
LINE = problem("line", 100, 2)
LONG = problem("long", 130, 4)
EXACT = problem("exact", 12, 3, noise=0)
NEAR = off_optimum(SMALL, 0.01)
LARGE = (WIDE[0], 1000 * WIDE[1], -300 * WIDE[2])
ORDINARY = [SMALL, WIDE, LINE, LONG, NEAR, LARGE]

# A shortcut or a safeguard shows on these.
TALL = problem("tall", 1500, 3)
SQUARE = problem("square", 4, 4)
COUNTS = (  # with repeated rows and zeros
    with_ones([[0, 2], [1, 0], [1, 0], [0, 5], [1, 3], [0, 2]]),
    np.array([0.0, 3, 3, 0, -2, 1]),
    np.array([0.0, 1, -1]),
)
ALMOST_FLAT = off_optimum(SMALL, 1e-4)
FROM_ZERO = (*SMALL[:2], np.zeros(3))
# Each of these differs from SMALL in one argument only, which shows up a function that remembers its results.
_OTHER = problem("other", 7, 3)
OTHER_X, OTHER_Y, OTHER_THETA = (_OTHER[0], *SMALL[1:]), (SMALL[0], _OTHER[1], SMALL[2]), (*SMALL[:2], _OTHER[2])
UNUSUAL = [TALL, SQUARE, COUNTS, ALMOST_FLAT, FROM_ZERO, OTHER_X, OTHER_Y, OTHER_THETA]
