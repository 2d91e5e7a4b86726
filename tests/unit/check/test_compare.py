import copy
import datetime as dt
import itertools
import subprocess
import sys
from collections import Counter, UserString, deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import factorial, inf, nan
from unittest.mock import ANY

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.check import ANYTHING, AnyOf, number, numbers, same
from autograder.check.compare import describe, difference
from autograder.check.differences import Rules
from autograder.check.tolerance import Tolerance
from autograder.model.result import clamped


def test_containers_do_not_matter_and_shapes_do():
    row = np.array([1.0, 2.0])
    assert all(same(each, row) for each in ([1, 2], (1, 2), row[:, None], row[None], [[1], [2]], [np.ones(1), 2]))
    assert not any(same(each, np.ones(2)) for each in (1.0, np.ones((2, 2)), [True, True], "11", [1, None], np.ones(3)))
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
        ({"a": np.ones(1)}, {"a": 1.0}, True),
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
    wrong = difference((1, (2, 9), 9), (1, (2, AnyOf(3, 4)), 5), Rules(Tolerance()))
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


class Unprintable:
    def __repr__(self):
        raise RuntimeError


class Agreeable(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        return True


@dataclass
class Point:
    x: object


def cyclic():
    items = []
    items.extend([items] * 100)
    return items


BIG = factorial(30)
DAY = dt.date(2026, 1, 3)
RIGHT = {
    "huge integer": (BIG, factorial(30)),
    "integer beyond floats": ([10**400], [10**400]),
    "rounded float": (1.9999999999999998, 2),
    "rounded floats": (np.array([1.9999999999999998, 1e-17]), [2, 0]),
    "rounded float32": (np.float32(1.9999999), 2),
    "widths of integer": (np.array([1, 200], np.uint8), np.array([1, 200])),
    "integer for float": (2, 2.0000001),
    "decimal for fraction": (Decimal("0.25"), Fraction(1, 4)),
    "float for fraction": (1 / 3, Fraction(1, 3)),
    "fraction for float": (Fraction(1, 3), 0.3333333),
    "nan": ([1.0, nan], np.array([1, nan])),
    "bare nan": (nan, nan),
    "decimal nan": (Decimal("sNaN"), Decimal("NaN")),
    "complex": (1 + 2.0000001j, 1 + 2j),
    "real for complex": ([1.0, 2], np.array([1, 2 + 0j])),
    "array of one for float": (np.array([0.5]), 0.5),
    "list of one for NumPy's float": ([0.5], np.float64(0.5)),
    "list of arrays of one": ([np.ones(1), np.ones(1)], [1.0, 1.0]),
    "column for list": (np.array([[1], [2]]), [1, 2]),
    "NumPy's bool": (np.True_, True),
    "NumPy's integer for bool": (np.int64(1), True),
    "mask": ([1, 0], np.array([True, False])),
    "deque and range": (deque([0, 1]), range(2)),
    "set": (frozenset({1, 2}), {2, 1}),
    "counter": (Counter("aab"), {"b": 1, "a": 2}),
    "bytes": (bytearray(b"a"), b"a"),
    "text array": (["a", "b"], np.array(["a", "b"])),
    "NumPy's text": ("a", np.str_("a")),
    "NumPy's date": (np.datetime64("2026-01-03T00", "ns"), DAY),
    "dates": ([DAY, np.datetime64("NaT", "D")], np.array(["2026-01-03", "NaT"], "M8[s]")),
    "duration": (dt.timedelta(days=1), np.timedelta64(24, "h")),
    "own type": (Point(1), Point(1)),
    "approx": ((1.05, "a"), (pytest.approx(1, abs=0.1), "a")),
    "approx of list": (np.array([[1.05], [2]]), pytest.approx([1, 2], abs=0.1)),
    "approx of dict": ({"a": 1.05}, pytest.approx({"a": 1}, abs=0.1)),
    "options in a list": (np.array([1, 5]), [1, AnyOf(4, 5)]),
}
WRONG = {
    "off by one": (factorial(12) + 1, factorial(12)),
    "huge, off by one": (BIG + 1, BIG),
    "in a list": ([0.5, BIG + 1], [0.5, BIG]),
    "in a long list": ([2**62 + 1] * 9, [2**62] * 9),
    "in a dict": ({"a": BIG + 1}, {"a": BIG}),
    "in an array": (np.array([2**62 + 1]), np.array([2**62])),
    "among floats, for an array": ([1.0, 2**62 + 1], np.array([1, 2**62])),
    "whole float": (479001601.0, 479001600),
    "float with a remainder": (1000000.4, 1000000),
    "float that lost digits": (float(BIG), BIG),
    "floats that lost digits": (np.array([2.0**62]), np.array([2**62 + 1])),
    "wrapped integer": (np.array([-1]), np.array([2**64 - 1], np.uint64)),
    "beyond floats": (10**400, 1.0),
    "huge for infinity": (10**400, inf),
    "infinity for huge": (inf, 10**400),
    "enormous exponent": (Decimal("1e999999999"), 1),
    "signalling nan": (Decimal("sNaN"), Decimal(1)),
    "near fraction": (Decimal("0.3333333333333333"), Fraction(1, 3)),
    "nan for number": (nan, 1),
    "number for nan": (1.0, nan),
    "none for nan": (None, nan),
    "complex for real": (1 + 0j, 1.0),
    "conjugate": (1 - 2j, 1 + 2j),
    "number for list": (5, [5]),
    "list for number": ([5], 5),
    "nested list": ([[1], [2]], [1, 2]),
    "flat list": ([1.0, 2.0], [[1.0, 2.0]]),
    "list for bool": ([True], True),
    "bool among floats": ([True, 2.0], np.array([1.0, 2.0])),
    "duration for integer": (np.timedelta64(1, "ns"), 1),
    "list for set": ([1], {1}),
    "smaller set": ({1}, {1, 2}),
    "text for bytes": ("a", b"a"),
    "text for list": ("ab", ["a", "b"]),
    "text for date": ("2026-01-03", np.datetime64("2026-01-03")),
    "noon for date": (dt.datetime(2026, 1, 3, 12), DAY),
    "approx, too far": (1.2, pytest.approx(1, abs=0.1)),
    "approx, broadcast": (np.ones(2), pytest.approx(1)),
    "approx, empty": (np.ones(0), pytest.approx(1)),
    "any in approx": ([ANY], pytest.approx([1])),
    "any in a field": (Point(ANY), Point(1)),
    "agreeable text": (Agreeable("b"), "a"),
    "cycle": (cyclic(), np.ones(2)),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right(name):
    assert same(*RIGHT[name]) is True


@pytest.mark.parametrize("name", WRONG)
def test_wrong(name):
    assert difference(*WRONG[name], Rules(Tolerance())).sentence().endswith(".")


@pytest.mark.parametrize(
    "expected", [1, 1.0, True, None, "a", b"a", [1], (1,), {1}, {"a": 1}, DAY, UserString("a"), pytest.approx(1)]
)
def test_an_object_that_equals_everything_is_wrong(expected):
    assert not same(ANY, expected)
    assert not same([ANY], [expected])


def test_integers_have_only_the_tolerance_that_is_given():
    assert same(71, 70, rtol=0, atol=1)
    assert same(np.array([69, 71], np.uint8), np.array([70, 70], np.uint8), atol=1)
    assert same(103, 100, rtol=0.03)
    assert same(10**400 + 1, 10**400, rtol=1e-9)
    assert not same(BIG + 2, BIG, atol=1)
    assert not same(1.9999999999999998, 2, rtol=0, atol=0)


def test_any_order_is_for_the_outermost_items_and_counts_repeats():
    assert same([(3, 4), (1, 2)], [(1, 2), (3, 4)], any_order=True)
    assert same({"a": (2, 1)}, {"a": [1, 2]}, any_order=True)
    assert same([[3, 4], [1, 2]], np.array([[1, 2], [3, 4]]), any_order=True)
    assert not same([(2, 1), (3, 4)], [(1, 2), (3, 4)], any_order=True)
    assert not same(np.array([[2, 1]]), np.array([[1, 2]]), any_order=True)
    assert not same([1, 1, 2], [1, 2, 2], any_order=True)
    assert not same([[2, 1], [3, 4]], np.array([[1, 2], [3, 4]]), any_order=True)


def test_an_iterator_is_the_list_of_its_items():
    assert same([0, 1], iter(range(2)))
    assert same((iter([1]), 2), AnyOf(([1], 3), ([1], 2)))
    assert same(iter(range(20_000)), list(range(20_000)))
    assert same(list(range(20_000)), iter(range(20_000)))
    assert same(itertools.count(), itertools.count())
    assert not same(itertools.count(), [0, 1])
    assert not same([0, 1], itertools.count())
    with pytest.raises(ValueError, match="needs all the expected items"):
        same(itertools.count(), itertools.count(), any_order=True)


def test_numbers_of_every_type_are_read():
    values = (np.float32(2), np.uint8(2), Decimal(2), Fraction(2), deque([2]), range(2, 3), np.array([2], object))
    assert [number(value) for value in values] == [2.0] * len(values)
    assert numbers([10**400, -(10**400), 0.5]).tolist() == [inf, -inf, 0.5]
    assert [numbers(value) for value in (np.True_, [1, True], np.array(["1"], object), cyclic())] == [None] * 4


def test_describe_is_exact_on_integers_and_safe_on_anything():
    assert describe([479001601]) == "[479001601]"
    assert describe(10**100_000) == "an integer of about 100001 digits"
    assert describe((np.ones(2), [1.0, 2.0])) == "([1, 1], [1, 2])"
    assert describe([Unprintable()]) == "<list>"
    for value in (cyclic(), range(10**30), np.broadcast_to(1.0, 10**12), dict.fromkeys(range(10**5)), b"x" * 10**6):
        assert len(describe(value)) < 90


def test_no_optional_library_is_imported():
    code = (
        "import sys; from autograder.check import same; same({'a': [1, 'b', None]}, {'a': [1, 'b', 2]});"
        "assert not {'pandas', 'torch', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.complex_numbers(max_magnitude=1e300) | st.text(max_size=3)
    | st.binary(max_size=3) | st.fractions() | st.decimals() | st.dates() | st.frozensets(st.integers(), max_size=3)
    | st.lists(st.floats(), max_size=3).map(np.array),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(st.text(max_size=1), inner, max_size=2),
    max_leaves=6,
)  # fmt: skip


@given(VALUES, VALUES, st.booleans())
def test_a_value_is_its_own_copy_and_any_two_can_be_compared(one, other, any_order):
    assert same(copy.deepcopy(one), one, any_order=any_order)
    wrong = difference(one, other, Rules(Tolerance(), any_order))
    assert wrong is None or wrong.sentence()


@given(st.integers(-(2**200), 2**200), st.integers(-2, 2), st.sampled_from([int, np.array, lambda n: [0.5, n]]))
def test_integers_are_the_same_only_if_they_are_equal(value, error, wrap):
    assert same(wrap(value + error), wrap(value)) is (error == 0)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=4, max_size=4), st.data())
def test_any_order_accepts_exactly_what_some_order_does(expected, data):
    shifts = st.integers(-1, 2)
    got = data.draw(st.permutations([(a + data.draw(shifts), b + data.draw(shifts)) for a, b in expected]))
    in_some_order = any(np.abs(np.subtract(order, expected)).max() <= 1 for order in itertools.permutations(got))
    assert same(got, expected, atol=1, any_order=True) is in_some_order
