"""The findings of the experiment on the number of steps."""

from functools import partial

import solution
from experiments import gap_after_50, student_id, within

from autograder.check import Option, Student, choice, finding


def test_gap(student: Student) -> None:
    """You measure the gap to the optimum after 50 steps."""
    hint = "Take the larger of the two distances, in the intercept and in the slope."
    measure = partial(gap_after_50, student_id(student))
    finding(student, "gap_after_50", like=solution, measure=measure, agrees=within(share=0.05), hint=hint)


def test_more_steps(student: Student) -> None:
    """You know what still more steps would do."""
    wrong = {
        "a": Option("cost-reaches-zero", "The points do not lie on one line, so even the best line has a cost."),
        "b": Option("overshoots-later", "At the optimum the gradient is zero, so nothing carries theta past it."),
    }
    choice(student["more_steps"], right="c", wrong=wrong)
