"""Descent with momentum."""

import numpy as np
import solution
from credit import IDEA_OR_SLIP, SLIP, WRONG_IDEA
from mistakes import add_path_mistakes
from problems import POINT_2D, POINT_3D, POINT_5D, land_gradient
from selfcheck import HINTS
from solution import Array, Gradient

from autograder.check import Mistakes, Student, expect, points

# gradient, start, learning_rate, momentum, n_steps
SOME_MOMENTUM = (land_gradient, POINT_3D, 0.1, 0.7, 4)
LITTLE_MOMENTUM = (land_gradient, POINT_2D, 0.2, 0.35, 6)
MUCH_MOMENTUM = (land_gradient, POINT_5D, 0.05, 0.9, 3)
NO_MOMENTUM = (land_gradient, POINT_2D, 0.2, 0.0, 3)
ONE_STEP = (land_gradient, POINT_3D, 0.1, 0.7, 1)
SETTLES = (land_gradient, POINT_2D, 0.2, 0.2, 50)
SHORT_RUNS = [SOME_MOMENTUM, LITTLE_MOMENTUM, MUCH_MOMENTUM]
EDGES = [NO_MOMENTUM, ONE_STEP, SETTLES]

MISTAKES = Mistakes("momentum_descent", on=SHORT_RUNS)
add_path_mistakes(MISTAKES, solution.momentum_descent)


@MISTAKES.add("velocity-forgotten", HINTS["velocity-forgotten"], **IDEA_OR_SLIP)
def velocity_forgotten(gradient: Gradient, start: Array, rate: float, momentum: float, n_steps: int) -> Array:
    return solution.descend(gradient, start, rate, n_steps)


@MISTAKES.add("damped-gradient", HINTS["damped-gradient"], **IDEA_OR_SLIP)
def damped_gradient(gradient: Gradient, start: Array, rate: float, momentum: float, n_steps: int) -> Array:
    return solution.momentum_descent(gradient, start, (1 - momentum) * rate, momentum, n_steps)


@MISTAKES.add("old-velocity", HINTS["old-velocity"], **SLIP)
def old_velocity(gradient: Gradient, start: Array, rate: float, momentum: float, n_steps: int) -> Array:
    path, velocity = [start], np.zeros(len(start))
    for _ in range(n_steps):
        path.append(path[-1] + velocity)
        velocity = momentum * velocity - rate * gradient(path[-2])
    return np.array(path)


@MISTAKES.add(
    "look-ahead",
    "Your path is that of Nesterov's method, which takes the gradient a step ahead. Take it at the current point.",
    **WRONG_IDEA,
)
def look_ahead(gradient: Gradient, start: Array, rate: float, momentum: float, n_steps: int) -> Array:
    path, velocity = [start], np.zeros(len(start))
    for _ in range(n_steps):
        velocity = momentum * velocity - rate * gradient(path[-1] + momentum * velocity)
        path.append(path[-1] + velocity)
    return np.array(path)


@points(9)
def test_momentum_descent(student: Student) -> None:
    """Each move is the old velocity times the momentum, plus a step against the gradient."""
    expect(student.momentum_descent, like=solution.momentum_descent, on=SHORT_RUNS, mistakes=MISTAKES)


@points(3)
def test_momentum_descent_edges(student: Student) -> None:
    """It starts at rest, is plain descent at momentum 0, and takes all the steps."""
    expect(student.momentum_descent, like=solution.momentum_descent, on=EDGES, mistakes=MISTAKES)
