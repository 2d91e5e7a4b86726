"""compute_cost. Its named mistakes are in mistakes.py, since the loops can repeat them."""

import solution
from mistakes import WRONG_COSTS, hint
from problems import EXACT, LINE, ORDINARY, SMALL, UNUSUAL, WIDE, off_optimum

from autograder.check import Mistakes, Student, expect, points

PERFECT_FIT = off_optimum(EXACT, 0)
TINY_ERRORS = (SMALL[0], 1e-5 * SMALL[1], 1e-5 * SMALL[2])
HUGE_ERRORS = (SMALL[0], 1e12 * SMALL[1], 1e12 * SMALL[2])

MISTAKES = Mistakes("compute_cost", on=ORDINARY)
for name, credit, cost in WRONG_COSTS:
    MISTAKES.add(name, hint(name), cost, **credit)


@points(4)
def test_cost(student: Student) -> None:
    """compute_cost gives the cost that the formula defines."""
    expect(student.compute_cost, like=solution.compute_cost, on=[SMALL, LINE, WIDE], mistakes=MISTAKES)


@points(3)
def test_cost_in_general(student: Student) -> None:
    """It is right for any number of rows and columns, and for tiny and huge errors."""
    expect(student.compute_cost, like=solution.compute_cost, on=[*ORDINARY, *UNUSUAL, PERFECT_FIT], mistakes=MISTAKES)
    expect(student.compute_cost, like=solution.compute_cost, on=[TINY_ERRORS, HUGE_ERRORS], mistakes=MISTAKES, atol=0)
