"""The gradient of logistic regression."""

import numpy as np
import solution
from mistakes import add_logistic_mistakes
from problems import labelled_rows
from streams import stream

from autograder.check import Mistakes, Student, expect

# X, y, theta
THREE_PARAMETERS = (*labelled_rows(9, 3), stream("theta for 9 rows").randn(3))
TWO_PARAMETERS = (*labelled_rows(20, 2), stream("theta for 20 rows").randn(2))
FIVE_PARAMETERS = (*labelled_rows(6, 5), stream("theta for 6 rows").randn(5))
LARGE_THETA = (*labelled_rows(9, 3), np.array([-4.0, 6, 3]))
PROBES = [THREE_PARAMETERS, TWO_PARAMETERS, FIVE_PARAMETERS, LARGE_THETA]

MISTAKES = Mistakes("logistic_gradient", on=PROBES)
add_logistic_mistakes(MISTAKES, using=lambda gradient: gradient)


def test_logistic_gradient(student: Student) -> None:
    """logistic_gradient gives the slope of the mean cross-entropy."""
    expect(student.logistic_gradient, like=solution.logistic_gradient, on=PROBES, mistakes=MISTAKES)
