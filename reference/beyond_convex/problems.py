"""What the probes of several exercises are made from.

The landscape is none of the notebook's, and takes any number of coordinates. Each random value has a stream of its own.
"""

import numpy as np
from coursekit import flat, with_ones
from solution import Array
from streams import stream


def land(point: Array) -> float:
    point = flat(point)
    return np.sum(np.sin(2 * point) + 0.2 * point**2) + 0.1 * point.sum() ** 2 + 5


def land_gradient(point: Array) -> Array:
    point = flat(point)
    return 2 * np.cos(2 * point) + 0.4 * point + 0.2 * point.sum()


def labelled_rows(m: int, n: int) -> tuple[Array, Array]:
    """Make X and labels of 0 and 1, with m rows and n parameters."""
    random = stream(f"{m} labelled rows of {n}")
    return with_ones(random.randn(m, n - 1)), 1.0 * (random.rand(m) < 0.6)


POINT_2D = stream("two coordinates").uniform(-2, 2, 2)
POINT_3D = stream("three coordinates").uniform(-2, 2, 3)
POINT_5D = stream("five coordinates").uniform(-2, 2, 5)
