"""Decides whether a number is near enough to the expected one. The expected number's type sets the default."""

import cmath
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.check.values import Array, Numbers, as_float

RTOL, ATOL = 1e-6, 1e-9
FLOATS_ARE_EXACT_BELOW = 2**53
LARGEST_ROUNDING_ERROR = 0.25  # so that no float stands for two integers
LARGEST_EXPONENT = 10_000  # of a Decimal that is worth turning into a Fraction


@dataclass(frozen=True)
class Precision:
    """The default tolerance for one width of float."""

    rtol: float
    atol: float
    # A sum that cancels keeps the rounding error of its terms. So atol grows to this share of a typical entry.
    share: float = 0


DOUBLE = Precision(RTOL, ATOL)
SINGLE = Precision(1e-4, 1e-6, share=1e-5)
HALF = Precision(3e-3, 3e-4, share=3e-3)
BRAIN_HALF = Precision(2e-2, 2e-3, share=2e-2)
NARROWER_THAN_EXPECTED = Precision(1e-5, ATOL, share=1e-6)  # the most that a student's choice of type can gain
NARROW_FLOATS = {"f": SINGLE, "F": SINGLE, "e": HALF}  # by NumPy's letter for the type


@dataclass(frozen=True)
class Tolerance:
    """What the author asked for. None stands for the default of the expected number's type."""

    rtol: float | None = None
    atol: float | None = None

    def first_miss(self, got: Array, expected: Array) -> int | None:
        """Return the flat position of the first wrong number in an array of the expected shape, or None."""
        kinds = got.dtype.kind + expected.dtype.kind
        if kinds in ("ff", "if", "uf", "cc", "fc", "ic", "uc"):
            near = self._near_floats(got, expected)
            return None if near.all() else int(near.argmin())
        for position in np.flatnonzero(~self._surely_near(got, expected)):
            if not self.accepts(got.flat[position], expected.flat[position]):
                return int(position)
        return None

    def accepts(self, got: Any, expected: Any) -> bool:
        """Tell whether one bare number is near enough to another."""
        if isinstance(expected, (bool, np.bool_)):
            return isinstance(got, (int, np.integer, np.bool_)) and int(got) == int(expected)
        if isinstance(got, (bool, np.bool_)):
            return False
        if _is_complex(got) and not _is_complex(expected):
            return False
        if _is_exact(expected):
            return self._near_exact(got, expected)
        if isinstance(expected, Decimal):
            expected = as_float(expected)
        if not isinstance(got, (float, complex, np.inexact)):
            if _is_exact(got) and not cmath.isfinite(as_float(got)):
                return False
            got = as_float(got)
        if isinstance(got, float) and isinstance(expected, float) and cmath.isfinite(expected):
            rtol, atol = self._or_defaults(RTOL, ATOL)
            return abs(float(got) - float(expected)) <= atol + rtol * abs(float(expected))
        return bool(self._near_floats(np.asarray(got), np.asarray(expected)))

    def _or_defaults(self, rtol: float, atol: float) -> tuple[float, float]:
        return rtol if self.rtol is None else float(self.rtol), atol if self.atol is None else float(self.atol)

    def _near_floats(self, got: Array, expected: Array) -> Array:
        precision = _precision(got.dtype, expected.dtype)
        atol = precision.atol
        if precision.share:
            expected = expected.astype(np.result_type(expected, np.float64))  # a narrow difference could overflow
            atol = max(atol, precision.share * _typical_size(expected))
        rtol, atol = self._or_defaults(precision.rtol, atol)
        with np.errstate(all="ignore"):
            near = np.isfinite(expected) & (np.abs(got - expected) <= atol + rtol * np.abs(expected))
        if near.all():
            return near
        return near | (got == expected) | (np.isnan(got) & np.isnan(expected))

    def _surely_near(self, got: Array, expected: Array) -> Array:
        """Mark the entries that can be accepted in bulk. The others are looked at one by one."""
        if expected.dtype.kind == "b" and got.dtype.kind in "biu":
            return np.asarray(got == expected)
        if expected.dtype.kind not in "iu" or got.dtype.kind not in "iuf":
            return np.zeros(expected.shape, bool)
        if got.dtype.kind != "f" and not self.rtol and not self.atol:
            return np.asarray(got == expected)
        rtol, atol = self._or_defaults(0, 0)
        with np.errstate(all="ignore"):
            size = np.abs(expected.astype(float))
            error = np.abs(got.astype(float) - expected)
            allowed = atol + rtol * size + self._rounding_error(got.dtype, size)
            return (error <= allowed) & (size + error < FLOATS_ARE_EXACT_BELOW)

    def _near_exact(self, got: Any, expected: Any) -> bool:
        """Compare with an integer, a Fraction or a Decimal, in arithmetic that neither rounds nor overflows."""
        if type(got) is type(expected) and _is_exact(got) and got == expected:
            return True
        got_value, expected_value = _as_fraction(got), _as_fraction(expected)
        if got_value is None or expected_value is None:
            return False
        size = abs(expected_value)
        rtol, atol = (Fraction(str(min(each, sys.float_info.max))) for each in self._or_defaults(0, 0))
        rounding = self._rounding_error(np.asarray(got).dtype, min(as_float(size), FLOATS_ARE_EXACT_BELOW))
        return abs(got_value - expected_value) <= atol + rtol * size + Fraction(rounding)

    def _rounding_error(self, got: np.dtype[Any], size: Any) -> Any:
        """Return how far a result of this type may be from an exact number of this size through rounding alone."""
        if got.kind != "f":
            return 0
        rtol = 1e-6 if got.char in NARROW_FLOATS else 1e-12
        relative = rtol * size if self.rtol is None else 0.0
        absolute = ATOL if self.atol is None else 0.0
        return np.minimum(relative + absolute, LARGEST_ROUNDING_ERROR)


def _precision(got: np.dtype[Any], expected: np.dtype[Any]) -> Precision:
    if expected.char in NARROW_FLOATS:
        return BRAIN_HALF if expected.metadata else NARROW_FLOATS[expected.char]
    return NARROWER_THAN_EXPECTED if got.char in NARROW_FLOATS else DOUBLE


def _typical_size(array: Array) -> float:
    """Return the median size of the finite entries other than 0. Unlike the largest, one outlier cannot raise it."""
    sizes = np.sort(np.abs(array[np.isfinite(array) & (array != 0)]))
    return float(sizes[(len(sizes) - 1) // 2]) if len(sizes) else 0.0


def _is_complex(number: Any) -> bool:
    return isinstance(number, (complex, np.complexfloating))


def _is_exact(number: Any) -> bool:
    if isinstance(number, float):
        return False
    return number.is_finite() if isinstance(number, Decimal) else isinstance(number, (int, np.integer, Fraction))


def _as_fraction(number: Any) -> Fraction | None:
    """Return the exact value of a real number. Return None if it is not finite, or has an enormous exponent."""
    if isinstance(number, np.integer):
        return Fraction(int(number))
    if isinstance(number, Decimal) and number.is_finite() and abs(number.adjusted()) > LARGEST_EXPONENT:
        return None
    try:
        return Fraction(*number.as_integer_ratio())
    except (OverflowError, ValueError):
        return None


def close(got: Numbers | None, expected: Numbers, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Tell whether two arrays of floats have the same shape and nearly the same values."""
    if got is None or got.shape != expected.shape:  # before the values, which would broadcast
        return False
    return Tolerance(rtol, atol).first_miss(got, expected) is None
