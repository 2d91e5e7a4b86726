"""Compares a student's result with an expected one: strict about values, easy about containers."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
RTOL, ATOL = 1e-6, 1e-9


class AnyOf:
    """In an expected result, accepts any one of its options.

    Example:
        same((theta, 11), (best_theta, AnyOf(10, 11)))
    """

    def __init__(self, *options: Any) -> None:
        self.options = options


ANYTHING = AnyOf()  # in an expected result: this part is not looked at


@dataclass(frozen=True)
class Difference:
    """The first part of a result that is wrong."""

    path: tuple[int, ...]  # its place in nested tuples
    got: Any
    expected: Any


def numbers(value: Any) -> Numbers | None:
    """Turn any regular nesting of real numbers into an array with no axes of length one. Return None for the rest.

    Example:
        numbers([[1], [2]])  # array([1., 2.])
    """
    if isinstance(value, list | tuple) and not all(type(item) is float for item in value):
        parts = [numbers(item) for item in value]
        shapes = {None if part is None else part.shape for part in parts}
        if None in shapes or len(shapes) > 1:
            return None
        value = parts
    if isinstance(value, bool) or not isinstance(value, int | float | list | tuple | np.ndarray):
        return None
    with contextlib.suppress(ValueError):  # more axes than NumPy allows
        array = np.asarray(value)
        if array.dtype.kind in "iufO":
            return np.squeeze(array.astype(float))
    return None


def number(value: Any) -> float | None:
    """Turn one number, bare or in an array or list, into a float. Return None for the rest.

    Example:
        number([3])  # 3.0
    """
    array = numbers(value)
    if array is None or array.ndim > 0:
        return None
    return float(array)


def same(got: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Tell whether a result is the expected one, within a relative and an absolute tolerance.

    An expected tuple is compared part by part. Lists, (n,), (n, 1) and (1, n) are alike. NaN equals nothing.

    Example:
        same([[1], [2]], np.array([1.0, 2.0]))  # True
    """
    return difference(got, expected, rtol, atol) is None


def difference(got: Any, expected: Any, rtol: float, atol: float, path: tuple[int, ...] = ()) -> Difference | None:
    """Find the first part of a result that is wrong. Return None if there is none."""
    if isinstance(expected, AnyOf):
        return _difference_from_all(got, expected.options, rtol, atol, path)
    if isinstance(expected, tuple):
        return _difference_in_parts(got, expected, rtol, atol, path)
    if _is_equal(got, expected, rtol, atol):
        return None
    return Difference(path, got, expected)


def _difference_from_all(
    got: Any, options: tuple[Any, ...], rtol: float, atol: float, path: tuple[int, ...]
) -> Difference | None:
    """Return the difference from the first option, unless one of the options fits or there are none."""
    differences = []
    for option in options:
        wrong = difference(got, option, rtol, atol, path)
        if wrong is None:
            return None
        differences.append(wrong)
    return differences[0] if differences else None


def _difference_in_parts(
    got: Any, expected: tuple[Any, ...], rtol: float, atol: float, path: tuple[int, ...]
) -> Difference | None:
    parts = list(got) if isinstance(got, np.ndarray) and got.ndim else got
    if not isinstance(parts, tuple | list) or len(parts) != len(expected):
        return Difference(path, got, expected)
    for i, part in enumerate(parts):
        wrong = difference(part, expected[i], rtol, atol, (*path, i))
        if wrong is not None:
            return wrong
    return None


def _is_equal(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    if isinstance(expected, bool | np.bool_):
        flag = got.item() if isinstance(got, np.ndarray) and got.size == 1 else got
        return isinstance(flag, int) and bool(flag == expected)
    expected_numbers = numbers(expected)
    if expected_numbers is not None:
        return close(numbers(got), expected_numbers, rtol, atol)
    return _is_equal_otherwise(got, expected, rtol, atol)


def _is_equal_otherwise(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Compare with a value that is not made of real numbers."""
    if isinstance(expected, dict):
        alike = isinstance(got, dict) and got.keys() == expected.keys()
        return alike and all(same(got[key], expected[key], rtol, atol) for key in expected)
    if isinstance(expected, np.ndarray):  # of text or of complex numbers
        items = got.tolist() if isinstance(got, np.ndarray) else got
        return _is_equal_otherwise(items, expected.tolist(), rtol, atol)
    if isinstance(expected, list):
        return same(got, tuple(expected), rtol, atol)
    return not isinstance(got, np.ndarray | list | tuple | dict) and bool(got == expected)


def close(got: Numbers | None, expected: Numbers, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Tell whether two arrays have the same shape and nearly the same values."""
    if got is None or got.shape != expected.shape:  # before the values, which would broadcast
        return False
    with np.errstate(all="ignore"):
        near = np.isfinite(expected) & (np.abs(got - expected) <= atol + rtol * np.abs(expected))
        return bool((near | (got == expected)).all())


def plain(expected: Any) -> Any:
    """Return one concrete value that an expected result accepts."""
    if isinstance(expected, AnyOf):
        return plain(expected.options[0]) if expected.options else None
    return tuple(map(plain, expected)) if isinstance(expected, tuple) else expected


def describe(value: Any) -> str:
    """Show a value briefly, for a student."""
    array = numbers(value)
    if array is None and isinstance(value, tuple):
        parts = [describe(part) for part in value[:4]]
        if len(value) > 4:
            parts.append("...")
        return f"({', '.join(parts)})"
    if array is None:
        text = repr(value)
        return text if len(text) <= 80 else f"{text[:80]}..."
    if array.ndim == 0:
        return f"{array:.6g}"
    if array.ndim == 1 and array.size <= 6:
        return f"[{', '.join(f'{item:.4g}' for item in array)}]"
    return f"{array.size} numbers" if array.ndim == 1 else f"an array of shape {array.shape}"
