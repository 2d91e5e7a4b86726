"""What the checks of the plots share. Each draws from its own data, so that it depends on no other answer."""

import re
from typing import Any

import numpy as np

from autograder.check import Plot, require

COSTS = 5 + 26 * 0.98 ** np.arange(250)


def require_cost_labels(plot: Plot) -> None:
    plot.require_labels()
    cost, step = "cost|mse|loss|error", "iter|step|epoch"
    x, y = plot.x_label.lower(), plot.y_label.lower()
    is_swapped = re.search(cost, x) and re.search(step, y) and not re.search(cost, y) and not re.search(step, x)
    require(not is_swapped, "The labels are swapped: steps run along x, and the cost up y.", "labels-swapped")


def require_one_plot(series: list[Any], message: str) -> None:
    """Fail unless the series share their axes. On twin axes, with two scales, they cannot be compared."""
    if len({each.figure for each in series}) > 1:
        message += " plt.show(), plt.close() and plt.figure() each end a figure, so do not call them in between."
    require(len({each.axes for each in series}) == 1, message, "separate-plots")
