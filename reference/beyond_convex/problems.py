"""The arguments that the checks use. The landscape is none of the notebook's, and takes any number of coordinates."""

import numpy as np
from coursekit import flat, with_ones
from streams import stream


def land(point):
    point = flat(point)
    return np.sum(np.sin(2 * point) + 0.2 * point**2) + 0.1 * point.sum() ** 2 + 5


def land_gradient(point):
    point = flat(point)
    return 2 * np.cos(2 * point) + 0.4 * point + 0.2 * point.sum()


def sunken_land(point):
    return land(point) - 50


def off_by(*errors):
    return lambda point: land_gradient(point) + errors


def classes(m, n):
    """Make X and labels of 0 and 1, with m rows and n parameters."""
    random = stream(f"{m} labelled rows of {n}")
    return with_ones(random.randn(m, n - 1)), 1.0 * (random.rand(m) < 0.6)


TWO = stream("two coordinates").uniform(-2, 2, 2)
THREE = stream("three coordinates").uniform(-2, 2, 3)
FIVE = stream("five coordinates").uniform(-2, 2, 5)
DESCENTS = [(land_gradient, THREE, 0.1, 4), (land_gradient, TWO, 0.23, 1), (land_gradient, FIVE, 0.05, 6)]
LONG_DESCENTS = [(land_gradient, TWO, 0.2, 60), (land_gradient, THREE, 0.9, 8)]
WITH_MOMENTUM = [
    (land_gradient, THREE, 0.1, 0.7, 4),
    (land_gradient, TWO, 0.2, 0.35, 6),
    (land_gradient, FIVE, 0.05, 0.9, 3),
]
MOMENTUM_EDGES = [
    (land_gradient, TWO, 0.2, 0.0, 3),
    (land_gradient, THREE, 0.1, 0.7, 1),
    (land_gradient, TWO, 0.2, 0.2, 50),
]
DECAYING = [(land_gradient, THREE, 0.2, 0.6, 4), (land_gradient, TWO, 0.1, 2.0, 6), (land_gradient, FIVE, 0.3, 0.05, 3)]
DECAY_EDGES = [
    (land_gradient, TWO, 0.2, 0.0, 3),
    (land_gradient, THREE, 0.1, 0.7, 1),
    (land_gradient, TWO, 0.25, 0.01, 50),
]

# The best end comes from neither the first, the last nor the lowest start; then from the first; then from the last.
STARTS = np.array([[2.2, -0.8], [0.5, 0.4], [2.5, 2.4], [-3.6, -0.9]])
RESTARTS = [(land, land_gradient, np.roll(STARTS, shift, axis=0), 0.15, 9) for shift in (0, -1, 2)]
RESTARTS += [(sunken_land, land_gradient, stream("sunken starts").uniform(-3, 3, (5, 3)), 0.1, 3)]
RESTARTS += [(land, land_gradient, STARTS[1:2], 0.1, 2), (land, land_gradient, STARTS[:3], 0.75, 5)]

SLOPES = [(land, THREE, 0.1), (land, TWO, 0.3), (land, FIVE, 0.02)]
SUSPECTS = [(land, land_gradient, point) for point in (THREE, TWO, FIVE)]
SUSPECTS += [
    (land, off_by(*errors), THREE)
    for errors in (
        (0.5, 0, 0),
        (0, -0.5, 0),
        (0, 0, 2e-4),
        (0, -2e-4, 0),
        (0.3, -0.3, 0),
        (1, 1, 1),
        (7e-5, -7e-5, 7e-5),
        (0, 0, 1e-6),
    )
]

SETS = [classes(9, 3), classes(20, 2), classes(6, 5)]
LOGISTIC = [(X, y, stream(f"theta for {len(X)} rows").randn(X.shape[1])) for X, y in SETS]
LOGISTIC += [(*SETS[0], np.array([-4.0, 6, 3]))]
FITS = [(*SETS[0], 0.5, 3), (*SETS[1], 1.2, 2), (*SETS[2], 0.1, 25)]
CHAINS = [(np.array([1.3, -0.7, 2.1]), 0.4), (np.array([0.9, 1.6]), -0.8), (np.array([-1.1, 0.6, 1.8, 1.2, 0.8]), 0.2)]
CHAIN_EDGES = [(np.array([1.7]), 0.3), (np.full(20, 1.5), 1e-6), (np.full(12, -0.5), 0.9)]
