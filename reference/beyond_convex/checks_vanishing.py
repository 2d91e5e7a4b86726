"""The question on why gradients vanish."""

from autograder.check import Option, Student, choice

WRONG = {
    "b": Option("vanishing-means-optimal", "A tiny gradient can also mean that the signal is lost on the way."),
    "c": Option("vanishing-is-rounding", "The exact derivative is that small. More digits would not change it."),
}


def test_vanishing(student: Student) -> None:
    """You know why gradients vanish along a chain."""
    choice(student["vanishing"], right="a", wrong=WRONG)
