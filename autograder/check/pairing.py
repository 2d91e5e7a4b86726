"""Pairs the items of a result with the expected ones, when their order does not count."""

import datetime
from collections import deque
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from autograder.check.values import as_float, is_frame, is_number, is_series, items_of

DEEPEST = 4
Fits = Callable[[Any, Any], bool]


def first_unpaired(got: Sequence[Any], expected: Sequence[Any], fits: Fits) -> int | None:
    """Give each item an expected one of its own that it fits. Return the position of one that is left over, or None.

    Within a tolerance an item can fit several, so an earlier pair may have to make way for a later one.
    Both sides are sorted first, only so that the first candidate is usually the right one.
    """
    keys = [_sort_key(item) for item in got]
    free = deque(sorted(range(len(expected)), key=lambda j: _sort_key(expected[j])))
    holders: dict[int, int] = {}  # for each expected item that is taken, the item that has it

    def pair(start: int) -> bool:
        """Search breadth first for a chain of items, each of which can move on, that ends at a free expected item."""
        waiting: deque[tuple[int, dict[int, int]]] = deque([(start, {})])
        reached: set[int] = set()
        tried = set()
        while waiting:
            i, moves = waiting.popleft()
            if keys[i] in tried:  # an equal item has the same candidates
                continue
            tried.add(keys[i])
            for j in free:
                if fits(got[i], expected[j]):
                    free.remove(j)
                    holders.update({**moves, j: i})
                    return True
            for j, holder in holders.items():
                if j not in reached and fits(got[i], expected[j]):
                    reached.add(j)
                    waiting.append((holder, {**moves, j: i}))
        return False

    for i in sorted(range(len(got)), key=keys.__getitem__):
        if not pair(i):
            return i
    return None


def _sort_key(value: Any, depth: int = 0) -> tuple[str, Any]:
    """Return a key by which values of any types can be sorted. Only values that are alike share one."""
    if is_number(value):
        return _number_key(value)
    if isinstance(value, str):
        return "text", str(value)
    if value is None or isinstance(value, bytes | datetime.date | datetime.timedelta | np.generic):
        return "printed", str(value)
    if depth < DEEPEST and not is_series(value) and not is_frame(value):
        if isinstance(value, Mapping | Set):
            members = value.items() if isinstance(value, Mapping) else value
            return "unordered", tuple(sorted(_sort_key(member, depth + 1) for member in members))
        items = items_of(value)
        if items is not None:
            return "items", tuple(_sort_key(item, depth + 1) for item in items)
    return "object", id(value)


def _number_key(value: Any) -> tuple[str, Any]:
    if isinstance(value, bool | np.bool_):
        return "flag", bool(value)
    if isinstance(value, int | np.integer):
        return "number", int(value)
    if isinstance(value, complex | np.complexfloating):
        return "complex", (_number_key(value.real), _number_key(value.imag))
    rounded = float(f"{as_float(value):.9g}")  # or rounding error would decide the order of equal numbers
    return ("nan", 0) if np.isnan(rounded) else ("number", rounded)
