"""The call channel's format."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.check import ANYTHING, same
from autograder.check.compare import describe
from autograder.kernel import wire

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


FORGED_BYTES = FORGED.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=30)


@given(FORGED_BYTES)
def test_forged_bytes_give_data_that_the_checks_can_handle_or_garbage(data):
    assert_harmless(data)


@pytest.mark.long
@settings(max_examples=1500)
@given(FORGED_BYTES)
def test_many_more_forged_bytes(data):
    assert_harmless(data)


def assert_harmless(data):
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


def test_a_value_of_another_type_arrives_as_something_that_equals_nothing():
    crossed = wire.decode(wire.encode(object()))
    assert repr(crossed) == "<object>"
    assert crossed != wire.decode(wire.encode(object()))


def test_a_generator_arrives_as_one_that_depends_on_its_state():
    first, again, other = (wire.decode(wire.encode(np.random.default_rng(seed))).random() for seed in (1, 1, 2))
    assert first == again != other


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(wire.Garbage):
        wire.encode(endless)


def test_identity_tells_data_by_value_and_functions_by_object():
    assert wire.identity((np.ones(2), abs)) == wire.identity((np.ones(2), abs))
    assert wire.identity((np.ones(2), abs)) != wire.identity((np.ones(2), len))
    assert wire.identity((np.ones(2), abs)) != wire.identity((np.zeros(2), abs))
