"""The call channel's format, and the comparison of what comes through it."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.check import ANYTHING, AnyOf, Failure, Option, choice, same
from autograder.check.compare import describe
from autograder.kernel import wire
from autograder.model.result import clamped

LEAVES = st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False) | st.text(max_size=5)
DATA = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(LEAVES, inner), max_leaves=12
)
TAGS = st.sampled_from(
    ["array", "tuple", "set", "dict", "rng", "function", "opaque", "f", "i", "c", "AAAAAAAAAAA=", ""]
)
FORGED = st.recursive(
    LEAVES | TAGS | st.floats(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(TAGS, inner, min_size=1, max_size=1)
        | st.fixed_dictionaries({"array": st.tuples(TAGS, st.lists(st.integers(-2, 2) | inner, max_size=3), TAGS)})
    ),
    max_leaves=10,
)


@given(DATA)
def test_data_crosses_unchanged(value):
    assert wire.decode(wire.encode(value)) == value


@given(arrays.arrays(st.sampled_from(["f8", ">f4", "i4", "u1", "?"]), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_cross_unchanged(array):
    crossed = wire.decode(wire.encode(array.T))
    assert crossed.shape == array.T.shape
    np.testing.assert_array_equal(crossed, array.T)


@settings(max_examples=1500)
@given(FORGED.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=30))
def test_forged_bytes_give_data_that_the_checks_can_handle_or_garbage(data):
    try:
        value = wire.decode(data)
    except wire.Garbage:
        return
    for expected in (12345.678, np.full(2, 12345.678), (12345.678, ANYTHING), "never typed", {"a": 12345.678}):
        assert same(value, expected) is False
    assert isinstance(describe(value), str)


@pytest.mark.parametrize(
    "data",
    [
        b"[" * 100_000,
        b"9" * 5000,
        b'{"array": ["f", [0, 1000000000000], ""]}',
        b'{"array": ["O", [1], "AAAAAAAAAAA="]}',
        b"[" + b"0," * 2_000_000 + b"0]",
    ],
    ids=range(5),
)
def test_bombs_are_garbage(data):
    with pytest.raises(wire.Garbage):
        wire.decode(data)


def test_containers_do_not_matter_and_shapes_do():
    row = np.array([1.0, 2.0])
    assert all(same(each, row) for each in ([1, 2], (1, 2), row[:, None], row[None], [[1], [2]], [np.ones(1), 2]))
    assert not any(same(each, np.ones(2)) for each in (1.0, np.ones((2, 2)), [True, True], "11", [1, None], np.ones(3)))
    assert not same(float("nan"), float("nan"))
    assert same((3, None), (AnyOf(2, 3), ANYTHING))


@given(st.floats(), st.floats(0, 100))
def test_a_score_is_always_between_nothing_and_the_points(score, points):
    assert 0 <= clamped(score, points) <= points


def credit(answer):
    try:
        choice(answer, right="bd", neutral="f", wrong={letter: Option(letter, "No.") for letter in "ace"})
    except Failure as failure:
        return failure.credit
    return 1


@pytest.mark.parametrize(
    ("answer", "share"),
    [
        ("b, d", 1),
        ("DB", 1),
        ("b and d", 1),
        (["d", "B)"], 1),
        ("b) and d)", 1),
        ("bdf", 1),
        ("b", 0.5),
        ("bf", 0.5),
        ("abd", 0.5),
        ("ab", 0),
        ("abcdef", 0),
        ("?", 0),
        (None, 0),
        (3, 0),
        ("bz", 0),
    ],
)
def test_choices(answer, share):
    assert credit(answer) == share


@given(st.sets(st.sampled_from("abcdef")), st.sampled_from("ace"))
def test_a_wrong_tick_never_helps(chosen, wrong):
    assert credit(sorted(chosen | {wrong})) <= credit(sorted(chosen))
