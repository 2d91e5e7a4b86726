"""How one type of data is taken apart and put together again."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import Any, TypeVar

from autograder.wire.errors import CannotCross

LARGEST = 16 << 20  # bytes in one message
LARGEST_BLOCK = LARGEST * 2 // 3  # base64 makes it a third larger
MOST_ITEMS = 500_000  # in one message

Parts = tuple[Any, ...]
Items = TypeVar("Items", bound=Sized)


@dataclass(frozen=True)
class Kind:
    """`build(*split(value))` is a copy of the value.

    Student code chooses what `build` is given. It may raise anything, but must run no code, and must check a size
    before it allocates. `split` raises CannotCross for a value that has to stay where it is.
    """

    name: str
    types: tuple[type, ...]  # matched exactly, since a subclass may behave in any way
    split: Callable[[Any], Parts]
    build: Callable[..., Any]
    refill: Callable[[Any, Any], object] | None = None  # if values can change: makes the first one like the second
    is_container: bool = False  # it is made empty and then filled, so that it can hold itself
    is_stream: bool = False  # using it changes it, so a change is no side effect


def require(condition: object) -> None:
    """Reject the parts that `build` was given, unless the condition holds."""
    if not condition:
        raise ValueError("the parts are malformed")


def few(items: Items) -> Items:
    """Return the items, or raise CannotCross if there are too many for one message."""
    if len(items) > MOST_ITEMS:
        raise CannotCross(f"it has more than {MOST_ITEMS:,} items")
    return items


def require_room(size: int) -> None:
    if size > LARGEST_BLOCK:
        raise CannotCross(f"it is larger than {LARGEST_BLOCK >> 20} MB")
