"""Bar charts and histograms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.check.compare import Numbers, close
from autograder.check.plots.axis import Axis
from autograder.check.plots.drawn import Drawn

REACH = 0.75  # in widths from the middle of a bar: far enough for the gap between the bars of a group


@dataclass(frozen=True, eq=False)
class Bars(Drawn):
    """A set of bars in order along their axis: those of one call, of one colour, or all, with stacks summed."""

    positions: Numbers  # of their middles
    widths: Numbers
    bases: Numbers
    heights: Numbers  # from the base; for horizontal bars, their lengths
    horizontal: bool
    names: list[str]  # the entries of a legend that look like them

    @property
    def axis(self) -> Axis:
        """The axis along which the bars stand."""
        return self.y_axis if self.horizontal else self.x_axis

    @property
    def labels(self) -> list[str]:
        """The name of the tick at each bar. Empty if the axis has no named ticks."""
        if not self.axis.names:
            return []
        return [self.axis.names[i] for i in self._nearest(self.axis.ticks)]

    def has_heights(self, heights: Numbers, rtol: float, atol: float) -> bool:
        """Tell whether the bars have these heights in order. A place that is left empty may count as a bar of 0."""
        readings = [self.heights, self._heights_on_grid(len(heights))]
        if self.axis.names:
            readings.append(self._heights_at(self.axis.ticks))
        return any(close(reading, heights, rtol, atol) for reading in readings)

    def has_labelled_heights(
        self, heights: Numbers, labels: list[Any], others: list["Bars"], rtol: float, atol: float
    ) -> bool:
        """Tell whether each label has its height, and there is no further bar. A bar of 0 and no bar are alike.

        `others` are all the sets of bars on the same axes: on a numeric axis, a label may stand at one of those.
        """
        places = self.axis.positions(labels)
        is_placed = np.isin(places, self.axis.ticks)
        for bars in others:
            is_placed |= bars._reaches(places)
        anchors = np.union1d(places[is_placed], self.axis.ticks)
        if heights[~is_placed].any() or not len(anchors):
            return False
        wanted = np.zeros(len(anchors))
        np.add.at(wanted, np.searchsorted(anchors, places[is_placed]), heights[is_placed])
        return close(self._heights_at(anchors), wanted, rtol, atol)

    def _reaches(self, places: Numbers) -> NDArray[np.bool_]:
        """Tell for each place whether a bar stands on it or right beside it."""
        after = np.searchsorted(self.positions, places).clip(max=len(self.positions) - 1)
        neighbours = np.array([(after - 1).clip(min=0), after])
        return np.any(np.abs(self.positions[neighbours] - places) <= REACH * self.widths[neighbours], axis=0)

    def _nearest(self, anchors: Numbers) -> NDArray[np.intp]:
        """Return the index of the anchor to which each bar belongs."""
        if len(anchors) == len(self.positions) > 1:  # a wide group may reach closer to the next tick than to its own
            offsets = self.positions - anchors
            if np.allclose(offsets, offsets[0]) and abs(offsets[0]) < 0.9 * np.diff(anchors).min():
                return np.arange(len(anchors))
        return np.searchsorted((anchors[:-1] + anchors[1:]) / 2, self.positions - 1e-6 * self.widths)

    def _heights_at(self, anchors: Numbers) -> Numbers | None:
        """Return the height at each anchor, or None if two bars belong to one."""
        is_seen = self.heights != 0
        indices = self._nearest(anchors)[is_seen]
        if len(set(indices)) < len(indices):
            return None
        heights = np.zeros(len(anchors))
        heights[indices] = self.heights[is_seen]
        return heights

    def _heights_on_grid(self, count: int) -> Numbers | None:
        """Return the heights at `count` evenly spaced places from the first bar to the last, if the bars fit them."""
        if not 1 < len(self.positions) < count:
            return None
        step = (self.positions[-1] - self.positions[0]) / (count - 1)
        grid = self.positions[0] + step * np.arange(count)
        fits = np.isclose(np.diff(self.positions).min(), step) or np.isclose(step, 1)
        if fits and np.allclose((grid[self._nearest(grid)] - self.positions) / step, 0, atol=1e-6):
            return self._heights_at(grid)
        return None
