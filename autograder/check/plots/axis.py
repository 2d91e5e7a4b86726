"""Finds where a category, a date or a number stands on an axis."""

import contextlib
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np

from autograder.check.compare import Numbers

SECONDS_IN_A_DAY = 86_400
INSTANT = 1e-9  # in days; covers the rounding of a date to a float


@dataclass(frozen=True, eq=False)
class Axis:
    """An x axis or a y axis."""

    scale: str
    ticks: Numbers  # the positions that have a name, in order
    names: list[str]
    periods: Numbers  # if pandas counts the axis in periods: rows of a position and the day at which it begins

    def positions(self, labels: list[Any]) -> Numbers:
        """Return the position of each label, or NaN for one that is not on the axis."""
        positions = np.array([self._position(_text(label)) for label in labels], float)
        is_named = ~np.isnan(positions)
        in_order = np.arange(len(labels), dtype=float)
        # On a crowded axis only some ticks are named. The other labels stand between them.
        is_thinned = len(self.ticks) > 1 and np.diff(self.ticks).min() > 1
        if is_thinned and np.array_equal(positions[is_named], self.ticks) and (positions == in_order)[is_named].all():
            return in_order
        return positions

    def _position(self, text: str) -> float:
        moment = _moment(text)
        number = _day(moment) if moment else _number(text)
        for key in (text, text.casefold(), number):
            if key in self._positions_by_name:
                return self._positions_by_name[key]
        if moment and len(self.periods):
            positions, starts = self.periods.T
            day = _day(moment.replace(tzinfo=None))  # periods follow the clock on the wall
            return _period_of(day, positions, starts)
        return number if moment or self._is_numeric else math.nan

    @cached_property
    def _positions_by_name(self) -> dict[str | float, float]:
        """The ticks by their text, by their text in lower case, and by the number or the date that the text gives."""
        exact: dict[str | float, float] = {}
        loose: dict[str | float, float] = {}
        for position, name in zip(self.ticks, map(_text, self.names), strict=True):
            moment = _moment(name)
            exact[name] = loose[name.casefold()] = loose[_day(moment) if moment else _number(name)] = position
        loose.pop(math.nan, None)
        return loose | exact

    @cached_property
    def _is_numeric(self) -> bool:
        """Whether each position stands for its own number."""
        return all(math.isclose(_number(name), tick) for tick, name in zip(self.ticks, self.names, strict=True))


def _period_of(day: float, positions: Numbers, starts: Numbers) -> float:
    if not starts[0] - INSTANT <= day < starts[-1]:
        return math.nan
    return float(np.floor(np.interp(day + INSTANT, starts, positions)))


def _text(label: Any) -> str:
    """Return a label as a tick would show it, with its white space evened out."""
    if isinstance(label, tuple):
        return f"({', '.join(map(_text, label))})"
    return " ".join(str(label).split())


def _number(text: str) -> float:
    """Return the number that a text gives, or `math.nan`."""
    with contextlib.suppress(ValueError):
        return float({"True": "1", "False": "0"}.get(text, text).replace("\N{MINUS SIGN}", "-"))
    return math.nan


def _moment(text: str) -> datetime | None:
    """Return the time that a text gives in ISO form, or None."""
    if re.fullmatch(r"\d{4}-\d\d", text):
        text += "-01"
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    return None


def _day(moment: datetime) -> float:
    """Return a time as matplotlib counts it: in days since 1970."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_IN_A_DAY
