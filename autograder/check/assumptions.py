"""What an exercise may assume of its arguments without saying so, as far as one probe shows it."""

import contextlib
import itertools
from typing import Any

import numpy as np

from autograder.check.mistakes import Probe
from autograder.check.values import Array, is_frame, is_series


def keeps_assumptions(old: Probe, new: Probe) -> bool:
    """Tell whether a changed probe has each special property that the original has."""
    if not _counts_within_lengths(old) <= _counts_within_lengths(new):
        return False
    with np.errstate(all="ignore"):
        return all(a is b or _properties(a) <= _properties(b) for a, b in zip(old, new, strict=True))


def shape_of(value: Any) -> tuple[int, ...]:
    """Return the lengths of the axes that can be cut. The columns of a DataFrame and the fields of a tuple cannot."""
    if type(value) is np.ndarray:
        return value.shape
    if is_frame(value) or is_series(value) or type(value) is dict:
        return (len(value),)
    if type(value) is list and value and all(_is_row(row) and len(row) == len(value[0]) for row in value):
        return len(value), len(value[0])
    if type(value) in (list, tuple):
        return (len(value),)
    return ()


def ones_columns(array: Array) -> list[int]:
    """Return the positions of the columns of a matrix that hold only ones."""
    return np.flatnonzero((array == 1).all(axis=0)).tolist() if array.ndim == 2 else []


def _is_row(value: Any) -> bool:
    return type(value) is list and all(type(item) in (int, float) for item in value)


def _counts_within_lengths(probe: Probe) -> set[tuple[int, int]]:
    """Return the positions of each integer and each list such that the integer may count items of the list."""
    return {
        (i, j)
        for (i, count), (j, items) in itertools.product(enumerate(probe), repeat=2)
        if type(count) is int and type(items) in (list, tuple) and 0 <= count <= len(items)
    }


def _properties(value: Any) -> set[str]:
    if type(value) in (int, float) or isinstance(value, np.floating):
        return _holding({"positive": value > 0, "negative": value < 0, "fraction": 0 < value < 1})
    shape = shape_of(value)
    if not shape or 0 in shape or type(value) not in (list, tuple, np.ndarray):
        return set()
    properties = {"not empty"}
    if len(shape) == 1:
        properties |= _order_properties(value)
    is_numeric = value.dtype.kind in "iuf" if type(value) is np.ndarray else len(shape) == 2 or _is_row(list(value))
    if is_numeric:
        with contextlib.suppress(OverflowError):
            properties |= _number_properties(np.array(value, float))
    return properties


def _order_properties(items: Any) -> set[str]:
    """Return how a sequence is ordered. Floats in an array differ by chance, so nothing is concluded from that."""
    is_measured = type(items) is np.ndarray and items.dtype.kind == "f"
    try:
        pairs = list(itertools.pairwise(items))
        rises, falls = all(a <= b for a, b in pairs), all(a >= b for a, b in pairs)
        is_distinct = len(set(items)) == len(items) and (rises or falls or not is_measured)
    except (TypeError, ValueError):
        return set()
    return _holding({"rises": rises, "falls": falls, "distinct": is_distinct})


def _number_properties(array: Array) -> set[str]:
    properties = _holding(
        {
            "positive": (array > 0).all(),
            "not negative": (array >= 0).all(),
            "at most 1": ((array >= 0) & (array <= 1)).all(),
            "labels": np.isin(array, (-1, 0, 1)).all(),
            "sums to 1": (array >= 0).all() and np.allclose(array.sum(axis=-1), 1),
            "equal rows": (array == array[0]).all(),
        }
    )
    if array.size == 1:  # it has these by chance, and must be free to change
        properties -= {"labels", "sums to 1"}
    if array.ndim == 2 and np.isfinite(array).all():
        properties |= _matrix_properties(array)
    return properties


def _matrix_properties(matrix: Array) -> set[str]:
    rows, columns = matrix.shape
    ones = ones_columns(matrix)
    return _holding(
        {
            "tall": rows > columns,
            "symmetric": rows == columns and (matrix == matrix.T).all(),
            "full rank": np.linalg.matrix_rank(matrix) == min(rows, columns),
            "ones first": 0 in ones,
            "ones and features": 0 < len(ones) < columns,
            "columns vary": rows > 1 and np.count_nonzero(np.ptp(matrix, axis=0)) == columns - len(ones),
        }
    )


def _holding(conditions: dict[str, Any]) -> set[str]:
    return {name for name, holds in conditions.items() if holds}
