"""Plain descent on any function."""

import solution
from mistakes import add_path_mistakes
from problems import POINT_2D, POINT_3D, POINT_5D, land_gradient

from autograder.check import Mistakes, Student, expect, points

# gradient, start, learning_rate, n_steps
FOUR_STEPS = (land_gradient, POINT_3D, 0.1, 4)
ONE_STEP = (land_gradient, POINT_2D, 0.23, 1)
FIVE_COORDINATES = (land_gradient, POINT_5D, 0.05, 6)
SETTLES = (land_gradient, POINT_2D, 0.2, 60)
BOUNCES = (land_gradient, POINT_3D, 0.9, 8)
SHORT_RUNS = [FOUR_STEPS, ONE_STEP, FIVE_COORDINATES]

MISTAKES = Mistakes("descend", on=SHORT_RUNS)
add_path_mistakes(MISTAKES, solution.descend)


@points(8)
def test_descend(student: Student) -> None:
    """descend returns the start and every point after it, for any function and any number of coordinates."""
    expect(student.descend, like=solution.descend, on=SHORT_RUNS, mistakes=MISTAKES)


@points(4)
def test_descend_to_the_end(student: Student) -> None:
    """It takes all the steps, whether the point has come to rest or still jumps about."""
    expect(student.descend, like=solution.descend, on=[SETTLES, BOUNCES], mistakes=MISTAKES)
