"""The arguments that the checks use. None is the notebook's data."""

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

# Data on which a shortcut or a safeguard shows: many rows, repeated rows, zeros, a square table, an almost zero
# gradient, and arguments that differ from those of the call before in one place only.
TALL, SQUARE, OTHER = problem(1500, 3), problem(4, 4), problem(7, 3)
COUNTS = (
    with_ones([[0, 2], [1, 0], [1, 0], [0, 5], [1, 3], [0, 2]]),
    np.array([0.0, 3, 3, 0, -2, 1]),
    np.array([0.0, 1, -1]),
)
ODD = [TALL, SQUARE, COUNTS, (*SMALL[:2], normal_equation(*SMALL[:2]) + 1e-4), (*SMALL[:2], np.zeros(3))]
ODD += [(OTHER[0], *SMALL[1:]), (SMALL[0], OTHER[1], SMALL[2]), (*SMALL[:2], OTHER[2])]
SCALED = [(SMALL[0], scale * SMALL[1], scale * SMALL[2]) for scale in (1e-5, 1e12)]
ROWS = [*POINTS, ONE_ROW, *ODD]

UNEVEN = (WIDE[0] * [1, 40, 0.05, 1, 7], WIDE[1])
FITS = [each[:2] for each in (SMALL, WIDE, LINE, LONG)] + [UNEVEN]
ODD_FITS = [TALL[:2], COUNTS[:2], (SMALL[0], OTHER[1]), (OTHER[0], SMALL[1]), (SMALL[0] * [1, 0.003, 0.002], SMALL[1])]
ODD_FITS += [(LONG[0] * [1, 800, 2, 1] + [0, 4200, 17, 0], LONG[1])]  # scales like those of the raw penguins

ONE_STEP = [(*SMALL, 0.07, 1), (*WIDE, 0.02, 1), (*LINE, 0.3, 1)]
FEW_STEPS = [(*SMALL, 0.07, 4), (*WIDE, 0.11, 2), (*LINE, 0.15, 3), (*LONG, 0.004, 5), (*LARGE, 0.03, 3)]
FEW_STEPS += [(*WIDE, 1.5 * stability_limit(WIDE[0]), 3)]
ODD_RUNS = [
    (*SMALL[:2], np.zeros(3), 0.07, 2),
    (*TALL, 0.1, 2),
    (*SMALL, 0.001, 1050),
    (*SMALL, 3 * stability_limit(SMALL[0]), 9),  # any further, and rounding would fail a numerical gradient
]
TO_THE_END = (*LONG, 0.6 * stability_limit(LONG[0]), 120)
TOO_FAST = (*LONG, 1.25 * stability_limit(LONG[0]), 15)

# From above the optimum every move is down, and from below every move is up.
ABOVE, BELOW = ((*LONG[:2], normal_equation(*LONG[:2]) + shift) for shift in (3, -3))
SETTLING = [(*WIDE, 0.04, 0.02, 150), (*ABOVE, 0.02, 0.02, 150), (*BELOW, 0.03, 0.004, 150), (*LINE, 0.05, 1e-5, 200)]
SETTLING += [(*EXACT, 0.06, 0.01, 150), (*ABOVE, 0.01, 0.09, 150)]
SETTLED = (*NEAR, 0.05, 0.5, 40)
CAPPED = [(*WIDE, 0.04, 0.02, 3), (*LINE, 0.05, 0.001, 8)]
NEVER_SETTLED = (*SMALL[:2], NEAR[2], 0.6 * stability_limit(SMALL[0]), 0.0, 45)
# The intercept stands still for a moment as it turns round, and is then the last to settle.
TURNING = (with_ones([[1.0], [3.0], [5.0], [3.0]]), np.zeros(4), np.array([-1.0, 6.0]), 0.02, 0.012, 150)
UNSTABLE = (*TOO_FAST[:4], 0.001, 12)

ONE_BY_ONE = [(*alike(5, 3), 0.01, 3, rng()), (*alike(8, 4), 0.004, 2, rng()), (*alike(100, 2), 0.0005, 1, rng())]
# Many rows, many epochs, and a rate at which the cost rises.
ODD_EPOCHS = [
    (*alike(300, 2), 1e-4, 1),
    (*alike(2, 3), 0.001, 40),
    (np.ones((2, 2)), np.ones(2), np.array([2.0, 1]), 0.6, 4),
]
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
TABLES += [(np.column_stack([np.arange(20) % 3 == 0, np.append(_generator.rand(19), 50), _generator.rand(20)]),)]
NEWCOMERS = [
    (
        _generator.normal(5, 3, (k, n)),
        _generator.normal(4, 1, n),
        _generator.uniform(0.5, 3, n),
        _generator.randn(n + 1),
    )
    for k, n in ((4, 2), (6, 3), (1, 2))
]
