"""The layout of a result: what a comparison overlooks, and code that is built on the result does not."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

Layout = str | int | tuple["Layout", ...]  # "number", "list", "other", the axes of an array, or the layouts of a tuple


def layout_of(value: Any) -> Layout:
    if type(value) is tuple and len(value) <= 8:
        return tuple(map(layout_of, value))
    if type(value) is np.ndarray:
        return value.ndim
    if issubclass(type(value), int | float | np.number):
        return "number"
    return "list" if type(value) is list else "other"


def in_layout(value: Any, wanted: Layout) -> Any:
    """Return the same items in the wanted layout, or else the value as it is."""
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(wanted, tuple) and len(value) == len(wanted):
            return tuple(map(in_layout, value, wanted))
        if layout_of(value) == wanted or wanted == "other" or value is None:
            return value
        items = list(value) if isinstance(value, Iterator) else value
        if wanted == "number":
            return np.asarray(items).item()
        if wanted == "list":
            return list(items)
        array = np.asarray(items)
        if isinstance(wanted, int):
            return array if array.ndim == wanted else np.array(array.squeeze(), ndmin=wanted)
    return value
