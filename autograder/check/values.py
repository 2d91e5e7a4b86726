"""Recognises the kinds of value that a result can be, and reads numbers and items out of them.

pandas, PyTorch and SciPy are never imported here: if a value is of one of their types, its library is loaded already.
"""

import math
import sys
from collections import deque
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.wire.copies import as_data
from autograder.wire.handles import is_handle

Array = NDArray[Any]
Numbers = NDArray[np.float64]

SEQUENCES = (list, tuple, deque, range)
MOST_AXES = 32
BFLOAT16 = np.dtype(np.float32, metadata={"holds": "bfloat16"})  # NumPy has no such type of its own


def _is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_series(value: Any) -> bool:
    return _is_instance(value, "pandas", "Series")


def is_frame(value: Any) -> bool:
    return _is_instance(value, "pandas", "DataFrame")


def is_tensor(value: Any) -> bool:
    return _is_instance(value, "torch", "Tensor")


def is_sparse(value: Any) -> bool:
    return _is_instance(value, "scipy.sparse", "sparray") or _is_instance(value, "scipy.sparse", "spmatrix")


def is_array(value: Any) -> bool:
    """Tell whether a value is a NumPy array or scalar, a tensor, a pandas object or the like."""
    return hasattr(type(value), "__array__")


def is_number(value: Any) -> bool:
    """Tell whether a value is one bare number, real or complex, or True or False."""
    if isinstance(value, np.generic):
        return value.dtype.kind in "biufc"  # NumPy counts a timedelta among the integers
    return isinstance(value, (float, int, complex, Decimal, Fraction))


def as_numpy(value: Any) -> Array:
    """Turn a value for which `is_array` holds into a NumPy array of the same shape and precision."""
    if not is_tensor(value):
        return np.asarray(value)
    tensor = value.detach().to_dense()
    if str(tensor.dtype) == "torch.bfloat16":
        return tensor.float().numpy(force=True).view(BFLOAT16)
    return tensor.numpy(force=True)


def items_of(value: Any) -> list[Any] | None:
    """Return the items of a sequence, or the rows of an array. Return None for the rest."""
    if isinstance(value, SEQUENCES):
        return list(value)
    if is_array(value):
        array = as_numpy(value)
        return list(array) if array.ndim else None
    return None


def number_array(value: Any, depth: int = 0) -> Array | None:
    """Turn any regular nesting of numbers into an array with no axes of length one. Return None for the rest.

    No number changes its kind or loses a digit: mixed kinds, huge integers and fractions give an array of objects.
    """
    if depth > MOST_AXES:
        return None
    if is_handle(value) and is_handle(value := as_data(value)):
        return None
    if is_array(value):
        array = as_numpy(value)
        if array.dtype.kind == "O":
            return number_array(array.tolist(), depth + 1)
        return array.squeeze() if array.dtype.kind in "biufc" else None
    if isinstance(value, SEQUENCES):
        flat = flat_array(value)
        return _stacked(value, depth) if flat is None else flat.squeeze()
    return np.asarray(value) if is_number(value) else None


def flat_array(items: Any) -> Array | None:
    """Quickly turn a sequence of floats alone, or of small integers alone, into an array. Return None for the rest."""
    types = set(map(type, items))
    if types <= {float, np.float64}:
        return np.array(items, np.float64)
    if types <= {int, np.int64} and max(map(abs, items)) < 2**63:
        return np.array(items, np.int64)
    return None


def _stacked(items: Any, depth: int) -> Array | None:
    parts: list[Array] = []
    for item in items:
        part = number_array(item, depth + 1)
        if part is None or (parts and part.shape != parts[0].shape):
            return None
        parts.append(part)
    if len({part.dtype for part in parts}) > 1:
        parts = [part.astype(object) for part in parts]
    return np.stack(parts).squeeze()


def as_float(value: Any) -> float:
    """Turn a real number into a float. One that is too large becomes infinite."""
    if isinstance(value, Decimal) and value.is_nan():
        return math.nan  # float() refuses a signalling one
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def numbers(value: Any) -> Numbers | None:
    """Turn real numbers in any regular nesting into an array, or return `None` for any other value.

    The array has no axes of length one. A tensor or a pandas object counts as the array of its values.

    Example:
        numbers([[1], [2]])  # array([1., 2.])
    """
    array = number_array(value)
    if array is None or array.dtype.kind in "bc":
        return None
    if array.dtype.kind != "O":
        return array.astype(float)
    if any(isinstance(item, bool | complex) for item in array.flat):
        return None
    return np.array([as_float(item) for item in array.flat]).reshape(array.shape)


def number(value: Any) -> float | None:
    """Turn one number into a float, or return `None` for any other value.

    The number may stand alone, or in an array or a list.

    Example:
        number([3])  # 3.0
    """
    array = numbers(value)
    if array is None or array.ndim > 0:
        return None
    return float(array)
