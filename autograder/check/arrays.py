"""Compares arrays of numbers, dense or sparse. Axes of length one do not count."""

import math
from typing import Any

import numpy as np

from autograder.check.descriptions import counted, describe
from autograder.check.differences import Difference, Rules
from autograder.check.pairing import first_unpaired
from autograder.check.values import SEQUENCES, Array, is_array, is_number, is_sparse, number_array


def array_difference(got: Any, expected: Any, wanted: Array, rules: Rules) -> Difference | None:
    """Compare a result with an expected value whose numbers are `wanted`."""
    array = number_array(got)
    if array is None and is_sparse(got):
        if _shape(got) != wanted.shape:  # first, because only then is it small enough to be made dense
            return _wrong_shape(got, expected, _shape(got), wanted.shape)
        array = got.toarray().squeeze()
    if array is None:
        return _not_numbers(got, expected, wanted)
    if array.shape != wanted.shape:
        return _wrong_shape(got, expected, array.shape, wanted.shape)
    if rules.any_item_order and wanted.size > 1:
        return _row_without_match(got, expected, array, wanted, rules)
    miss = rules.tolerance.first_miss(array, wanted)
    if miss is None:
        return None
    if (array.dtype.kind == "b" and wanted.dtype.kind != "b") or (array.dtype.kind == "c" and wanted.dtype.kind != "c"):
        return _not_numbers(got, expected, wanted)
    return _wrong_entry(got, expected, wanted.shape, miss, array.flat[miss])


def number_difference(got: Any, expected: Any, rules: Rules) -> Difference | None:
    """Compare a result with one number. A list of one stands for it only in array work."""
    if is_number(got) and rules.tolerance.accepts(got, expected):
        return None
    wanted = np.asarray(expected)
    if is_array(got) or is_array(expected):
        return array_difference(got, expected, wanted, rules)
    array = number_array(got)
    if array is not None and array.ndim == 0 and not is_number(got) and wanted.dtype.kind != "b":
        return Difference(got, expected, f"should be one number, not a {type(got).__name__}", "wrong-shape")
    if not is_number(got) and wanted.dtype.kind == "b":
        return _not_numbers(got, expected, wanted)
    return array_difference(got, expected, wanted, rules)


def sparse_difference(got: Any, expected: Any, rules: Rules) -> Difference | None:
    """Compare a result with a sparse matrix. Of two sparse ones, only the entries that either stores are read."""
    if not is_sparse(got):
        array = number_array(got)
        if array is None:
            return Difference(got, expected, "should be a matrix of numbers", "wrong-type")
        if array.shape != _shape(expected):
            return _wrong_shape(got, expected, array.shape, _shape(expected))
        return array_difference(got, expected, expected.toarray().squeeze(), rules.for_items())
    if _shape(got) != _shape(expected):
        return _wrong_shape(got, expected, _shape(got), _shape(expected))
    entries = [_entries(got), _entries(expected)]
    positions = np.union1d(entries[0][0], entries[1][0])
    aligned = []
    for stored, values in entries:
        filled = np.zeros(len(positions), values.dtype)
        filled[np.searchsorted(positions, stored)] = values
        aligned.append(filled)
    miss = rules.tolerance.first_miss(*aligned)
    if miss is None:
        return None
    return _wrong_entry(got, expected, _shape(expected), positions[miss], aligned[0][miss])


def _not_numbers(got: Any, expected: Any, wanted: Array) -> Difference:
    """Return the difference of a result that is not made of the wanted kind of number."""
    kind = "True or False" if wanted.dtype.kind == "b" else "a number, or numbers of a regular shape"
    return Difference(got, expected, f"should be {kind}", "wrong-type")


def _entries(matrix: Any) -> tuple[Array, Array]:
    """Return the flat positions and the values that a sparse matrix stores."""
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    return np.asarray(np.ravel_multi_index(entries.coords, entries.shape)), entries.data


def _shape(matrix: Any) -> tuple[int, ...]:
    return tuple(int(size) for size in matrix.shape if size != 1)


def _row_without_match(got: Any, expected: Any, array: Array, wanted: Array, rules: Rules) -> Difference | None:
    count = len(expected)  # not of `wanted`, in which a single row has become a vector
    rows, wanted_rows = list(array.reshape(count, -1)), list(wanted.reshape(count, -1))
    i = first_unpaired(rows, wanted_rows, lambda row, other: rules.tolerance.first_miss(row, other) is None)
    return None if i is None else without_match(got, expected, i, rows[i])


def without_match(got: Any, expected: Any, position: int, item: Any) -> Difference:
    """Return the difference of a result with an item that is left over when order does not count."""
    return Difference(got, expected, f"has {describe(item)} at index {position}, which is wrong or there too often")


def _wrong_shape(got: Any, expected: Any, shape: tuple[int, ...], wanted_shape: tuple[int, ...]) -> Difference:
    wanted = f"have shape {wanted_shape}" if wanted_shape else "be one number"
    return Difference(got, expected, f"{_form(got, shape)}, and should {wanted} here", "wrong-shape")


def _form(got: Any, shape: tuple[int, ...]) -> str:
    """Say what form a result has as the student sees it. `shape` is that of its numbers, less axes of length one."""
    if is_array(got) or is_sparse(got):
        return f"has shape {tuple(map(int, np.shape(got)))}" if np.shape(got) else "is one number"
    if isinstance(got, SEQUENCES):
        each = (
            f" with {counted(math.prod(shape) // len(got), 'number')} each" if math.prod(shape) > len(got) > 1 else ""
        )
        return f"is a {type(got).__name__} of {counted(len(got), 'item')}{each}"
    return f"has shape {shape}" if shape else "is one number"


def _wrong_entry(got: Any, expected: Any, shape: tuple[int, ...], position: int, found: Any) -> Difference:
    if not shape:
        return Difference(got, expected, found=found)
    index = tuple(map(int, np.unravel_index(position, shape)))
    place = f"index {index[0] if len(index) == 1 else index}"
    return Difference(got, expected, place=(place,), found=found, right_items=int(position))
