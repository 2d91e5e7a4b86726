"""All that one call drew, and the questions that a check can ask about it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.check.failure import require
from autograder.check.plots.bars import Bars
from autograder.check.plots.matrix import Matrix
from autograder.check.plots.series import Series
from autograder.check.tolerance import ATOL, RTOL
from autograder.kernel.shrinking import as_floats


@dataclass(frozen=True)
class Plot:
    """All the figures that one call drew, taken together. Figures and panels with nothing on them do not count.

    Example:
        plot = student.plot_costs.draw([9.0, 4.0, 2.0])
        require(plot.shows([9.0, 4.0, 2.0]), "No curve holds the given costs.")
    """

    series: list[Series]
    bars: list[Bars]
    matrices: list[Matrix]
    title: str
    x_label: str
    y_label: str
    x_scale: str
    y_scale: str
    figure_count: int
    panel_count: int  # colour bars and twin axes are not panels

    def shows(self, y: Any, x: Any = None) -> Series | None:
        """Find the series of these points, in any order. Without `x`: of these values in order, over increasing x.

        Either may be dates or categories. NaN is a gap in a line.
        """
        if x is None:
            return next((each for each in self.series if each.has_values(y)), None)
        return next((each for each in self.series if each.has_points(x, y)), None)

    def shows_line(self, intercept: float, slope: float) -> Series | None:
        """Find the series that lies on this straight line."""
        return next((each for each in self.series if each.lies_on(intercept, slope)), None)

    def shows_bars(self, heights: Any, labels: Any = None, *, rtol: float = RTOL, atol: float = ATOL) -> Bars | None:
        """Find the bars with these heights: at these labels in any order, or else in order along their axis.

        A label is a category, a date or a number. Ask for one layer or group at a time, or for the totals of a stack.

        Example:
            require(plot.shows_bars(counts, labels=counts.index), "The bars do not show the count of each kind.")
        """
        wanted = np.atleast_1d(np.squeeze(np.nan_to_num(as_floats(heights))))
        if wanted.ndim > 1:
            raise ValueError("shows_bars takes the heights of one set of bars")
        if labels is not None:
            labels = labels if isinstance(labels, list) else list(np.ravel(labels))
            if len(labels) != len(wanted):
                raise ValueError("shows_bars takes one label for each height")
        with np.errstate(all="ignore"):
            if labels is None:
                return next((each for each in self.bars if each.has_heights(wanted, rtol, atol)), None)
            for each in self.bars:
                others = [other for other in self.bars if other.axis is each.axis]
                if each.has_labelled_heights(wanted, labels, others, rtol, atol):
                    return each
        return None

    def shows_matrix(self, values: Any, *, rtol: float = RTOL, atol: float = ATOL) -> Matrix | None:
        """Find the image or heatmap of these values. NaN is a masked cell, and colours run up to 1 or to 255.

        Example:
            require(plot.shows_matrix([[1, 2], [0, 3]]), "The heatmap does not show the confusion matrix.")
        """
        wanted = np.ma.asarray(values)
        if wanted.shape[2:] == (1,):
            wanted = wanted[:, :, 0]
        if wanted.ndim not in (2, 3):
            raise ValueError("shows_matrix takes rows and columns, or rows, columns and colours")
        return next((each for each in self.matrices if each.has_values(wanted, rtol, atol)), None)

    def require_labels(self) -> None:
        """Fail the check unless both axes have a label."""
        for axis, label in (("x", self.x_label), ("y", self.y_label)):
            require(label.strip(), f"The {axis} axis has no label: see plt.{axis}label.", "unlabelled-axis")
