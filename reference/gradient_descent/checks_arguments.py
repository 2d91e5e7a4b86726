"""No function changes its arguments. One that the notebook does not have is passed over."""

import numpy as np
import solution
from edition import rate
from problems import SMALL, WIDE
from purity import require_unchanged
from streams import stream

from autograder.check import Student, points

RNG = np.random.default_rng(7)
FEATURES = stream("features to leave alone").normal(50, 9, (7, 3))
PROBES = {
    "compute_cost": SMALL,
    "compute_gradient": SMALL,
    "normal_equation": SMALL[:2],
    "batch_gradient_descent": (*SMALL, rate(0.07), 4),
    "descend_until_converged": (*WIDE, rate(0.04), 0.02, 3),
    "stochastic_gradient_descent": (*WIDE, rate(0.01), 2, RNG),
    "minibatch_gradient_descent": (*WIDE, rate(0.01), 2, 4, RNG),
    "standardize": (FEATURES,),
    "predict": (FEATURES[:4, :2], np.array([48.0, 53]), np.array([7.0, 11]), SMALL[2]),
}


@points(slips=(0,))
def test_arguments_are_left_alone(student: Student) -> None:
    """None of your functions changes an array that it is given."""
    require_unchanged(student, solution, PROBES)
