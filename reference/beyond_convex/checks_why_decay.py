"""The question on why a rate should decay."""

from autograder.check import Option, Student, choice

WRONG = {
    "a": Option("noise-fades", "The noise in the gradient is the same to the end. What multiplies it?"),
    "c": Option("decay-is-always-faster", "Smaller steps are slower. If the rate decays too fast, you never arrive."),
}


def test_why_decay(student: Student) -> None:
    """You know why a decaying rate lets SGD settle."""
    choice(student["why_decay"], right="b", wrong=WRONG)
