"""The choice `remedies`. The written answer beside it is marked by rubric.toml."""

from autograder.check import Option, Student, choice


def test_remedies(student: Student) -> None:
    """You know two remedies for a cost that falls very slowly."""
    wrong = {
        "a": Option(
            "stuck-in-local-minimum", "This cost has no local minimum to be stuck in, and it is still falling."
        ),
        "c": Option("lower-the-rate", "A lower rate cures a cost that rises. It makes a slow descent slower."),
        "e": Option("tighten-the-tolerance", "The tolerance says when to stop. It makes no step any longer."),
    }
    choice(student["remedies"], right="bd", neutral="f", wrong=wrong)
