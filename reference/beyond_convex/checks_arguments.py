"""No function changes its arguments. One that the notebook does not have is passed over."""

import solution
from problems import POINT_3D, labelled_rows, land, land_gradient
from purity import require_unchanged
from streams import stream

from autograder.check import Student, points

PROBES = {
    "descend": (land_gradient, POINT_3D, 0.1, 4),
    "momentum_descent": (land_gradient, POINT_3D, 0.1, 0.7, 4),
    "best_of_restarts": (land, land_gradient, stream("starts to leave alone").uniform(-3, 3, (4, 2)), 0.15, 9),
    "decaying_descent": (land_gradient, POINT_3D, 0.2, 0.6, 4),
    "numerical_gradient": (land, POINT_3D, 0.1),
    "gradient_is_right": (land, land_gradient, POINT_3D),
    "logistic_gradient": (*labelled_rows(9, 3), POINT_3D),
    "fit_logistic": (*labelled_rows(9, 3), 0.5, 3),
    "chain_gradient": (POINT_3D, 0.4),
}


@points(slips=(0,))
def test_arguments(student: Student) -> None:
    """None of your functions changes an array that it is given."""
    require_unchanged(student, solution, PROBES)
