"""The arguments that the checks use. None is like the notebook's data, and no start is zero."""

import numpy as np
from lab import with_ones
from solution import normal_equation

_generator = np.random.RandomState(2718)


def problem(m, n, noise=1.0):
    """X, y and a start, with errors of both signs, above and below 1."""
    X = with_ones(_generator.normal(0.3, 1, (m, n - 1)))
    return X, X @ _generator.uniform(-3, 3, n) + noise * _generator.randn(m), _generator.uniform(-2, 2, n)


def alike(m, n):
    """Equal rows: every order of them gives the same descent."""
    X, y, theta = problem(1, n)
    return np.tile(X, (m, 1)), np.tile(y + 3, m), theta


def tagged(m):
    """Each row has a parameter of its own. At a tiny rate, that parameter counts the row's weight in all updates."""
    return with_ones(np.eye(m)), np.ones(m), np.zeros(m + 1), TINY_RATE


def stability_limit(X):
    return 1 / np.linalg.eigvalsh(X.T @ X / len(X))[-1]


def rng():
    return np.random.default_rng(7)


TINY_RATE = 1e-9
SMALL, WIDE, LINE, LONG, ONE_ROW = problem(7, 3), problem(13, 5), problem(100, 2), problem(130, 4), problem(1, 3)
EXACT = problem(12, 3, noise=0)
NEAR = (*SMALL[:2], normal_equation(*SMALL[:2]) + 0.01)
LARGE = (WIDE[0], 1000 * WIDE[1], -300 * WIDE[2])
POINTS = [SMALL, WIDE, LINE, LONG, NEAR, LARGE]
ROWS = [*POINTS, ONE_ROW]

UNEVEN = (WIDE[0] * [1, 40, 0.05, 1, 7], WIDE[1])
FITS = [each[:2] for each in (SMALL, WIDE, LINE, LONG)] + [UNEVEN]

ONE_STEP = [(*SMALL, 0.07, 1), (*WIDE, 0.02, 1), (*LINE, 0.3, 1)]
FEW_STEPS = [(*SMALL, 0.07, 4), (*WIDE, 0.11, 2), (*LINE, 0.15, 3), (*LONG, 0.004, 5), (*LARGE, 0.03, 3)]
FEW_STEPS += [(*WIDE, 1.5 * stability_limit(WIDE[0]), 3)]
TO_THE_END = (*LONG, 0.6 * stability_limit(LONG[0]), 120)
TOO_FAST = (*LONG, 1.25 * stability_limit(LONG[0]), 15)

# From above the optimum every move is down, and from below every move is up.
ABOVE, BELOW = ((*LONG[:2], normal_equation(*LONG[:2]) + shift) for shift in (3, -3))
SETTLING = [(*WIDE, 0.04, 0.02, 150), (*ABOVE, 0.02, 0.02, 150), (*BELOW, 0.03, 0.004, 150), (*LINE, 0.05, 1e-5, 200)]
SETTLING += [(*EXACT, 0.06, 0.01, 150), (*ABOVE, 0.01, 0.09, 150)]
SETTLED = (*NEAR, 0.05, 0.5, 40)
CAPPED = [(*WIDE, 0.04, 0.02, 3), (*LINE, 0.05, 0.001, 8)]
UNSTABLE = (*TOO_FAST[:4], 0.001, 12)

ONE_BY_ONE = [(*alike(5, 3), 0.01, 3, rng()), (*alike(8, 4), 0.004, 2, rng()), (*alike(100, 2), 0.0005, 1, rng())]
THREE_ROWS = [(*problem(3, 2), 0.08, 1, rng()), (*problem(3, 4), 0.05, 1, rng())]
IN_BATCHES = [(*alike(12, 3), 0.01, 3, 4, rng()), (*alike(6, 4), 0.004, 2, 6, rng()), (*alike(4, 2), 0.02, 2, 1, rng())]
WITH_A_REST = [
    (*alike(10, 3), 0.01, 3, 4, rng()),
    (*alike(100, 2), 0.003, 1, 33, rng()),
    (*alike(5, 4), 0.01, 2, 8, rng()),
]
FEW_BATCHES = [(*problem(4, 3), 0.08, 1, 2, rng()), (*problem(5, 3), 0.08, 1, 3, rng())]

TABLES = [(_generator.normal(50, 9, (m, n)) * np.geomspace(0.1, 80, n),) for m, n in ((7, 3), (30, 2), (4, 4), (6, 1))]
TABLES += [(_generator.normal(-1, 0.3, (3, 5)),)]
NEWCOMERS = [
    (
        _generator.normal(5, 3, (k, n)),
        _generator.normal(4, 1, n),
        _generator.uniform(0.5, 3, n),
        _generator.randn(n + 1),
    )
    for k, n in ((4, 2), (6, 3), (1, 2))
]
