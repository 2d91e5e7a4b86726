"""Reads the columns and labels of pandas objects in a form that does not depend on how they are stored."""

import contextlib
import datetime
import math
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np

from autograder.check.equality import equals_anything
from autograder.check.values import Array, is_number

FLAGS = "True or False"


class MissingLabel:
    """Stands for None, NaN, NaT or NA among labels, where it has to equal itself."""

    def __repr__(self) -> str:
        return "NaN"


MISSING_LABEL = MissingLabel()


def cells_of(column: Any) -> Array:
    """Return the values of a Series or an Index as an array in which every missing value is NaN."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufc":
        return np.asarray(column)
    if dtype.kind == "f" and hasattr(dtype, "numpy_dtype"):
        return column.to_numpy(dtype.numpy_dtype, na_value=np.nan)
    return np.fromiter(map(_cell, column), object, len(column))


def _cell(value: Any) -> Any:
    if type(value) is str or type(value) is int:
        return value
    pandas = sys.modules["pandas"]
    with contextlib.suppress(ArithmeticError, ValueError):  # a signalling NaN, or a time out of pandas' range
        if pandas.isna(value) is True:
            return math.nan
        if isinstance(value, datetime.date | np.datetime64):
            return pandas.Timestamp(value)
        if isinstance(value, datetime.timedelta | np.timedelta64):
            return pandas.Timedelta(value)
    return value


def _is_missing(cell: Any) -> bool:
    return isinstance(cell, float | np.floating) and math.isnan(cell)


def labels_of(index: Any) -> list[Hashable]:
    """Return the labels of an Index, or the tuples of a MultiIndex, such that equal labels are equal keys."""
    return [_label(label) for label in index]


def _label(value: Any) -> Hashable:
    if isinstance(value, tuple):
        return _label(value[0]) if len(value) == 1 else tuple(map(_label, value))
    if not isinstance(value, Hashable) or equals_anything(value):
        return object()
    cell = _cell(value)
    return MISSING_LABEL if _is_missing(cell) else cell


def kinds_of(cells: Array) -> set[str]:
    """Name the kinds of value in a column, apart from the missing ones."""
    return {_kind(cell) for cell in cells if not _is_missing(cell)}


def _kind(cell: Any) -> str:
    if isinstance(cell, str):
        return "text"
    if isinstance(cell, bool | np.bool_):
        return FLAGS
    if is_number(cell):
        return "numbers"
    if isinstance(cell, datetime.date):
        return "dates with a time zone" if getattr(cell, "tzinfo", None) else "dates"
    if isinstance(cell, datetime.timedelta):
        return "durations"
    return f"{type(cell).__name__} values"
