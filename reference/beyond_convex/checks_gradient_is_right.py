"""The gradient checker."""

from collections.abc import Callable

import numpy as np
import solution
from credit import IDEA_OR_SLIP, SLIP, UNDONE_OR_SLIP
from problems import POINT_2D, POINT_3D, POINT_5D, land, land_gradient
from selfcheck import HINTS
from solution import Array, Gradient, Landscape

from autograder.check import Mistakes, Student, expect


def off_by(*errors: float) -> tuple[Landscape, Gradient, Array]:
    """Make a probe whose gradient has these errors in its three entries."""
    return land, lambda point: land_gradient(point) + errors, POINT_3D


# f, gradient, point
EXACT = [(land, land_gradient, point) for point in (POINT_3D, POINT_2D, POINT_5D)]
ONE_ENTRY_WRONG = [off_by(0.5, 0, 0), off_by(0, -0.5, 0)]
JUST_OVER_THE_LIMIT = [off_by(0, 0, 2e-4), off_by(0, -2e-4, 0)]
ERRORS_CANCEL = off_by(0.3, -0.3, 0)
ALL_WRONG = off_by(1, 1, 1)
WITHIN_THE_LIMIT = [off_by(7e-5, -7e-5, 7e-5), off_by(0, 0, 1e-6)]
PROBES = [*EXACT, *ONE_ENTRY_WRONG, *JUST_OVER_THE_LIMIT, ERRORS_CANCEL, ALL_WRONG, *WITHIN_THE_LIMIT]


def judging(size: Callable[[Array], float]) -> Callable[..., bool]:
    """Make a checker that compares `size(errors)` with the limit."""
    return lambda f, gradient, point: bool(size(gradient(point) - solution.numerical_gradient(f, point, 1e-5)) <= 1e-4)


MISTAKES = Mistakes("gradient_is_right", on=PROBES)
MISTAKES.add("no-absolute-value", HINTS["no-absolute-value"], judging(lambda errors: errors.max()), **SLIP)
MISTAKES.add("no-absolute-value", HINTS["no-absolute-value"], judging(lambda errors: -errors.min()), **SLIP)
MISTAKES.add(
    "any-entry",
    "Your function accepts a gradient if one entry is close. Every entry has to be close.",
    judging(lambda errors: np.abs(errors).min()),
    **IDEA_OR_SLIP,
)
MISTAKES.add(
    "exact-equality",
    "Your function rejects every gradient here. A numerical slope is never exact, so allow the stated difference.",
    judging(lambda errors: np.inf),
    **UNDONE_OR_SLIP,
)


def test_gradient_is_right(student: Student) -> None:
    """gradient_is_right accepts right gradients, and rejects one with any entry off by more than 1e-4."""
    expect(student.gradient_is_right, like=solution.gradient_is_right, on=PROBES, mistakes=MISTAKES)
