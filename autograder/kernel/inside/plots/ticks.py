"""Describes what the positions along an axis stand for."""

from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter

from autograder.internals.matplotlib import counts_periods, period_starts

MOST_PERIODS = 20_000


def describe_axis(axis: Axis) -> dict[str, Any]:
    """Return the scale of an axis, its named ticks, and its periods."""
    return {"scale": axis.get_scale(), "ticks": named_ticks(axis), "periods": _periods(axis)}


def named_ticks(axis: Axis) -> list[tuple[float, str]]:
    """Return the position and the text of each tick that was given a name, in order along the axis."""
    formatter = axis.get_major_formatter()
    set_by_hand = isinstance(formatter, FuncFormatter) and isinstance(axis.get_major_locator(), FixedLocator)
    if not set_by_hand and not isinstance(formatter, StrCategoryFormatter | FixedFormatter):
        return []
    positions = list(axis.get_majorticklocs())
    low, high = sorted(axis.get_view_interval())
    ticks = zip(map(float, positions), map(str, formatter.format_ticks(positions)), strict=True)
    return sorted((position, text) for position, text in ticks if text.strip() and low <= position <= high)


def _periods(axis: Axis) -> Any:
    """Return rows of a position and the day number at which it begins, if pandas counts this axis in periods."""
    low, high = axis.get_data_interval()
    if not np.isfinite([low, high]).all() or not counts_periods(axis):
        return np.empty((0, 2))
    positions = np.arange(np.floor(low), np.ceil(high) + 2, max(1, (high - low) // MOST_PERIODS))
    days = (period_starts(axis, positions) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return np.column_stack([positions, days])
