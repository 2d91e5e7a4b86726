"""A student's plot as data and words. Pixels are never looked at."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.check.compare import Numbers, close
from autograder.check.failure import Failure, require


@dataclass(frozen=True)
class Plot:
    """All the axes that one call drew, taken together."""

    lines: list[Numbers]  # each of shape (k, 2)
    dots: list[Numbers]  # scatter plots, and markers with no line
    x_label: str
    y_label: str
    y_scale: str
    legend: list[str]

    def shows(self, y: Any, x: Any = None) -> bool:
        """Does a line or a set of dots hold these values? Without `x`, over any increasing x."""
        wanted = np.ravel(y).astype(float)
        for points in self.lines + self.dots:
            if x is None and close(points[:, 1], wanted) and (np.diff(points[:, 0]) > 0).all():
                return True
            if x is not None and close(_sorted(points), _sorted(np.column_stack([np.ravel(x), wanted]))):
                return True
        return False

    def shows_line(self, intercept: float, slope: float) -> bool:
        return any(
            len(points) > 1
            and np.ptp(points[:, 0]) > 0
            and close(points[:, 1], intercept + slope * points[:, 0], atol=1e-6)
            for points in self.lines + self.dots
        )

    def require_labels(self) -> None:
        for axis, label in (("x", self.x_label), ("y", self.y_label)):
            require(label.strip(), f"The {axis} axis has no label: see plt.{axis}label.", "unlabelled-axis")


def _sorted(points: Numbers) -> Numbers:
    return points[np.lexsort(points.T)]


def read_plot(name: str, described: Any) -> Plot:
    try:
        series = [(np.asarray(p, float).reshape(-1, 2), j) for axes in described for p, j in axes["series"]]
        used = [axes for axes in described if axes["series"]]

        def first(key: str) -> str:
            return next((str(axes[key]) for axes in (*used, *described) if axes[key]), "")

        plot = Plot(
            lines=[points for points, joined in series if joined],
            dots=[points for points, joined in series if not joined],
            x_label=first("x_label"),
            y_label=first("y_label"),
            y_scale=first("y_scale"),
            legend=[str(text) for axes in described for text in axes["legend"]],
        )
    except (TypeError, ValueError, LookupError, OverflowError):
        raise Failure(f"What {name} drew could not be read.") from None
    require(series, f"{name} drew nothing. Draw with pyplot, as in plt.plot(...).", "no-plot")
    return plot
