"""plot_rates."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from plots import COSTS, require_cost_labels, require_one_plot

from autograder.check import Failure, Plot, Student, points, require

HISTORIES = {
    0.3: COSTS[:6] / np.arange(1, 7),
    0.02: COSTS,
    0.9: np.geomspace(31, 1e9, 6),
    0.7: np.geomspace(31, 4e6, 6),
}


def rate_curves(plot: Plot) -> tuple[list[Any], bool]:
    """Return the curve of each rate, and whether the student took the logarithms themselves."""
    for log in (np.log10, np.log):
        curves = [plot.shows(log(costs)) for costs in HISTORIES.values()]
        if all(curves):
            return curves, True
    return [plot.shows(costs) for costs in HISTORIES.values()], False


@points(2)
def test_rates(student: Student) -> None:
    """One plot shows each rate's costs, on a logarithmic axis."""
    plot = student.plot_rates.recall_drawing(HISTORIES)
    curves, are_logarithms = rate_curves(plot)
    require(all(curves), "Not every history that the function was given is drawn.")
    require_one_plot(curves, "The curves are not all in one plot.")
    if plot.y_scale != "log" and not are_logarithms:
        raise Failure("The cost axis is linear, so a diverging curve flattens the rest.", "linear-axis", credit=0.5)


def rates_in(names: Iterable[str]) -> set[float]:
    return {float(rate) for name in names for rate in re.findall(r"\d*\.?\d+(?:e[-+]?\d\d?)?", name.replace(",", "."))}


@points(1)
def test_rates_labels(student: Student) -> None:
    """Both axes are labelled, and a legend names each rate."""
    plot = student.plot_rates.recall_drawing(HISTORIES)
    require_cost_labels(plot)
    named = rates_in(name for each in plot.series for name in each.names)
    require(named & set(HISTORIES), "There is no legend that gives each curve's rate.", "no-legend")
    for rate, curve in zip(HISTORIES, rate_curves(plot)[0], strict=True):
        fits = not curve or rates_in(curve.names) & set(HISTORIES) == {rate}
        require(fits, "The legend does not give every curve its own rate.", "legend-mixed-up")
