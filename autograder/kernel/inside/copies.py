"""The kernel's copies of the library objects that a test has passed, such as a model."""

import collections
import io
import pickle
from typing import Any

from autograder.wire.channel import Notices
from autograder.wire.kinds import are_same
from autograder.wire.kinds.base import Parts
from autograder.wire.offers import is_numeric

MOST_COPIES = 20  # the latest are watched


class Copies:
    def __init__(self) -> None:
        self._watched: collections.deque[tuple[int, list[Any], list[dict[str, Any]]]] = collections.deque(
            maxlen=MOST_COPIES
        )

    def load(self, number: int, data: bytes, *parts: Any) -> Any:
        unpickler = _Unpickler(io.BytesIO(data))
        unpickler.parts = parts
        value, objects = unpickler.load(), unpickler.load()
        self._watched.append((number, objects, list(map(_public_attributes, objects))))
        return value

    def changes(self) -> Notices:
        """Report each public attribute that has been set since the last look. `...` stands for what is no number."""
        notices: Notices = []
        for number, objects, states in self._watched:
            for position, value in enumerate(objects):
                old, states[position] = states[position], _public_attributes(value)
                for name, new in states[position].items():
                    if name not in old or not are_same((old[name],), (new,)):
                        notices.append(("changed a copy", number, position, name, new if is_numeric(new) else ...))
        return notices


def _public_attributes(value: Any) -> dict[str, Any]:
    return {name: each for name, each in getattr(value, "__dict__", {}).items() if not name.startswith("_")}


class _Unpickler(pickle.Unpickler):
    parts: Parts  # of the object, which crossed by themselves

    def persistent_load(self, number: int) -> Any:
        return self.parts[number]
