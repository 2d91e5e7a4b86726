"""Makes new arguments from an author's probes: smaller ones, and others near them.

Both keep what an exercise may assume without saying so, as far as `assumptions` can see it. Signs and types stay,
nothing becomes empty, and sequences of one length are cut together. Functions, generators and other objects
are passed on as they are.

A check's `like` may raise on a new probe, or not hold for it. `Case.applies_to` tells which ones can be used.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from autograder.check.assumptions import keeps_assumptions, ones_columns, shape_of
from autograder.check.mistakes import Probe
from autograder.check.values import is_frame, is_series
from autograder.wire.copies import identity

MOST_NEARBY = 40
MOST_ORIGINS = 8  # the probes that `nearby` starts from
MOST_SINGLE_DROPS = 8  # of a longer axis, only halves and ends are cut
DEEPEST = 6

Cuts = dict[int, list[int]]  # for each length of an axis, the positions that are kept


def size(probe: Probe) -> tuple[int, float]:
    """Return a key that orders probes by how many values they hold, and then by how large their integers are."""
    return _count(probe), sum(abs(each) for each in probe if _is_integer(each))


def smaller(probe: Probe) -> Iterator[Probe]:
    """Yield probes with fewer items, smaller integers or rounder numbers. The boldest changes come first."""
    candidates = itertools.chain(
        _shortened(probe, _large_cuts),
        _replaced(probe, _much_smaller_integers),
        _all_rounded(probe),
        _shortened(probe, _single_drops),
        _replaced(probe, _slightly_smaller),
    )
    return _fresh((each for each in candidates if keeps_assumptions(probe, each)), known=[probe])


def nearby(probes: Iterable[Probe]) -> Iterator[Probe]:
    """Yield up to MOST_NEARBY new probes, each a small change to one of the smallest probes."""
    known = sorted(probes, key=size)
    kinds = [kind for probe in known[:MOST_ORIGINS] for kind in _neighbours(probe, known)]
    in_turn = (each for turn in itertools.zip_longest(*kinds) for each in turn if each is not None)
    return itertools.islice(_fresh(in_turn, known), MOST_NEARBY)


def _neighbours(probe: Probe, known: list[Probe]) -> list[Iterator[Probe]]:
    """Return the probes near one, with an iterator for each kind of change."""
    kinds = [
        _shortened(probe, _single_drops),
        _replaced(probe, _neighbouring_integers),
        _replaced(probe, _other_texts),
        _replaced(probe, _with_other_floats),
        _replaced(probe, _with_another_item),
        _recombined(probe, known),
    ]
    return [(each for each in kind if keeps_assumptions(probe, each)) for kind in kinds]


def _fresh(candidates: Iterable[Probe], known: list[Probe]) -> Iterator[Probe]:
    seen = set(map(identity, known))
    for candidate in candidates:
        key = identity(candidate)
        if key not in seen:
            seen.add(key)
            yield candidate


def _replaced(probe: Probe, alternatives: Callable[[Any], Iterable[Any]]) -> Iterator[Probe]:
    """Yield the probe with one argument at a time replaced by each of its alternatives."""
    for i, argument in enumerate(probe):
        for other in alternatives(argument):
            yield (*probe[:i], other, *probe[i + 1 :])


def _count(value: Any, depth: int = 0) -> int:
    if type(value) is dict:
        value = list(value.values())
    if type(value) in (list, tuple, set) and depth < DEEPEST:
        return 1 + sum(_count(item, depth + 1) for item in value)
    if isinstance(value, str):
        return 1 + len(value) // 8
    return math.prod(shape_of(value))


def _is_integer(value: Any) -> bool:
    return type(value) is int or (isinstance(value, np.integer) and not isinstance(value, np.timedelta64))


def _is_float(value: Any) -> bool:
    return type(value) is float or isinstance(value, np.floating)


# Fewer items


def _shortened(probe: Probe, selections: Callable[[int], Iterable[list[int]]]) -> Iterator[Probe]:
    """Yield the probe with the axes of one length cut to each selection of positions. Long axes come first."""
    lengths = sorted({length for argument in probe for length in shape_of(argument)}, reverse=True)
    columns = {shape[1] for shape in map(shape_of, probe) if len(shape) == 2}
    vectors = {shape[0] for shape in map(shape_of, probe) if len(shape) == 1}
    rows = {shape[0] for shape in map(shape_of, probe) if len(shape) == 2}
    # A vector with one more item than a table has columns, such as weights with an intercept, follows the columns.
    followers = {length + 1 for length in columns} & vectors - rows - columns
    for length in lengths:
        if length in followers:
            continue
        for kept in selections(length):
            cuts = {length: kept}
            if length in columns and length + 1 in followers:
                cuts[length + 1] = [0, *(i + 1 for i in kept)]
            yield tuple(_cut(argument, cuts) for argument in probe)


def _large_cuts(length: int) -> Iterator[list[int]]:
    for count in (1, 2, 3, 4, 6, length // 2):
        if 0 < count < length:
            yield list(range(count))
    if length > 1:
        yield list(range(length // 2, length))


def _single_drops(length: int) -> Iterator[list[int]]:
    dropped = range(length - 1, -1, -1) if length <= MOST_SINGLE_DROPS else (length - 1, 0)
    for position in dropped:
        if length > 1:
            yield [i for i in range(length) if i != position]


def _cut(value: Any, cuts: Cuts) -> Any:
    shape = shape_of(value)
    if not shape:
        return value
    if isinstance(value, np.ndarray):
        for axis, length in enumerate(shape):
            if length in cuts:
                value = value.take(cuts[length], axis)
        return value
    kept = cuts.get(shape[0], range(shape[0]))
    if is_frame(value) or is_series(value):
        return value.iloc[list(kept)]
    if type(value) is dict:
        pairs = list(value.items())
        return dict(pairs[i] for i in kept)
    items = [value[i] for i in kept]
    return type(value)(_cut(item, cuts) if len(shape) > 1 else item for item in items)


# Smaller and rounder numbers


def _much_smaller_integers(value: Any) -> Iterator[Any]:
    if _is_integer(value):
        magnitudes = (1, 2, 3, abs(int(value)) // 2)
        yield from (type(value)(each if value > 0 else -each) for each in magnitudes if 0 < each < abs(value))


def _slightly_smaller(value: Any) -> Iterator[Any]:
    if _is_integer(value) and abs(value) > 1:
        yield value - 1 if value > 0 else value + 1
    for digits in range(3):
        yield _rounded(value, digits)


def _all_rounded(probe: Probe) -> Iterator[Probe]:
    for digits in range(4):
        yield tuple(_rounded(argument, digits) for argument in probe)


def _rounded(value: Any, digits: int) -> Any:
    """Round the floats in an argument. A bare one, such as a rate, keeps its order of magnitude."""
    if _is_float(value):
        return type(value)(f"{value:.{digits + 1}g}")
    return _map_floats(value, lambda number: _rounded_item(number, digits))


def _rounded_item(number: float, digits: int) -> float:
    """Round to some decimals. A number that would become zero keeps one digit, or becomes 1 if it is not tiny."""
    if rounded := round(number, digits):
        return float(f"{rounded:.{digits + 2}g}")
    if digits == 0 and abs(number) > 0.01:
        return math.copysign(1, number)
    return float(f"{number:.1g}")


def _map_floats(value: Any, change: Callable[[float], float], depth: int = 0) -> Any:
    """Return a value with each finite float in it changed."""
    if _is_float(value):
        return type(value)(change(float(value))) if math.isfinite(value) else value
    if type(value) is np.ndarray and value.dtype.kind == "f":
        items = [_map_floats(float(item), change) for item in value.flat]
        return np.array(items, value.dtype).reshape(value.shape)
    if type(value) in (list, tuple) and depth < DEEPEST:
        return type(value)(_map_floats(item, change, depth + 1) for item in value)
    if type(value) is dict and depth < DEEPEST:
        return {key: _map_floats(item, change, depth + 1) for key, item in value.items()}
    return value


# Other values of the same kind


def _neighbouring_integers(value: Any) -> Iterator[Any]:
    if not _is_integer(value):
        return
    for step in (1, -1, 2):
        other = int(value) + step
        has_same_sign = other > 0 if value >= 0 else other < 0
        if has_same_sign and (type(value) is int or np.iinfo(value).min <= other <= np.iinfo(value).max):
            yield type(value)(other)


def _other_texts(value: Any) -> Iterator[str]:
    """Rearrange or shorten a text of letters and spaces. Any other may have a format."""
    if type(value) is str and len(value) > 2 and value.replace(" ", "").isalpha():
        yield from (
            text for text in (value[::-1], value[1:], value[:-1], value[2:] + value[:2]) if text == text.strip()
        )


def _with_other_floats(value: Any) -> Iterator[Any]:
    """Scale the floats of an argument. Equal ones stay equal, and a column of ones stays."""
    for factor in (0.83, 0.61):
        other = _map_floats(value, lambda number, factor=factor: number * factor)  # type: ignore[misc]
        if type(value) is np.ndarray and other is not value and (ones := ones_columns(value)):
            other[:, ones] = 1
        yield other


def _with_another_item(value: Any) -> Iterator[Any]:
    """Change the last, the first or the middle item of a sequence."""
    if type(value) is np.ndarray and value.dtype.kind in "iuf":
        for i in _some_positions(value.size):
            for item in _other_items(value.flat[i], []):
                changed = value.copy()
                changed.flat[i] = item
                yield changed
    elif type(value) in (list, tuple):
        for i in _some_positions(len(value)):
            for item in _other_items(value[i], value):
                yield type(value)([*value[:i], item, *value[i + 1 :]])


def _some_positions(length: int) -> list[int]:
    return list(dict.fromkeys([length - 1, 0, length // 2])) if length else []


def _other_items(item: Any, siblings: Sequence[Any]) -> Iterator[Any]:
    if _is_float(item):
        yield type(item)(item * 0.7)
    yield from itertools.islice(_neighbouring_integers(item), 2)
    if isinstance(item, str):
        yield from itertools.islice((each for each in siblings if isinstance(each, str) and each != item), 1)


def _recombined(probe: Probe, known: list[Probe]) -> Iterator[Probe]:
    """Yield the probe with one argument taken from another probe, where it fits the remaining ones."""
    for other in known:
        if len(other) != len(probe):
            continue
        for i, (old, new) in enumerate(zip(probe, other, strict=True)):
            is_alone = not any(shape_of(each) for j, each in enumerate(probe) if j != i)
            fits = shape_of(old) == shape_of(new) or (is_alone and len(shape_of(old)) == len(shape_of(new)))
            if type(old) is type(new) and fits and not callable(old):
                yield (*probe[:i], new, *probe[i + 1 :])
