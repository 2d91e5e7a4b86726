"""The arguments that the checks use. None is the notebook's data. Each random one is drawn from its own name."""

import numpy as np
from lab import with_ones
from solution import normal_equation
from streams import stream


def problem(name, m, n, noise=1.0):
    """Make X, y and a start, with m rows and n parameters, and with errors of both signs, above and below 1."""
    random = stream(name)
    X = with_ones(random.normal(0.3, 1, (m, n - 1)))
    y = X @ random.uniform(-3, 3, n) + noise * random.randn(m)
    return X, y, random.uniform(-2, 2, n)


def alike(m, n):
    """Make a problem of equal rows, so that every order of them gives the same descent."""
    X, y, theta = problem(f"{m} equal rows of {n}", 1, n)
    return np.tile(X, (m, 1)), np.tile(y + 3, m), theta


def uneven_table(m, n):
    """Make features whose columns differ much in scale."""
    return stream(f"table of {m} by {n}").normal(50, 9, (m, n)) * np.geomspace(0.1, 80, n)


def newcomers(m, n):
    """Make the arguments of predict: m new rows, and the means, spreads and theta of a fit to n features."""
    random = stream(f"{m} newcomers with {n} features")
    return random.normal(5, 3, (m, n)), random.normal(4, 1, n), random.uniform(0.5, 3, n), random.randn(n + 1)


def tagged(m):
    """Each row has a parameter of its own. At a tiny rate, that parameter counts the row's weight in all updates."""
    return with_ones(np.eye(m)), np.ones(m), np.zeros(m + 1), TINY_RATE


def stability_limit(X):
    return 1 / np.linalg.eigvalsh(X.T @ X / len(X))[-1]


def rng():
    return np.random.default_rng(7)


TINY_RATE = 1e-9
SMALL = problem("small", 7, 3)
WIDE = problem("wide", 13, 5)
LINE = problem("line", 100, 2)
LONG = problem("long", 130, 4)
ONE_ROW = problem("one row", 1, 3)
EXACT = problem("exact", 12, 3, noise=0)
NEAR = (*SMALL[:2], normal_equation(*SMALL[:2]) + 0.01)
LARGE = (WIDE[0], 1000 * WIDE[1], -300 * WIDE[2])
POINTS = [SMALL, WIDE, LINE, LONG, NEAR, LARGE]

# Data on which a shortcut or a safeguard shows: many rows, repeated rows, zeros, a square table, an almost zero
# gradient, and arguments that differ from those of the call before in one place only.
TALL = problem("tall", 1500, 3)
SQUARE = problem("square", 4, 4)
OTHER = problem("other", 7, 3)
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
# The tolerance is 0. Each move is 0.6 times the one before, and the last are below 1e-8 but not yet 0.
NEVER_SETTLED = (with_ones([[-1.0], [1.0]]), np.array([1.0, 5.0]), np.array([3.01, 1.99]), 0.2, 0.0, 32)
# Only the last parameter starts away from the optimum, so it is the last to settle.
LAST_IS_SLOWEST = (*LONG[:2], normal_equation(*LONG[:2]) + np.array([0, 0, 0, 3]), 0.05, 0.01, 150)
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
THREE_ROWS = [
    (*problem("three narrow rows", 3, 2), 0.08, 1, rng()),
    (*problem("three wide rows", 3, 4), 0.05, 1, rng()),
]
IN_BATCHES = [(*alike(12, 3), 0.01, 3, 4, rng()), (*alike(6, 4), 0.004, 2, 6, rng()), (*alike(4, 2), 0.02, 2, 1, rng())]
WITH_A_REST = [
    (*alike(10, 3), 0.01, 3, 4, rng()),
    (*alike(100, 2), 0.003, 1, 33, rng()),
    (*alike(5, 4), 0.01, 2, 8, rng()),
]
FEW_BATCHES = [
    (*problem("even batches", 4, 3), 0.08, 1, 2, rng()),
    (*problem("uneven batches", 5, 3), 0.08, 1, 3, rng()),
]

NEGATIVE_TABLE = stream("negative table").normal(-1, 0.3, (3, 5))
ODD_TABLE = np.column_stack(
    [
        np.arange(20) % 3 == 0,
        np.append(stream("column with an outlier").rand(19), 50),
        stream("plain column").rand(20),
    ]
)
TABLES = [(uneven_table(m, n),) for m, n in ((7, 3), (30, 2), (4, 4), (6, 1))] + [(NEGATIVE_TABLE,), (ODD_TABLE,)]
NEWCOMERS = [newcomers(4, 2), newcomers(6, 3), newcomers(1, 2)]
