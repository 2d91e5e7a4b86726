"""The tables, labels and scalars of pandas."""

import re
from typing import Any

import numpy as np
import pandas as pd

from autograder.wire.errors import CannotCross
from autograder.wire.kinds.base import MOST_ITEMS, Kind, Parts, few, require, require_room
from autograder.wire.kinds.of_numpy import build_array, split_array
from autograder.wire.kinds.of_python import typed, zone_of

# The column types that are rebuilt from their name and their items.
NAMED_TYPE = re.compile(r"U?Int\d\d?|Float\d\d|boolean|str|string|(?:period|interval)\[[\w\[\], -]{1,40}\]")
INDEXES = (pd.Index, pd.DatetimeIndex, pd.TimedeltaIndex, pd.PeriodIndex, pd.CategoricalIndex, pd.IntervalIndex)
ARRAYS = ("Boolean", "Datetime", "Floating", "Integer", "Interval", "Period", "String", "ArrowString", "Timedelta")
DTYPES = tuple(each for name, each in vars(pd).items() if re.fullmatch(r"(U?Int|Float|Boolean|String)\d*Dtype", name))


def _split_column(column: Any) -> Parts:
    """Take apart the values of a series, an index or an array."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return "numpy", *split_array(np.asarray(column))
    values = pd.array(column, copy=False)
    if isinstance(dtype, pd.CategoricalDtype):
        return "categories", split_array(values.codes), dtype.categories, dtype.ordered
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", split_array(np.asarray(values.tz_convert(None))), zone_of(pd.Timestamp(0, tz=dtype.tz))
    return "named", *_split_dtype(dtype), tuple(np.asarray(few(values), object))


def _build_column(form: str, *parts: Any) -> Any:
    if form == "numpy":
        return build_array(*parts)
    if form == "categories":
        codes, categories, is_ordered = parts
        return pd.Categorical.from_codes(build_array(*codes), _checked(categories), is_ordered)
    if form == "zoned":
        moments, zone = parts
        return pd.DatetimeIndex(build_array(*moments), tz="UTC").tz_convert(zone).array
    name, items = parts
    return pd.array(list(typed(items, tuple)), _build_dtype(name))


def _split_dtype(dtype: Any) -> Parts:
    if not NAMED_TYPE.fullmatch(str(dtype)):
        raise CannotCross(f"it has the type {dtype}")
    return (str(dtype),)


def _build_dtype(name: str) -> Any:
    require(NAMED_TYPE.fullmatch(name))
    return pd.api.types.pandas_dtype(name)


def _build_index(name: Any, frequency: str | None, *column: Any) -> Any:
    values = _build_column(*column)
    index = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    if frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        index.freq = typed(frequency, str)
    return index


def _split_index(index: Any) -> Parts:
    frequency = getattr(index, "freqstr", None)
    is_plain = frequency and re.fullmatch(r"\d*[A-BD-Za-z][A-Za-z-]*", frequency)  # "C" stands for custom holidays
    return index.name, frequency if is_plain else None, *_split_column(index)


def _build_range(name: Any, numbers: range) -> Any:
    require(len(typed(numbers, range)) <= 4 * MOST_ITEMS)
    return pd.RangeIndex(numbers, name=name)


def _checked(index: Any) -> Any:
    typed(index, *INDEXES, pd.RangeIndex, pd.MultiIndex)
    return index


def _build_series(name: Any, index: Any, *column: Any) -> Any:
    values = _build_column(*column)
    require(values.shape == (len(_checked(index)),))
    return pd.Series(values, index, values.dtype, name)


def _split_table(table: Any) -> Parts:
    require_room(8 * table.size)
    return table.columns, table.index, *(_split_column(column) for _, column in table.items())


def _build_table(labels: Any, index: Any, *columns: Any) -> Any:
    rows = pd.RangeIndex(len(_checked(index)))
    table = pd.DataFrame({number: _build_series(None, rows, *each) for number, each in enumerate(columns)}, rows)
    table.index, table.columns = index, _checked(labels)
    return table


def _refill(old: Any, new: Any) -> None:
    type(old).__init__(old, new)


def _build_moment(moment: np.datetime64, zone: Any) -> Any:
    stamp = pd.Timestamp(typed(moment, np.datetime64))
    return stamp if zone is None else stamp.tz_localize("UTC").tz_convert(zone)


KINDS = (
    Kind("pandas table", (pd.DataFrame,), _split_table, _build_table, _refill),
    Kind("pandas series", (pd.Series,), lambda s: (s.name, s.index, *_split_column(s)), _build_series, _refill),
    Kind("pandas index", INDEXES, _split_index, _build_index),
    Kind("pandas range", (pd.RangeIndex,), lambda i: (i.name, range(i.start, i.stop, i.step)), _build_range),
    Kind(
        "pandas levels",
        (pd.MultiIndex,),
        lambda index: tuple(map(index.get_level_values, range(index.nlevels))),
        lambda *levels: pd.MultiIndex.from_arrays(list(map(_checked, levels))),
    ),
    Kind(
        "pandas array",
        (pd.Categorical, *(getattr(pd.arrays, f"{name}Array") for name in ARRAYS)),
        _split_column,
        lambda *column: pd.array(_build_column(*column)),
    ),
    Kind("pandas dtype", DTYPES, _split_dtype, _build_dtype),
    Kind(
        "pandas category type",
        (pd.CategoricalDtype,),
        lambda dtype: (dtype.categories, dtype.ordered),
        lambda categories, is_ordered: pd.CategoricalDtype(categories, is_ordered),
    ),
    Kind("pandas NA", (type(pd.NA),), lambda _: (), lambda: pd.NA),
    Kind("pandas NaT", (type(pd.NaT),), lambda _: (), lambda: pd.NaT),
    Kind("pandas moment", (pd.Timestamp,), lambda moment: (moment.to_datetime64(), zone_of(moment)), _build_moment),
    Kind("pandas duration", (pd.Timedelta,), lambda length: (length.to_timedelta64(),), pd.Timedelta),
    Kind(
        "pandas period",
        (pd.Period,),
        lambda period: (period.ordinal, period.freqstr),
        lambda ordinal, frequency: pd.Period(ordinal=typed(ordinal, int), freq=typed(frequency, str)),
    ),
    Kind("pandas interval", (pd.Interval,), lambda span: (span.left, span.right, span.closed), pd.Interval),
)
