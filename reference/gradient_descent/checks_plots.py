"""Plots are drawn from the checks' own data, so that they depend on no other answer."""

import re

import numpy as np

from autograder.check import (
    Failure,
    points,
    require,
)

COSTS = 5 + 26 * 0.98 ** np.arange(250)
POINTS = np.array([2.5, -1.0, 4.0, 0.5, 6.0]), np.array([3.0, 7.5, 1.0, 4.5, -2.0])
LINES = np.array([4.0, -0.5]), np.array([5.9, -1.3])
HISTORIES = {
    0.3: COSTS[:6] / np.arange(1, 7),
    0.02: COSTS,
    0.9: np.geomspace(31, 1e9, 6),
    0.7: np.geomspace(31, 4e6, 6),
}


def require_cost_labels(plot):
    plot.require_labels()
    cost, step = "cost|mse|loss|error", "iter|step|epoch"
    swapped = re.search(cost, plot.x_label.lower()) and not re.search(cost, plot.y_label.lower())
    swapped = swapped and re.search(step, plot.y_label.lower()) and not re.search(step, plot.x_label.lower())
    require(not swapped, "The labels are swapped: steps run along x, and the cost up y.", "labels-swapped")


def require_one_plot(series, message):
    """Twin axes do not count as one plot here: on two scales, the series cannot be compared."""
    if len({each.figure for each in series}) > 1:
        message += " plt.show(), plt.close() and plt.figure() each end a figure, so do not call them in between."
    require(len({each.axes for each in series}) == 1, message, "separate-plots")


@points(1, cell="check_plot_cost_curve")
def test_cost_curve(student):
    """The plot shows the given costs against the step."""
    require(
        student.plot_cost_curve.recall_drawing(COSTS).shows(COSTS),
        "No curve holds the costs that the function was given.",
    )


@points(1, cell="check_plot_cost_curve")
def test_cost_curve_labels(student):
    """Both axes are labelled."""
    require_cost_labels(student.plot_cost_curve.recall_drawing(COSTS))


@points(2, cell="check_plot_fit")
def test_fit(student):
    """One plot shows the points, the line of theta and the line of theta_exact."""
    plot = student.plot_fit.recall_drawing(*POINTS, *LINES)
    drawn = [plot.shows(POINTS[1], POINTS[0]), *(plot.shows_line(*line) for line in LINES)]
    require(drawn[0], "The points (x, y) that the function was given are not drawn.")
    for name, line in zip(("theta", "theta_exact"), drawn[1:], strict=True):
        require(line, f"No line has the intercept {name}[0] and the slope {name}[1].")
    require_one_plot(drawn, "The points and the lines are not in one plot.")


@points(1, cell="check_plot_fit")
def test_fit_labels(student):
    """Both axes are labelled, and a legend tells the lines apart."""
    plot = student.plot_fit.recall_drawing(*POINTS, *LINES)
    plot.require_labels()
    lines = [plot.shows_line(*line) for line in LINES]
    if all(lines):  # a wrong line is charged above
        ours, exact = (" ".join(line.names).lower() for line in lines)
        require(ours and exact and ours != exact, "There is no legend that tells the two lines apart.", "no-legend")
        sounds_exact = [bool(re.search("exact|normal|closed|analytic", name)) for name in (ours, exact)]
        require(sounds_exact != [True, False], "The legend gives each line the other's name.", "legend-mixed-up")
    else:
        require(sum(bool(each.names) for each in plot.series) > 1, "There is no legend for the lines.", "no-legend")


def rate_curves(plot):
    """The curve of each rate, and whether the student took the logarithms themselves."""
    for log in (np.log10, np.log):
        curves = [plot.shows(log(costs)) for costs in HISTORIES.values()]
        if all(curves):
            return curves, True
    return [plot.shows(costs) for costs in HISTORIES.values()], False


@points(2, cell="check_plot_rates")
def test_rates(student):
    """One plot shows each rate's costs, on a logarithmic axis."""
    plot = student.plot_rates.recall_drawing(HISTORIES)
    curves, are_logarithms = rate_curves(plot)
    require(all(curves), "Not every history that the function was given is drawn.")
    require_one_plot(curves, "The curves are not all in one plot.")
    if plot.y_scale != "log" and not are_logarithms:
        raise Failure("The cost axis is linear, so a diverging curve flattens the rest.", "linear-axis", credit=0.5)


def rates_in(names):
    return {float(rate) for name in names for rate in re.findall(r"\d*\.?\d+(?:e[-+]?\d\d?)?", name.replace(",", "."))}


@points(1, cell="check_plot_rates")
def test_rates_labels(student):
    """Both axes are labelled, and a legend names each rate."""
    plot = student.plot_rates.recall_drawing(HISTORIES)
    require_cost_labels(plot)
    named = rates_in(name for each in plot.series for name in each.names)
    require(named & set(HISTORIES), "There is no legend that gives each curve's rate.", "no-legend")
    for rate, curve in zip(HISTORIES, rate_curves(plot)[0], strict=True):
        fits = not curve or rates_in(curve.names) & set(HISTORIES) == {rate}
        require(fits, "The legend does not give every curve its own rate.", "legend-mixed-up")
