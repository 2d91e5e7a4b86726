"""What an expected result can hold besides plain values: alternatives, `pytest.approx` and iterators."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest

from autograder.wire.copies import as_data
from autograder.wire.handles import is_handle

MOST_ITEMS = 10_000  # that are compared of an iterator, which may be endless
DEEPEST = 32
APPROX: Any = type(pytest.approx(0)).__base__  # pytest exports no name for it
HOLD_NO_ITERATOR = frozenset({float, int, bool, str, type(None), np.float64, np.ndarray})


class AnyOf:
    """Put `AnyOf(a, b, ...)` in an expected result to accept any one of these values.

    Example:
        same((theta, 11), (best_theta, AnyOf(10, 11)))
    """

    def __init__(self, *options: Any) -> None:
        self.options = options


ANYTHING = AnyOf()
"""Put this in an expected result where every value is right.

Example:
    same((theta, 11), (best_theta, ANYTHING))
"""


class Beginning(list[Any]):
    """The first items of an iterator that has more."""


def plain(expected: Any) -> Any:
    """Return one concrete value that an expected result accepts."""
    if isinstance(expected, AnyOf):
        return plain(expected.options[0]) if expected.options else None
    if isinstance(expected, APPROX):
        return expected.expected
    if isinstance(expected, tuple):
        return tuple(map(plain, expected))
    if isinstance(expected, list):
        return list(map(plain, expected))
    if type(expected) is dict:
        return {key: plain(item) for key, item in expected.items()}
    return expected


def listed(value: Any, most: int = MOST_ITEMS, parents: tuple[int, ...] = ()) -> Any:
    """Replace each iterator in a value by the list of its items, so that the value can be read more than once.

    A student's object that is only a form of plain data, such as a named tuple, is replaced by that data.

    An iterator of more than `most` items gives a Beginning of one more than that. `parents` serves to stop at a cycle.
    """
    if type(value) in HOLD_NO_ITERATOR or id(value) in parents or len(parents) > DEEPEST:
        return value
    parents = (*parents, id(value))
    if is_handle(value) or type(value) is set:
        value = as_data(value)
    if type(value) in (list, tuple):
        if HOLD_NO_ITERATOR.issuperset(map(type, value)):
            return value
        return type(value)(listed(item, most, parents) for item in value)
    if type(value) is dict:
        return {key: listed(item, most, parents) for key, item in value.items()}
    if isinstance(value, AnyOf) and value.options:
        return AnyOf(*listed(value.options, most, parents))
    if isinstance(value, Iterator):
        items = [listed(item, most, parents) for item in itertools.islice(value, most + 1)]
        return Beginning(items) if len(items) > most else items
    return value
