"""Turns values into bytes and back, for one end of a conversation. `decode` may be given forged bytes.

A message is JSON: `[body, definitions, forgotten]`. Within it, an array is a tuple, `{"bytes": base64}` is bytes,
`{kind: parts}` is a value that cannot change, and `{"@": number}` is an entry of the table that both ends keep.

Lists, arrays and all else that can change get an entry, and so keep their identity. A definition,
`[number, kind, parts]`, makes an entry or says what it now holds. Each message carries whatever has changed since
the last, so both copies stay in step until one end has no more use for its own, and lists it as forgotten.
"""

import base64
import json
import math
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from autograder.wire.errors import CannotCross, Garbage
from autograder.wire.kinds import ATOMS, are_same, kind_named, kind_of
from autograder.wire.kinds.base import LARGEST, MOST_ITEMS, Kind, Parts, require
from autograder.wire.kinds.of_numpy import ARRAY, VIEW, split_view

DEEPEST = 100  # of tuples within tuples
MOST_ENTRIES = 2 * MOST_ITEMS
SHORT = 1 << 1000  # longer integers are not written in digits
NEVER_LONG = ATOMS - {int}
NANS = {"numpy": np.nan, "math": math.nan}  # these keep their identity, on which `in` and `count` depend
NAMES_OF_NANS = {id(value): name for name, value in NANS.items()}
# What building a value from forged parts can raise.
READING_ERRORS = (
    ArithmeticError, AssertionError, AttributeError, ImportError, LookupError, MemoryError, OSError, RuntimeError,
    TypeError, ValueError,
)  # fmt: skip


@dataclass(frozen=True)
class Description:
    """What the other end is told of an object that is no data."""

    form: str  # begins with "*", as no kind's name does
    parts: Parts
    is_numbered: bool = True


class Objects(Protocol):
    """Decides how what is no data crosses."""

    def describe(self, value: Any, why_not_data: CannotCross | None) -> Description: ...

    def stand_in(self, form: str, parts: Parts) -> Any: ...

    def admit(self, value: Any) -> Any: ...

    def before_change(self, entry: "Entry") -> None: ...


@dataclass(slots=True)
class Entry:
    value: Any
    is_ours: bool  # this end sent it first
    kind: Kind | None = None  # None for an object that stays with its owner
    parts: Parts = ()  # as both ends last had them


def _references(entry: Entry) -> int:
    return sys.getrefcount(entry.value)


UNUSED = _references(Entry([], True))  # the count for a value that only its entry holds


class Codec:
    def __init__(self, objects: Objects, is_first: bool) -> None:
        self.entries: dict[int, Entry] = {}
        self.is_busy = False  # no request can be made in the middle of a message
        self._objects = objects
        self._numbers: dict[int, int] = {}  # by id
        self._next = int(is_first)  # one end takes the odd numbers
        self._forgotten: list[int] = []
        self._waiting: deque[tuple[int, str, Parts]] = deque()
        self._items = 0
        self._as_object: Any = None

    def entry_of(self, value: Any) -> Entry | None:
        return self.entries.get(self._numbers.get(id(value), -1))

    def forget_data(self, known: set[int]) -> None:
        """Stop keeping data in step, except the entries with these numbers."""
        for number in [number for number, entry in self.entries.items() if entry.kind and number not in known]:
            self._forget(number)

    def encode(self, body: Parts, as_object: Any = None) -> bytes:
        """Raise CannotCross, and change nothing, if the message is too large. `as_object` is not taken for data."""
        first, self._items, self.is_busy = self._next, 0, True
        try:
            self._as_object = as_object
            changed = self._changed()
            self._waiting = deque((number, "", parts) for number, parts in changed)
            packed, definitions = self._pack(body, 0), []
            while self._waiting:
                number, name, parts = self._waiting.popleft()
                definitions.append((number, name, self._pack(parts, 0)))
            text = json.dumps([packed, definitions])
            if len(text) > LARGEST:
                raise CannotCross(f"it is larger than {LARGEST >> 20} MB")
        except BaseException:
            for number in range(first, self._next, 2):
                self._remove(number)
            raise
        finally:
            self.is_busy, self._as_object = False, None
        while changed:
            number, self.entries[number].parts = changed.pop()
        self._forget_unused()
        forgotten, self._forgotten = self._forgotten, []
        return f"{text[:-1]},{forgotten}]".encode()

    def decode(self, data: bytes) -> Any:
        """Return the body of a message, and apply its changes. Raises Garbage."""
        if len(data) > 2 * LARGEST or data.count(b",") > 8 * MOST_ITEMS or len(self.entries) > MOST_ENTRIES:
            raise Garbage("the message is too large")
        self.is_busy = True
        try:
            return _Reader(self, has_surrogates=b"\\ud" in data or b"\\uD" in data).read(
                *json.loads(data.decode(), parse_constant=float)
            )
        except READING_ERRORS as error:
            raise Garbage("the message is malformed") from error
        finally:
            self.is_busy = False

    def _changed(self) -> list[tuple[int, Parts]]:
        changed = []
        for number, entry in list(self.entries.items()):
            if entry.kind:
                try:
                    parts = entry.kind.split(entry.value)
                except CannotCross:  # it has outgrown the wire
                    self._forget(number)
                    continue
                if not are_same(entry.parts, parts):
                    changed.append((number, parts))
        return changed

    def _forget_unused(self) -> None:
        for number in list(self.entries):
            entry = self.entries[number]
            if (entry.kind or not entry.is_ours) and _references(entry) <= UNUSED:
                self._forget(number)

    def _forget(self, number: int) -> None:
        self._remove(number)
        self._forgotten.append(number)

    def _remove(self, number: int) -> None:
        entry = self.entries.pop(number)
        if self._numbers.get(id(entry.value)) == number:
            del self._numbers[id(entry.value)]

    def _add(self, number: int, entry: Entry) -> None:
        self.entries[number] = entry
        self._numbers[id(entry.value)] = number

    def _pack(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls is float and id(value) in NAMES_OF_NANS:
            return {"nan": NAMES_OF_NANS[id(value)]}
        if cls in NEVER_LONG or (cls is int and -SHORT < value < SHORT):
            return value
        if cls is np.float64:  # histories hold thousands
            return {"float64": float(value)}
        if cls is bytes:
            return {"bytes": base64.b64encode(value).decode()}
        if cls is tuple and value is not self._as_object:
            self._items += len(value)
            if depth > DEEPEST or self._items > 2 * MOST_ITEMS:
                raise CannotCross("it has too many parts, or is nested too deeply")
            is_simple = NEVER_LONG.issuperset(map(type, value)) and np.nan not in value and math.nan not in value
            return value if is_simple else [self._pack(each, depth + 1) for each in value]
        if (number := self._numbers.get(id(value))) is not None:
            return {"@": number}
        kind, why_not = None if value is self._as_object else kind_of(value), None
        if kind:
            try:
                parts = kind.split(value)
            except CannotCross as error:
                why_not = error
            else:
                return self._define(value, kind, parts) if kind.refill else {kind.name: self._pack(parts, depth + 1)}
        told = self._objects.describe(value, why_not)
        if told.is_numbered:
            return self._number(Entry(value, True), told.form, told.parts)
        return {told.form: self._pack(told.parts, depth + 1)}

    def _define(self, value: Any, kind: Kind, parts: Parts) -> Any:
        entry = Entry(value, True, kind, parts)
        if kind is ARRAY and type(value.base) is np.ndarray and id(value.base) in self._numbers:
            return self._number(entry, VIEW.name, (*parts, *split_view(value)))
        return self._number(entry, kind.name, parts)

    def _number(self, entry: Entry, name: str, parts: Parts) -> Any:
        number, self._next = self._next, self._next + 2
        self._add(number, entry)
        self._waiting.append((number, name, parts))
        return {"@": number}


class _Reader:
    """Reads one message."""

    def __init__(self, codec: Codec, has_surrogates: bool) -> None:
        self._codec, self._entries, self._has_surrogates = codec, codec.entries, has_surrogates
        self._unbuilt: dict[int, tuple[str, Any]] = {}

    def read(self, body: Any, definitions: Any, forgotten: Any) -> Any:
        to_fill: list[tuple[Entry, Any]] = []
        for number, name, parts in definitions:
            require(type(number) is int and type(name) is str and type(parts) is list)
            if name:
                self._announce(number, name, parts, to_fill.append)
            else:
                self._codec._objects.before_change(self._entries[number])
                to_fill.append((self._entries[number], parts))
        for entry, parts in to_fill:
            assert entry.kind and entry.kind.refill
            entry.kind.refill(entry.value, entry.kind.build(*self._unpack(parts, 0)))
        value = self._unpack(body, 0)
        while self._unbuilt:
            self._build(next(iter(self._unbuilt)), 0)
        for number, _, _ in definitions:  # only now, since filling an array changes its views
            if (entry := self._entries[number]).kind:
                entry.parts = _split_if_possible(entry.kind, entry.value)
        for number in forgotten:
            if number in self._entries:  # this end may have forgotten it too
                self._codec._remove(number)
        return value

    def _announce(self, number: int, name: str, parts: Any, fill_later: Callable[[tuple[Entry, Any]], None]) -> None:
        require(number >= 0 and number % 2 != self._codec._next % 2 and number not in self._entries)
        kind = None if name.startswith("*") else kind_named(name)
        if kind and kind.is_container:
            self._codec._add(number, Entry(kind.types[0](), False, kind))
            fill_later((self._entries[number], parts))
        else:
            self._unbuilt[number] = name, parts

    def _build(self, number: int, depth: int) -> None:
        name, parts = self._unbuilt.pop(number)
        kind = None if name.startswith("*") else kind_named(name)
        require(kind is None or kind.refill)
        self._codec._add(number, Entry(self._make(name, parts, depth), False, kind))

    def _make(self, name: str, parts: Any, depth: int) -> Any:
        require(type(parts) is list)
        if name.startswith("*"):
            return self._codec._objects.stand_in(name, self._unpack(parts, depth + 1))
        return self._codec._objects.admit(kind_named(name).build(*self._unpack(parts, depth + 1)))

    def _unpack(self, value: Any, depth: int) -> Any:
        if type(value) is list:
            require(depth <= 2 * DEEPEST)
            if not self._has_surrogates and ATOMS.issuperset(map(type, value)):
                return tuple(value)
            return tuple([self._unpack(each, depth + 1) for each in value])
        if type(value) is str and self._has_surrogates:
            return value.encode(errors="replace").decode()  # a lone surrogate could not be saved
        if type(value) is not dict:
            return value
        [(name, content)] = value.items()
        if name == "bytes":
            return base64.b64decode(content)
        if name == "float64":
            require(type(content) is float)
            return np.float64(content)
        if name == "nan":
            return NANS[content]
        if name != "@":
            return self._make(name, content, depth)
        if content in self._unbuilt:
            self._build(content, depth)
        return self._entries[content].value


def _split_if_possible(kind: Kind, value: Any) -> Parts:
    try:
        return kind.split(value)
    except CannotCross:
        return ()
