"""Lines and dots."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.check.compare import Numbers, close
from autograder.check.plots.axis import INSTANT, Axis
from autograder.check.plots.drawn import Drawn


@dataclass(frozen=True, eq=False)
class Series(Drawn):
    """One line, or one set of dots."""

    points: Numbers  # of shape (k, 2)
    names: list[str]  # the entries of a legend that look like it

    def has_values(self, y: Any) -> bool:
        """Tell whether it has these values in order, over increasing x."""
        wanted = _coordinates(y, self.y_axis)
        return close(self.points[:, 1], wanted[~_is_gap(y)]) and bool((self.points[1:, 0] > self.points[:-1, 0]).all())

    def has_points(self, x: Any, y: Any) -> bool:
        """Tell whether it has these points, in any order."""
        is_drawn = ~(_is_gap(x) | _is_gap(y))
        if is_drawn.sum() != len(self.points):
            return False
        drawn = _sorted(self.points)
        readings = [_coordinates(x, self.x_axis)]
        if self.x_axis.names:  # numbers may be drawn as categories
            readings.append(self.x_axis.positions(list(np.ravel(x))))
        for reading in readings:
            wanted = _sorted(np.column_stack([reading, _coordinates(y, self.y_axis)])[is_drawn])
            if _agree(drawn[:, 0], wanted[:, 0], x) and _agree(drawn[:, 1], wanted[:, 1], y):
                return True
        return False

    def lies_on(self, intercept: float, slope: float) -> bool:
        """Tell whether it has two different points, and all its points are on this straight line."""
        x, y = self.points.T
        with np.errstate(all="ignore"):
            return bool(len(x) > 1 and np.ptp(x) > 0 and close(y, intercept + slope * x, atol=1e-6))


def _numbers(values: Any) -> Numbers | None:
    """Return values as a flat array of floats, or None if they are dates or categories."""
    array = np.ravel(values)
    if array.dtype.kind in "biuf" or all(isinstance(item, Real) for item in array):
        return array.astype(float)
    return None


def _coordinates(values: Any, axis: Axis) -> Numbers:
    numbers = _numbers(values)
    return axis.positions(list(np.ravel(values))) if numbers is None else numbers


def _is_gap(values: Any) -> NDArray[np.bool_]:
    numbers = _numbers(values)
    return np.zeros(np.size(values), bool) if numbers is None else np.isnan(numbers)


def _agree(drawn: Numbers, wanted: Numbers, values: Any) -> bool:
    """Compare coordinates. Dates are large numbers, for which a relative tolerance would allow half an hour."""
    if _numbers(values) is None:
        return close(drawn, wanted, rtol=0, atol=INSTANT)
    return close(drawn, wanted)


def _sorted(points: Numbers) -> Numbers:
    return points[np.lexsort(points.T)]
