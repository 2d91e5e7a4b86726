"""Compares a student's result with an expected one: strict about values, easy about containers."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
RTOL, ATOL = 1e-6, 1e-9


class AnyOf:
    """In an expected result: any one of these is right."""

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
    """Any nesting of real numbers as an array with no axes of length one; None for anything else."""
    if isinstance(value, list | tuple) and not all(type(item) is float for item in value):
        parts = [numbers(item) for item in value]
        if any(part is None or part.shape != parts[0].shape for part in parts):  # type: ignore[union-attr]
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
    """One number, whether it came bare or as an array of one; None for anything else."""
    array = numbers(value)
    return float(array) if array is not None and array.ndim == 0 else None


def same(got: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """A tuple is compared part by part. Lists, (n,), (n, 1) and (1, n) are alike. NaN equals nothing."""
    return difference(got, expected, rtol, atol) is None


def difference(got: Any, expected: Any, rtol: float, atol: float, path: tuple[int, ...] = ()) -> Difference | None:
    if isinstance(expected, AnyOf):
        found = (difference(got, option, rtol, atol, path) for option in expected.options)
        first = next(found, None)
        return first if first and all(found) else None
    if isinstance(expected, tuple):
        parts = list(got) if isinstance(got, np.ndarray) and got.ndim else got
        if not isinstance(parts, tuple | list) or len(parts) != len(expected):
            return Difference(path, got, expected)
        pairs = enumerate(zip(parts, expected, strict=True))
        return next(filter(None, (difference(a, b, rtol, atol, (*path, i)) for i, (a, b) in pairs)), None)
    if isinstance(expected, bool | np.bool_):
        flag = got.item() if isinstance(got, np.ndarray) and got.size == 1 else got
        equal = isinstance(flag, int) and flag == expected
    elif (wanted := numbers(expected)) is not None:
        equal = close(numbers(got), wanted, rtol, atol)
    else:
        equal = _is_equal(got, expected, rtol, atol)
    return None if equal else Difference(path, got, expected)


def _is_equal(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    if isinstance(expected, dict):
        alike = isinstance(got, dict) and got.keys() == expected.keys()
        return alike and all(same(got[key], expected[key], rtol, atol) for key in expected)
    if isinstance(expected, np.ndarray):  # of text or of complex numbers
        return _is_equal(got.tolist() if isinstance(got, np.ndarray) else got, expected.tolist(), rtol, atol)
    if isinstance(expected, list):
        return same(got, tuple(expected), rtol, atol)
    return not isinstance(got, np.ndarray | list | tuple | dict) and bool(got == expected)


def close(got: Numbers | None, expected: Numbers, rtol: float = RTOL, atol: float = ATOL) -> bool:
    if got is None or got.shape != expected.shape:  # before the values, which would broadcast
        return False
    with np.errstate(all="ignore"):
        near = np.isfinite(expected) & (np.abs(got - expected) <= atol + rtol * np.abs(expected))
        return bool((near | (got == expected)).all())


def plain(expected: Any) -> Any:
    """One concrete value that an expected result accepts."""
    if isinstance(expected, AnyOf):
        return plain(expected.options[0]) if expected.options else None
    return tuple(map(plain, expected)) if isinstance(expected, tuple) else expected


def describe(value: Any) -> str:
    """A value, briefly, for a student."""
    if isinstance(value, tuple) and numbers(value) is None:
        return f"({', '.join(map(describe, value[:4]))}{', ...' * (len(value) > 4)})"
    array = numbers(value)
    if array is None:
        return (text := repr(value))[:80] + "..." * (len(text) > 80)
    if array.ndim == 0:
        return f"{array:.6g}"
    if array.ndim == 1 and array.size <= 6:
        return f"[{', '.join(f'{item:.4g}' for item in array)}]"
    return f"{array.size} numbers" if array.ndim == 1 else f"an array of shape {array.shape}"
