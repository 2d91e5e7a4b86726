import pytest

from autograder.check import Failure
from autograder.check.plots import read_plot


def plot(*points, x_label="x"):
    return read_plot("f", [{"series": [(points, ["line"])], "x_label": x_label, "y_label": "y", "y_scale": "linear"}])


def test_values_alone_must_come_in_order_over_increasing_x():
    assert plot((0, 9), (5, 4)).shows([9, 4]).names == ["line"]
    assert plot((0, 9), (5, 4)).shows([4, 9]) is None
    assert plot((5, 9), (0, 4)).shows([9, 4]) is None


def test_points_may_come_in_any_order():
    assert plot((0, 9), (5, 4)).shows([4, 9], x=[5, 0])
    assert plot((0, 9), (5, 4)).shows([4, 9], x=[0, 5]) is None


def test_a_line_needs_two_different_points_on_it():
    assert plot((0, 1), (2, 7)).shows_line(1, 3)
    assert plot((0, 1), (2, 8)).shows_line(1, 3) is None
    assert plot((0, 1), (0, 1)).shows_line(1, 3) is None


def test_a_blank_label_is_no_label():
    with pytest.raises(Failure, match="The x axis has no label"):
        plot((0, 1), x_label=" ").require_labels()


@pytest.mark.parametrize("forged", [None, [{}], [{"series": [([1, 2, 3], [])]}]])
def test_a_forged_description_fails_the_check(forged):
    with pytest.raises(Failure, match="could not be read"):
        read_plot("f", forged)
