"""Working with values that have crossed, or are about to."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

from autograder.wire.errors import CannotCross
from autograder.wire.handles import HandleType, class_facts, facts, is_handle
from autograder.wire.kinds import ATOMS, kind_of

DEEPEST = 8  # at which handles are looked for
CONTAINERS = (list, tuple, set, dict)


def as_data(value: Any, depth: int = 0) -> Any:
    """Return a result with plain data in the place of each handle that is only a form of it, such as a named tuple."""
    if is_handle(value):
        is_data = type(value) is not HandleType and facts(value).has_content and depth < DEEPEST
        return as_data(class_facts(value).peer.apply("content", value), depth + 1) if is_data else value
    if not any(type(value) is each for each in CONTAINERS) or depth >= DEEPEST:
        return value
    items = list(value.values() if type(value) is dict else value)
    if ATOMS.issuperset(map(type, items)):
        return value
    plain = [as_data(item, depth + 1) for item in items]
    if all(new is old for new, old in zip(plain, items, strict=True)):
        return value
    return dict(zip(value, plain, strict=True)) if type(value) is dict else type(value)(plain)


def copied(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return deep copies of arguments. Handles, and what cannot be copied, stay themselves."""
    memo: dict[int, Any] = {}
    copies = []
    for argument in arguments:
        if type(argument) is tuple:  # such as a keyword with its value
            copies.append(copied(argument))
            continue
        if not (
            is_handle(argument) or isinstance(argument, Iterator) or (callable(argument) and not kind_of(argument))
        ):
            with contextlib.suppress(TypeError, RuntimeError):
                argument = copy.deepcopy(argument, memo)
        copies.append(argument)
    return tuple(copies)


def is_plain(value: Any) -> bool:
    """Tell whether a value is data that a function could change, other than by drawing random numbers from it."""
    kind = kind_of(value)
    return type(value) is tuple or bool(kind and kind.refill and not kind.is_stream)


def is_all_data(value: Any, depth: int = 0) -> bool:
    """Tell whether a value holds nothing that stays with its owner, such as a function or a handle."""
    if any(type(value) is each for each in CONTAINERS):
        items = value.values() if type(value) is dict else value
        return depth < DEEPEST and all(is_all_data(item, depth + 1) for item in items)
    return type(value) in ATOMS or type(value) is bytes or (not is_handle(value) and kind_of(value) is not None)


def identity(value: Any, depth: int = 0) -> Any:
    """Return a key that is equal for equal data. Anything else in it is compared as an object."""
    cls = type(value)
    if cls in ATOMS or cls is bytes:
        return cls, value if value == value else "nan"
    if cls is tuple:
        return tuple([identity(part, depth + 1) for part in value])
    if depth < 100 and (kind := kind_of(value)):
        with contextlib.suppress(CannotCross):
            return kind.name, identity(kind.split(value), depth + 1)
    return _Itself(value)


class _Itself:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.value is self.value
