"""The choice `zero_start`. The written answer beside it is marked by rubric.toml."""

from autograder.check import Option, Student, choice


def test_zero_start(student: Student) -> None:
    """You know whether a start at zero works for linear regression."""
    wrong = {
        "a": Option("zeros-wipe-out-inputs", "The predictions are 0, but the gradient is made of errors and inputs."),
        "b": Option(
            "symmetry-must-be-broken",
            "That is true of a network's hidden units. Here each parameter has its own column, and so its own slope.",
        ),
        "d": Option("worse-local-minimum", "This cost is a single bowl: it has no other minimum to fall into."),
    }
    choice(student["zero_start"], right="c", wrong=wrong)
