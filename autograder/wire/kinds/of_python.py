"""The data types of Python and its standard library."""

import collections
import datetime
import pathlib
import random
import zoneinfo
from decimal import Decimal
from fractions import Fraction
from typing import Any

from autograder.wire.errors import CannotCross
from autograder.wire.kinds.base import Kind, Parts, few, require, require_room

LONGEST_INTEGER = 1 << 17  # bytes; arithmetic on longer ones takes seconds and cannot be interrupted
LONGEST_RANGE = 2_000_000  # a forged one may stand where parts are unpacked
LARGEST_EXPONENT = 100_000
PATHS = {each.__name__: each for each in (type(pathlib.Path()), pathlib.PurePosixPath, pathlib.PureWindowsPath)}
FACTORIES = {each.__name__: each for each in (bool, int, float, str, list, tuple, set, dict, collections.Counter)}


def typed(value: Any, *types: type) -> Any:
    """Return a part, or reject it if it has none of these types."""
    require(any(type(value) is each for each in types))
    return value


def _split_integer(number: int) -> Parts:
    if number.bit_length() >= 8 * LONGEST_INTEGER:
        raise CannotCross("the integer is too long")
    return (number.to_bytes(number.bit_length() // 8 + 1, signed=True),)


def _build_integer(data: bytes) -> int:
    require(len(typed(data, bytes)) <= LONGEST_INTEGER)
    return int.from_bytes(data, signed=True)


def _split_block(block: bytearray) -> Parts:
    require_room(len(block))
    return (bytes(block),)


def _items(collection: Any) -> Parts:
    return tuple(few(collection))


def _pairs(mapping: Any) -> Parts:
    return (*few(mapping), *mapping.values())


def _mapping(*parts: Any) -> dict[Any, Any]:
    """Keys that collide make this slow, so it is a loop that a timer can interrupt."""
    half = len(parts) // 2
    return {key: value for key, value in zip(parts[:half], parts[half:], strict=True)}  # noqa: C416


def _set(*items: Any) -> set[Any]:
    return {item for item in items}  # noqa: C416 - as in _mapping


def _refill_mapping(old: Any, new: Any) -> None:
    old.clear()
    for key, value in new.items():
        old[key] = value


def _refill_set(old: Any, new: Any) -> None:
    old.clear()
    old |= new


def _refill_sequence(old: Any, new: Any) -> None:
    old.clear()
    old += new


def _split_default_dict(mapping: Any) -> Parts:
    factory = mapping.default_factory
    if factory is not None and not any(factory is each for each in FACTORIES.values()):
        raise CannotCross("its default is a function")
    return (factory and factory.__name__, *_pairs(mapping))


def _split_range(numbers: range) -> Parts:
    if numbers[LONGEST_RANGE:]:
        raise CannotCross("the range is too long")
    return numbers.start, numbers.stop, numbers.step


def _build_range(*parts: int) -> range:
    numbers = range(*(typed(part, int) for part in parts))
    require(not numbers[LONGEST_RANGE:])
    return numbers


def _build_decimal(text: str) -> Decimal:
    number = Decimal(typed(text, str))
    require(not number.is_snan() and abs(number.adjusted()) <= LARGEST_EXPONENT)
    return number


def _fields(value: Any, *names: str) -> Parts:
    return tuple(getattr(value, name) for name in names)


def zone_of(moment: Any) -> Any:
    """Return a moment's time zone in a type that crosses."""
    zone = moment.tzinfo
    if zone is None or type(zone) in (datetime.timezone, zoneinfo.ZoneInfo):
        return zone
    name = getattr(zone, "zone", None)  # pytz's
    return zoneinfo.ZoneInfo(name) if name else datetime.timezone(moment.utcoffset())


def _build_random(*state: Any) -> random.Random:
    stream = random.Random()
    stream.setstate(state)
    return stream


DATE, TIME = ("year", "month", "day"), ("hour", "minute", "second", "microsecond")
KINDS = (
    Kind("integer", (int,), _split_integer, _build_integer),
    Kind("complex", (complex,), lambda z: (z.real, z.imag), lambda a, b: complex(typed(a, float), typed(b, float))),
    Kind("fraction", (Fraction,), Fraction.as_integer_ratio, lambda a, b: Fraction(typed(a, int), typed(b, int))),
    Kind("decimal", (Decimal,), lambda number: (str(number),), _build_decimal),
    Kind("ellipsis", (type(...),), lambda _: (), lambda: ...),
    Kind("not implemented", (type(NotImplemented),), lambda _: (), lambda: NotImplemented),
    Kind("range", (range,), _split_range, _build_range),
    Kind("slice", (slice,), lambda part: _fields(part, "start", "stop", "step"), slice),
    Kind("frozenset", (frozenset,), _items, lambda *items: frozenset(_set(*items))),
    Kind("path", tuple(PATHS.values()), lambda path: (type(path).__name__, str(path)), lambda a, b: PATHS[a](b)),
    Kind("date", (datetime.date,), lambda day: _fields(day, *DATE), datetime.date),
    Kind("time", (datetime.time,), lambda time: (*_fields(time, *TIME), zone_of(time)), datetime.time),
    Kind(
        "datetime",
        (datetime.datetime,),
        lambda moment: (moment.fold, *_fields(moment, *DATE, *TIME), zone_of(moment)),
        lambda fold, *fields: datetime.datetime(*fields).replace(fold=fold),
    ),
    Kind(
        "timedelta",
        (datetime.timedelta,),
        lambda length: _fields(length, "days", "seconds", "microseconds"),
        datetime.timedelta,
    ),
    Kind("timezone", (datetime.timezone,), lambda zone: (zone.utcoffset(None),), datetime.timezone),
    Kind("zone", (zoneinfo.ZoneInfo,), lambda zone: (zone.key,), lambda key: zoneinfo.ZoneInfo(typed(key, str))),
    Kind("bytearray", (bytearray,), _split_block, lambda data: bytearray(typed(data, bytes)), _refill_sequence),
    Kind("list", (list,), _items, lambda *items: list(items), _refill_sequence, is_container=True),
    Kind("set", (set,), _items, _set, _refill_set),
    Kind("dict", (dict,), _pairs, _mapping, _refill_mapping, is_container=True),
    Kind("ordered dict", (collections.OrderedDict,), _pairs, _mapping, _refill_mapping, is_container=True),
    Kind("counter", (collections.Counter,), _pairs, _mapping, _refill_mapping, is_container=True),
    Kind(
        "default dict",
        (collections.defaultdict,),
        _split_default_dict,
        lambda factory, *parts: collections.defaultdict(factory and FACTORIES[factory], _mapping(*parts)),
        _refill_mapping,
    ),
    Kind(
        "deque",
        (collections.deque,),
        lambda queue: (queue.maxlen, *_items(queue)),
        lambda longest, *items: collections.deque(items, longest),
        _refill_sequence,
    ),
    Kind(
        "random",
        (random.Random,),
        random.Random.getstate,
        _build_random,
        lambda old, new: old.setstate(new.getstate()),
        is_stream=True,
    ),
)
