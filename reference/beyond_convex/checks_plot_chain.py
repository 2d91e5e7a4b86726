"""The plot of the gradient against the depth."""

import numpy as np

from autograder.check import Student, points, require

DEPTHS = np.array([2.0, 4, 7, 11])
SLOPES = np.array([-0.3, 0.02, -0.004, 0.0001])


@points(3)
def test_plot_chain(student: Student) -> None:
    """The plot shows the size of each gradient against its depth, on a logarithmic axis."""
    plot = student.plot_chain.recall_drawing(DEPTHS, SLOPES)
    require(not plot.shows(SLOPES, DEPTHS), "A logarithmic axis hides negative values: draw their sizes.", "signs-kept")
    require(plot.shows(abs(SLOPES), DEPTHS), "No curve holds the sizes of the given gradients against the depths.")
    require(plot.y_scale == "log", "The y axis is linear, so small gradients look like 0.", "linear-axis")


@points(1)
def test_plot_chain_labels(student: Student) -> None:
    """Both axes are labelled."""
    student.plot_chain.recall_drawing(DEPTHS, SLOPES).require_labels()
