"""The marker that gives a check its points."""

import pytest


def points(worth: float, *, cell: str) -> pytest.MarkDecorator:
    """Make a test a hidden check that counts for a grade cell. Its docstring is the sentence that the student reads.

    Example:
        @points(3, cell="check_mean")
        def test_mean(student):
            '''mean gives the mean of lists of any length.'''
            expect(student.mean, like=solution.mean, on=SAMPLES)
    """
    return pytest.mark.points(worth, cell)
