"""The kernel's copies of the library objects that a test has passed, such as a model."""

import collections
import contextlib
import inspect
import io
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.wire.channel import Notices
from autograder.wire.kinds import are_same
from autograder.wire.kinds.base import Parts
from autograder.wire.offers import MOST_COPIES, is_numeric


@dataclass
class Copy:
    number: int
    value: Any
    parts: Parts  # which crossed by themselves, and stay in step
    objects: list[Any]  # the library objects within it
    attributes: list[dict[str, Any]]  # theirs, at the last look
    pickled: bytes | None = None  # as it arrived; only during that request


class Copies:
    def __init__(self) -> None:
        self._watched: collections.deque[Copy] = collections.deque(maxlen=MOST_COPIES)

    def load(self, number: int, data: bytes, *parts: Any) -> Any:
        unpickler = _Unpickler(io.BytesIO(data))
        unpickler.parts = parts
        value, objects = unpickler.load(), unpickler.load()
        if not (isinstance(value, type) or inspect.isroutine(value)):
            attributes = list(map(_public_attributes, objects))
            self._watched.append(Copy(number, value, parts, objects, attributes, _pickled(value, parts)))
        return value

    def changes(self, result: Any) -> Notices:
        """Report each public attribute that has been set, or else any other change that a copy's pickle shows."""
        notices: Notices = []
        for copy in self._watched:
            if attributes := list(_set_attributes(copy)):
                notices += attributes
            elif copy.pickled is not None and (
                result is copy.value or copy.pickled != _pickled(copy.value, copy.parts)
            ):
                notices.append(("used a copy",))
            copy.pickled = None
        return notices


def _set_attributes(copy: Copy) -> Iterator[tuple[Any, ...]]:
    """`...` stands for a value that is no number."""
    for position, value in enumerate(copy.objects):
        old, copy.attributes[position] = copy.attributes[position], _public_attributes(value)
        for name, new in copy.attributes[position].items():
            if name not in old or not are_same((old[name],), (new,)):
                yield "changed a copy", copy.number, position, name, new if is_numeric(new) else ...


def _pickled(value: Any, parts: Parts) -> bytes:
    file, numbers = io.BytesIO(), {id(part): number for number, part in enumerate(parts)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            return numbers.get(id(part))

    with contextlib.suppress(Exception):  # it now holds something that cannot be pickled
        Pickler(file).dump(value)
    return file.getvalue()


def _public_attributes(value: Any) -> dict[str, Any]:
    return {name: each for name, each in getattr(value, "__dict__", {}).items() if not name.startswith("_")}


class _Unpickler(pickle.Unpickler):
    parts: Parts  # of the object, which crossed by themselves

    def persistent_load(self, number: int) -> Any:
        return self.parts[number]
