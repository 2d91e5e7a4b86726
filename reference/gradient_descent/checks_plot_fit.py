"""plot_fit."""

import re

import numpy as np
from plots import require_one_plot

from autograder.check import Student, points, require

POINTS = np.array([2.5, -1.0, 4.0, 0.5, 6.0]), np.array([3.0, 7.5, 1.0, 4.5, -2.0])
LINES = np.array([4.0, -0.5]), np.array([5.9, -1.3])


@points(2)
def test_fit(student: Student) -> None:
    """One plot shows the points, the line of theta and the line of theta_exact."""
    plot = student.plot_fit.recall_drawing(*POINTS, *LINES)
    drawn = [plot.shows(POINTS[1], POINTS[0]), *(plot.shows_line(*line) for line in LINES)]
    require(drawn[0], "The points (x, y) that the function was given are not drawn.")
    for name, line in zip(("theta", "theta_exact"), drawn[1:], strict=True):
        require(line, f"No line has the intercept {name}[0] and the slope {name}[1].")
    require_one_plot(drawn, "The points and the lines are not in one plot.")


@points(1)
def test_fit_labels(student: Student) -> None:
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
