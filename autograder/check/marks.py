"""The marker that gives a check its points."""

import pytest

MARKER = "points(worth, cell): what a hidden check is worth, and the grade cell that it counts for"


def points(worth: float, *, cell: str) -> pytest.MarkDecorator:
    """Make a test a hidden check. Its docstring is the sentence that the student reads."""
    return pytest.mark.points(worth, cell)


def marked(item: pytest.Item) -> tuple[float, str] | None:
    marker = item.get_closest_marker("points")
    return (marker.args[0], marker.args[1]) if marker else None
