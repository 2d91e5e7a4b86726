"""plot_cost_curve."""

from plots import COSTS, require_cost_labels

from autograder.check import Student, require


def test_curve(student: Student) -> None:
    """The plot shows the given costs against the step."""
    plot = student.plot_cost_curve.recall_drawing(COSTS)
    require(plot.shows(COSTS), "No curve holds the costs that the function was given.")


def test_labels(student: Student) -> None:
    """Both axes are labelled."""
    require_cost_labels(student.plot_cost_curve.recall_drawing(COSTS))
