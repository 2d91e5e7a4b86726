"""Descent at a rate that decays."""

from collections.abc import Callable

import numpy as np
import solution
from credit import IDEA_OR_SLIP, SLIP
from mistakes import add_path_mistakes
from problems import POINT_2D, POINT_3D, POINT_5D, land_gradient
from selfcheck import HINTS
from solution import Array, Gradient

from autograder.check import Mistakes, Student, expect, points

# gradient, start, initial_rate, decay, n_steps
SOME_DECAY = (land_gradient, POINT_3D, 0.2, 0.6, 4)
FAST_DECAY = (land_gradient, POINT_2D, 0.1, 2.0, 6)
SLOW_DECAY = (land_gradient, POINT_5D, 0.3, 0.05, 3)
NO_DECAY = (land_gradient, POINT_2D, 0.2, 0.0, 3)
ONE_STEP = (land_gradient, POINT_3D, 0.1, 0.7, 1)
SETTLES = (land_gradient, POINT_2D, 0.25, 0.01, 50)
SHORT_RUNS = [SOME_DECAY, FAST_DECAY, SLOW_DECAY]
EDGES = [NO_DECAY, ONE_STEP, SETTLES]


def dividing_by(divisor: Callable[[float, int], float]) -> Callable[..., Array]:
    """Make a descent whose step k has the initial rate divided by `divisor(decay, k)`."""

    def descent(gradient: Gradient, start: Array, initial_rate: float, decay: float, n_steps: int) -> Array:
        path = [start]
        for k in range(n_steps):
            path.append(path[-1] - initial_rate / divisor(decay, k) * gradient(path[-1]))
        return np.array(path)

    return descent


MISTAKES = Mistakes("decaying_descent", on=SHORT_RUNS)
add_path_mistakes(MISTAKES, solution.decaying_descent)
MISTAKES.add("no-decay", HINTS["no-decay"], dividing_by(lambda decay, k: 1), **IDEA_OR_SLIP)
MISTAKES.add("decay-starts-late", HINTS["decay-starts-late"], dividing_by(lambda decay, k: 1 + decay * (k + 1)), **SLIP)
MISTAKES.add(
    "decay-compounds",
    HINTS["decay-compounds"],
    dividing_by(lambda decay, k: float(np.prod(1 + decay * np.arange(k + 1)))),
    **SLIP,
)


@points(8)
def test_decaying_descent(student: Student) -> None:
    """Step k uses the initial rate divided by 1 + decay × k."""
    expect(student.decaying_descent, like=solution.decaying_descent, on=SHORT_RUNS, mistakes=MISTAKES)


@points(2)
def test_decaying_descent_edges(student: Student) -> None:
    """The first step has the full rate, so has every step at decay 0, and it takes all the steps."""
    expect(student.decaying_descent, like=solution.decaying_descent, on=EDGES, mistakes=MISTAKES)
