"""Shows values briefly, for a student."""

import itertools
import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from autograder.check.values import SEQUENCES, as_numpy, is_array, is_frame, is_number, is_series, is_sparse, is_tensor
from autograder.wire.handles import HandleType, is_handle

LONGEST = 80  # characters
MOST_ITEMS, MOST_PARTS = 6, 4  # of a list, and of a tuple or a dict
DEEPEST = 3


def describe(value: Any) -> str:
    """Show any value briefly. It is safe on one that is huge, holds itself, or cannot be printed."""
    try:
        text = _text(value, depth=0, digits=6)
    except Exception:
        return f"<{type(value).__name__}>"
    if isinstance(value, tuple):
        return text if len(text) <= 3 * LONGEST else f"{text[: 3 * LONGEST]}..."
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}..."


def describe_argument(value: Any) -> str:
    """Show an argument of a call. Of an array or a tensor, only the shape is shown."""
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}"
    if is_tensor(value):
        return f"a tensor of shape {tuple(value.shape)}"
    if isinstance(value, np.random.Generator):
        return "a random generator"
    if callable(value):
        return "a class" if isinstance(value, type) else "a function"
    return describe(value)


def counted(count: int, noun: str) -> str:
    """Return such words as "1 row" or "3 rows"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def joined(words: list[str]) -> str:
    """Return such words as "a, b and c"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def _text(value: Any, depth: int, digits: int) -> str:
    if is_handle(value):
        return f"the class {value.__name__}" if type(value) is HandleType else f"a {type(value).__name__} object"
    if is_number(value):
        return _number_text(value, digits)
    if isinstance(value, str):
        return repr(str(value[: LONGEST + 1]))
    if isinstance(value, bytes | bytearray):
        return repr(bytes(value[: LONGEST + 1]))
    if is_frame(value):
        return f"a DataFrame of {counted(len(value), 'row')} and {counted(value.shape[1], 'column')}"
    if is_series(value):
        return f"a Series of {counted(len(value), 'row')}"
    if is_sparse(value):
        return f"a sparse matrix of shape {value.shape}"
    if isinstance(value, np.generic) or hasattr(type(value), "isoformat"):
        return str(value)
    if is_array(value):
        return _array_text(value, depth, digits)
    if isinstance(value, (*SEQUENCES, Mapping, Set)):
        return _container_text(value, depth, digits) if depth < DEEPEST else "..."
    return repr(value)[: LONGEST + 1]


def _number_text(value: Any, digits: int) -> str:
    if isinstance(value, float | complex | np.inexact):
        return f"{value:.{digits}g}"
    if isinstance(value, int) and value.bit_length() > 200:
        return f"an integer of about {int(value.bit_length() * math.log10(2)) + 1} digits"
    return str(value)


def _array_text(value: Any, depth: int, digits: int) -> str:
    shape = tuple(map(int, np.shape(value)))
    if sum(size != 1 for size in shape) > 1 or (len(shape) > 1 and math.prod(shape) > MOST_ITEMS):
        return f"{'a tensor' if is_tensor(value) else 'an array'} of shape {shape}"
    array = as_numpy(value)
    if array.size > MOST_ITEMS:
        return f"{array.size} {'numbers' if array.dtype.kind in 'iufc' else 'items'}"
    if depth > DEEPEST:
        return "..."
    if array.ndim > 1:
        return f"[{', '.join(_array_text(row, depth, digits) for row in array)}]"
    return _text(list(array), depth, digits) if array.ndim else _text(array[()], depth + 1, digits)


def _container_text(value: Any, depth: int, digits: int) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_text(key, depth + 1, digits)}: {_text(value[key], depth + 1, digits)}" for key in value)
        return f"{{{_first_few(pairs, MOST_PARTS)}}}"
    if isinstance(value, tuple):
        parts = _first_few((_text(part, depth + 1, digits) for part in value), MOST_PARTS)
        return f"({parts},)" if len(value) == 1 else f"({parts})"
    items = _first_few((_text(item, depth + 1, digits=4) for item in value), MOST_ITEMS)
    if isinstance(value, Set):
        return f"{{{items}}}" if value else "set()"
    if len(value) > MOST_ITEMS and all(isinstance(item, float) for item in itertools.islice(value, 1000)):
        return f"{len(value)} numbers"
    return f"[{items}]"


def _first_few(texts: Iterable[str], most: int) -> str:
    first = list(itertools.islice(texts, most + 1))
    return ", ".join(first if len(first) <= most else [*first[:most], "..."])
