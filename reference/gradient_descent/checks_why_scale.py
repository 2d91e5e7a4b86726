"""The choice `why_scale`. The written answer beside it is marked by rubric.toml."""

from autograder.check import Option, Student, choice


def test_why_scale(student: Student) -> None:
    """You know why scaling the features helps."""
    wrong = {
        "b": Option("scaling-avoids-local-optima", "The cost is one bowl before scaling and after. Its shape changes."),
        "c": Option("scaling-makes-steps-cheaper", "A step takes the same arithmetic. You need fewer steps."),
        "d": Option("scaling-fixes-singularity", "Columns that depend on each other still do so after scaling."),
    }
    choice(student["why_scale"], right="a", wrong=wrong)
