"""The format of the call channel: JSON over a closed table of types. Only data crosses.

`decode` is given bytes that student code controls. It returns plain values or raises Garbage.
"""

import base64
import json
import math
import numbers
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

LARGEST = 16 << 20
DEEPEST = 24
MOST_ITEMS = 500_000
DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}

Share = Callable[[Callable[..., Any]], int]
Borrow = Callable[[int], Callable[..., Any]]


class Garbage(Exception):
    """The bytes are no message, or the value is too large to be one."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """A value of a type that does not cross. It equals nothing."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def encode(value: Any, share: Share | None = None) -> bytes:
    """Turn a value into bytes. Raises Garbage if it is too large.

    With `share`, a function crosses as a number by which the other side can ask for it to be called.
    """
    items = 0

    def pack(value: Any, depth: int) -> Any:
        nonlocal items
        items += 1
        if depth > DEEPEST or items > MOST_ITEMS:
            raise Garbage("the value is too large or too deeply nested")
        if value is None or isinstance(value, str | float | bool):
            return value
        if isinstance(value, np.ndarray) and value.dtype.kind in DTYPES:
            if value.size > LARGEST // 8:
                raise Garbage("the array is too large")
            data = np.asarray(value, DTYPES[value.dtype.kind])
            return {"array": [value.dtype.kind, data.shape, base64.b64encode(data.tobytes()).decode()]}
        if isinstance(value, list | deque | range):
            return [pack(item, depth + 1) for item in value]
        if isinstance(value, tuple | set | frozenset):
            return {"tuple" if isinstance(value, tuple) else "set": [pack(item, depth + 1) for item in value]}
        if isinstance(value, Mapping):
            return {"dict": [[pack(key, depth + 1), pack(item, depth + 1)] for key, item in value.items()]}
        if isinstance(value, numbers.Integral):
            return int(value) if abs(int(value)) < 1 << 1000 else math.inf
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
        if isinstance(value, np.ndarray | np.generic):
            return pack(value.tolist(), depth + 1)
        if isinstance(value, complex) or hasattr(type(value), "__array__"):
            return pack(np.asarray(value), depth + 1)
        if isinstance(value, np.random.Generator):
            return {"rng": value.bit_generator.state["state"].get("state", 0) % (1 << 32)}
        if share and callable(value):
            return {"function": share(value)}
        return {"opaque": type(value).__name__}

    data = json.dumps(pack(value, 0)).encode()
    if len(data) > LARGEST:
        raise Garbage("the value is too large")
    return data


def identity(value: Any) -> tuple[Any, ...]:
    """Return a key that is equal for equal data, with any functions in it compared as objects."""
    functions = []

    def note(function: Callable[..., Any]) -> int:
        functions.append(function)
        return 0

    return encode(value, note), *functions


def decode(data: bytes, borrow: Borrow | None = None) -> Any:
    """Turn bytes into a value, or raise Garbage. `borrow` gives the function for a number that was shared."""

    def unpack(value: Any, depth: int) -> Any:
        if depth > DEEPEST:
            raise Garbage("the value is too deeply nested")
        if isinstance(value, list):
            return [item if type(item) is float else unpack(item, depth + 1) for item in value]
        if isinstance(value, str):
            return value.encode(errors="replace").decode()  # a lone surrogate could not be saved
        if isinstance(value, int) and abs(value) >= 1 << 1000:
            raise Garbage("the number is too large")
        if not isinstance(value, dict):
            return value
        match [*value.items()]:
            case [("array", [str(kind), list(shape), str(content)])] if kind in DTYPES:
                if math.prod(max(size, 1) for size in shape[:64]) > LARGEST:
                    raise Garbage("the array is too large")
                return np.frombuffer(base64.b64decode(content), DTYPES[kind]).reshape(shape).copy()
            case [("tuple", list(items))]:
                return tuple(unpack(items, depth))
            case [("set", list(items))] if len(items) <= 10_000:  # colliding keys make these two quadratic
                return set(unpack(items, depth))
            case [("dict", list(pairs))] if len(pairs) <= 10_000:
                return {unpack(key, depth + 1): unpack(item, depth + 1) for key, item in pairs}
            case [("rng", int(seed))] if 0 <= seed < 1 << 32:
                return np.random.default_rng(seed)
            case [("function", int(number))] if borrow:
                return borrow(number)
            case [("opaque", str(name))]:
                return Opaque(unpack(name[:60], depth))
        raise Garbage("the type is unknown")

    if len(data) > LARGEST or data.count(b",") > 2 * MOST_ITEMS:
        raise Garbage("the value is too large")
    try:
        return unpack(json.loads(data), 0)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Garbage("the message is malformed") from error
