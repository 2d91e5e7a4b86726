import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.check import ANYTHING, AnyOf, number, numbers, same
from autograder.check.compare import describe, difference
from autograder.model.result import clamped


def test_containers_do_not_matter_and_shapes_do():
    row = np.array([1.0, 2.0])
    assert all(same(each, row) for each in ([1, 2], (1, 2), row[:, None], row[None], [[1], [2]], [np.ones(1), 2]))
    assert not any(same(each, np.ones(2)) for each in (1.0, np.ones((2, 2)), [True, True], "11", [1, None], np.ones(3)))
    assert not same(float("nan"), float("nan"))
    assert same((3, None), (AnyOf(2, 3), ANYTHING))


@given(st.floats(), st.floats(0, 100))
def test_a_score_is_always_between_nothing_and_the_points(score, points):
    assert 0 <= clamped(score, points) <= points


@pytest.mark.parametrize(
    ("got", "expected", "is_same"),
    [
        (1 + 9e-7, 1.0, True),
        (1 + 2e-6, 1.0, False),
        (9e-10, 0.0, True),
        (np.inf, np.inf, True),
        (1e308, np.inf, False),
        (1, True, True),
        (np.array([True]), np.True_, True),
        (1.0, True, False),
        (True, 1, False),
        ({"a": [1]}, {"a": 1.0}, True),
        ({"a": 1, "b": 2}, {"a": 1}, False),
        (["x", 1], ["x", 1.0], True),
        (np.array(["x", "y"]), np.array(["x", "z"]), False),
        (np.array([1.0, 2.0]), (1, 2), True),
        ((1, 2, 3), (1, 2), False),
        (4, AnyOf(2, 3), False),
    ],
)
def test_same(got, expected, is_same):
    assert same(got, expected) is is_same


def test_a_difference_is_the_first_wrong_part_and_is_from_the_first_option():
    wrong = difference((1, (2, 9), 9), (1, (2, AnyOf(3, 4)), 5), rtol=0, atol=0)
    assert (wrong.path, wrong.got, wrong.expected) == ((1, 1), 9, 3)


def test_only_regular_real_numbers_are_numbers():
    assert numbers([[1], [2]]).tolist() == [1.0, 2.0]
    assert [numbers(value) for value in ([[1, 2], [3]], [1, "2"], True, 1j)] == [None] * 4
    assert (number([[3]]), number([1, 2])) == (3.0, None)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1 / 3, "0.333333"),
        ([1, 2.5], "[1, 2.5]"),
        (np.ones(7), "7 numbers"),
        (np.ones((2, 3)), "an array of shape (2, 3)"),
        ((1, None, 3, 4, 5), "(1, None, 3, 4, ...)"),
        ("x" * 100, "'" + "x" * 79 + "..."),
    ],
)
def test_describe(value, text):
    assert describe(value) == text
