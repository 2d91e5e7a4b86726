"""Slopes by central differences."""

import numpy as np
import solution
from credit import IDEA_OR_SLIP, SLIP, WRONG_IDEA
from problems import POINT_2D, POINT_3D, POINT_5D, land
from selfcheck import HINTS
from solution import Array, Landscape

from autograder.check import Mistakes, Student, expect

# f, point, h. Each h is large, so that other differences give other numbers.
MEDIUM_H = (land, POINT_3D, 0.1)
LARGE_H = (land, POINT_2D, 0.3)
SMALL_H = (land, POINT_5D, 0.02)
PROBES = [MEDIUM_H, LARGE_H, SMALL_H]

MISTAKES = Mistakes("numerical_gradient", on=PROBES)


@MISTAKES.add("one-sided", HINTS["one-sided"], **WRONG_IDEA)
def forward_difference(f: Landscape, point: Array, h: float) -> Array:
    return np.array([(f(point + step) - f(point)) / h for step in h * np.eye(len(point))])


@MISTAKES.add("one-sided", HINTS["one-sided"], **WRONG_IDEA)
def backward_difference(f: Landscape, point: Array, h: float) -> Array:
    return forward_difference(f, point, -h)


@MISTAKES.add("width-is-h", HINTS["width-is-h"], **SLIP)
def divided_by_h(f: Landscape, point: Array, h: float) -> Array:
    return 2 * solution.numerical_gradient(f, point, h)


@MISTAKES.add("all-at-once", HINTS["all-at-once"], **IDEA_OR_SLIP)
def one_slope(f: Landscape, point: Array, h: float) -> float:
    return (f(point + h) - f(point - h)) / (2 * h)


@MISTAKES.add("all-at-once", HINTS["all-at-once"], **IDEA_OR_SLIP)
def one_slope_repeated(f: Landscape, point: Array, h: float) -> Array:
    return np.full(len(point), one_slope(f, point, h))


def test_numerical_gradient(student: Student) -> None:
    """numerical_gradient gives the central difference in each coordinate, for the given h."""
    expect(student.numerical_gradient, like=solution.numerical_gradient, on=PROBES, mistakes=MISTAKES)
