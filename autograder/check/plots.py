"""A student's plot as data and words. Pixels are never looked at."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.check.compare import Numbers, close
from autograder.check.failure import Failure, require


@dataclass(frozen=True, eq=False)
class Series:
    """One line, or one set of dots."""

    points: Numbers  # of shape (k, 2)
    panel: int  # which of the axes holds it
    names: list[str]  # the entries of a legend that look like it


@dataclass(frozen=True)
class Plot:
    """All the axes that one call drew, taken together.

    Example:
        plot = student.plot_costs.draw([9.0, 4.0, 2.0])
        require(plot.shows([9.0, 4.0, 2.0]), "No curve holds the given costs.")
    """

    series: list[Series]
    x_label: str
    y_label: str
    y_scale: str

    def shows(self, y: Any, x: Any = None) -> Series | None:
        """Find the series of these points, in any order. Without `x`: of these values in order, over increasing x."""
        wanted = np.ravel(y).astype(float)
        for each in self.series:
            if x is None and close(each.points[:, 1], wanted) and (np.diff(each.points[:, 0]) > 0).all():
                return each
            if x is not None and close(_sorted(each.points), _sorted(np.column_stack([np.ravel(x), wanted]))):
                return each
        return None

    def shows_line(self, intercept: float, slope: float) -> Series | None:
        """Find the series that lies on this straight line."""
        for each in self.series:
            x, y = each.points.T
            if len(x) > 1 and np.ptp(x) > 0 and close(y, intercept + slope * x, atol=1e-6):
                return each
        return None

    def require_labels(self) -> None:
        """Fail the check unless both axes have a label."""
        for axis, label in (("x", self.x_label), ("y", self.y_label)):
            require(label.strip(), f"The {axis} axis has no label: see plt.{axis}label.", "unlabelled-axis")


def _sorted(points: Numbers) -> Numbers:
    return points[np.lexsort(points.T)]


def _drawn(points: Numbers) -> Numbers:
    """Drop the gaps with which pandas pads a short column."""
    return points[~np.isnan(points).any(axis=1)]


def read_plot(name: str, described: Any) -> Plot:
    """Build a Plot from the kernel's untrusted description of what the function `name` drew. Raises Failure."""
    try:
        series = [
            Series(_drawn(np.asarray(points, float).reshape(-1, 2)), panel, list(map(str, names)))
            for panel, axes in enumerate(described)
            for points, names in axes["series"]
        ]
        used = [axes for axes in described if axes["series"]]

        def first(key: str) -> str:
            return next((str(axes[key]) for axes in (*used, *described) if axes[key]), "")

        scale = "log" if any(str(axes["y_scale"]) in ("log", "symlog") for axes in used) else first("y_scale")
        plot = Plot(series, first("x_label"), first("y_label"), scale)
    except (TypeError, ValueError, LookupError, OverflowError):
        raise Failure(f"What {name} drew could not be read.") from None
    require(series, f"{name} drew nothing. Draw with pyplot, as in plt.plot(...).", "no-plot")
    return plot
