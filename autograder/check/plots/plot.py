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
    """This holds all the figures that one call drew.

    Figures and panels with nothing on them do not count. Each `shows` method returns what matches, or `None`.

    Example:
        plot = student.plot_costs.draw([9.0, 4.0, 2.0])
        require(plot.shows([9.0, 4.0, 2.0]), "No curve holds the given costs.")
    """

    series: list[Series]
    """These are the lines and the sets of dots. Each has its `points`, its `panel`, and its `names` in the legend."""
    bars: list[Bars]
    """These are the sets of bars in bar charts and histograms."""
    matrices: list[Matrix]
    """These are the images and heatmaps."""
    title: str
    """This is the text of the title."""
    x_label: str
    """This is the label of the x axis."""
    y_label: str
    """This is the label of the y axis."""
    x_scale: str
    """This is the scale of the x axis, such as "linear" or "log"."""
    y_scale: str
    """This is the scale of the y axis."""
    figure_count: int
    """This is the number of figures."""
    panel_count: int
    """This is the number of panels. Colour bars and twin axes are not panels."""

    def shows(self, y: Any, x: Any = None) -> Series | None:
        """Find the line or the dots that have these points, in any order.

        If you leave `x` out, the values of `y` must come in order, over increasing x. Both may be dates or categories.
        NaN stands for a gap in a line.

        Example:
            require(plot.shows([1, 4, 9], x=[1, 2, 3]), "No curve shows the squares.")
        """
        if x is None:
            return next((each for each in self.series if each.has_values(y)), None)
        return next((each for each in self.series if each.has_points(x, y)), None)

    def shows_line(self, intercept: float, slope: float) -> Series | None:
        """Find the line or the dots that lie on this straight line.

        Example:
            require(plot.shows_line(intercept=1, slope=2), "The fitted line is not drawn.")
        """
        return next((each for each in self.series if each.lies_on(intercept, slope)), None)

    def shows_bars(self, heights: Any, labels: Any = None, *, rtol: float = RTOL, atol: float = ATOL) -> Bars | None:
        """Find the bars that have these heights.

        With `labels`, the bars may stand in any order. Without them, the heights must come in order along the axis. A
        label is a category, a date or a number. Ask for one layer or one group at a time, or for the totals of a stack.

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
        """Find the image or heatmap that shows these values.

        NaN stands for a masked cell. Colour values may go up to 1 or up to 255.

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
        """Fail the check unless both axes have a label.

        Example:
            plot.require_labels()
        """
        for axis, label in (("x", self.x_label), ("y", self.y_label)):
            require(label.strip(), f"The {axis} axis has no label: see plt.{axis}label.", "unlabelled-axis")
