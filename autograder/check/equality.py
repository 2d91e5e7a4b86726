"""Exact equality for text, dates and values of other types, decided by the expected value's type."""

import datetime
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from autograder.check.values import SEQUENCES

HONEST_TYPES = frozenset({str, int, float, bool, bytes, type(None)})
NUMPY_TIMES = ((np.datetime64, datetime.date), (np.timedelta64, datetime.timedelta))


def is_equal(got: Any, expected: Any) -> bool:
    """Tell whether the expected value's own type takes the result for equal. An error in comparing means no."""
    if got is expected:
        return True
    if isinstance(got, bytearray):
        got = bytes(got)
    try:
        for numpy_type, python_type in NUMPY_TIMES:
            if isinstance(got, numpy_type) or isinstance(expected, numpy_type):
                return _is_same_time(got, expected, numpy_type, python_type)
        if equals_anything(got):
            return False
        # `==` alone would let the result decide. `__eq__` alone would take any time of a day for its date.
        return _is_true(expected.__eq__(got)) and _is_true(expected == got)
    except Exception:
        return False


def _is_true(answer: Any) -> bool:
    return answer is True or answer is np.True_


def _is_same_time(got: Any, expected: Any, numpy_type: Any, python_type: type) -> bool:
    times = []
    for time in (got, expected):
        if not isinstance(time, (numpy_type, python_type)) or getattr(time, "tzinfo", None):
            return False
        times.append(time.to_numpy() if hasattr(time, "to_numpy") else numpy_type(time))  # pandas has nanoseconds
    return bool(times[0] == times[1] or (np.isnat(times[0]) and np.isnat(times[1])))


def equals_anything(value: Any) -> bool:
    """Tell whether a value, or one that it holds, claims to equal an object that it has never seen."""
    waiting, seen = [value], {}
    while waiting:
        item = waiting.pop()
        if type(item) in HONEST_TYPES or id(item) in seen:
            continue
        seen[id(item)] = item  # kept alive, or its id could be used again
        if _equals_a_stranger(item):
            return True
        if isinstance(item, Mapping):
            waiting.extend([*item.keys(), *item.values()])
        elif isinstance(item, (*SEQUENCES, Set)):
            waiting.extend(item)
        elif hasattr(item, "__dataclass_fields__"):
            waiting.extend(getattr(item, name, None) for name in item.__dataclass_fields__)
    return False


def _equals_a_stranger(value: Any) -> bool:
    try:
        return _is_true(value == object())
    except Exception:
        return False
