"""The marker that says what a check is worth, where it counts, and how long it may take."""

import pytest


def points(
    worth: float | None = None, *, cell: str | None = None, seconds: float | None = None
) -> pytest.MarkDecorator:
    """Set what a hidden check does not take from the notebook. Its docstring is the sentence that the student reads.

    Without `worth`, the checks of a cell share what is left of its points. Without `cell`, `test_mean` counts for
    `check_mean`. `seconds` is the time limit for each of the check's calls.

    Example:
        @points(3, cell="check_mean")
        def test_mean(student):
            '''mean gives the mean of lists of any length.'''
            expect(student.mean, like=solution.mean, on=SAMPLES)
    """
    return pytest.mark.points(worth, cell, seconds)
