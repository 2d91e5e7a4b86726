"""The marker that says what a check is worth, where it counts, and how long it may take."""

import pytest


def points(
    worth: float | None = None,
    *,
    cell: str | None = None,
    seconds: float | None = None,
    slips: tuple[float, ...] | None = None,
) -> pytest.MarkDecorator:
    """Set the points, the cell or the time limit of a check.

    `worth` is the number of points. The checks of a cell that have no `worth` share the rest of its points. `cell` is
    the grade id of the test cell. Without it, `test_mean` counts for `check_mean`. `seconds` is the time limit for
    each call that the check makes.

    `slips` gives the shares of the cell's points that an answer keeps with one slip and with two slips. The default is
    `(0.6, 0.3)`, and `()` turns the repair search off. See docs/slips.md.

    Example:
        @points(3, cell="check_mean")
        def test_mean(student):
            '''mean gives the mean of lists of any length.'''
            expect(student.mean, like=solution.mean, on=SAMPLES)
    """
    if slips is not None and not (isinstance(slips, tuple | list) and _are_falling_shares(slips)):
        raise ValueError("slips must be a tuple of at most two shares below 1, the larger first, such as (0.6, 0.3)")
    return pytest.mark.points(worth, cell, seconds, slips)


def _are_falling_shares(shares: tuple[float, ...]) -> bool:
    are_shares = all(isinstance(share, int | float) and 0 <= share < 1 for share in shares)
    return are_shares and len(shares) <= 2 and list(shares) == sorted(shares, reverse=True)
