"""Writes arguments as Python source that gives exactly the same values."""

import math
from typing import Any

import numpy as np

MOST_ITEMS = 200  # more cannot fit into a call that a student would paste
DEEPEST = 8
DEFAULT_TYPES = (np.dtype(float), np.dtype(int), np.dtype(bool))


class NoLiteral(Exception):
    """A value cannot be written down, or is far too large for that."""


def literal(value: Any, depth: int = 0) -> str:
    """Return source for a value, which may use `np`. It holds no backtick. Raises NoLiteral."""
    kind = type(value)
    if depth > DEEPEST or (kind in (list, tuple, set, dict) and len(value) > MOST_ITEMS):
        raise NoLiteral
    if kind is float:
        return repr(value) if math.isfinite(value) else f"float('{value}')"
    if kind in (str, bytes):
        return repr(value).replace("`", r"\x60")
    if value is None or kind in (bool, range) or (kind is int and value.bit_length() < 1000):
        return repr(value)
    if kind in (list, tuple, set, dict):
        return _container(value, depth + 1)
    if kind is np.ndarray:
        return _array(value)
    if isinstance(value, np.generic) and _is_writable(value.dtype):
        return f"np.{'bool_' if value.dtype.kind == 'b' else value.dtype.name}({literal(value.item())})"
    if kind is np.random.Generator:
        return _generator(value)
    raise NoLiteral


def _container(value: Any, depth: int) -> str:
    if type(value) is dict:
        return "{" + ", ".join(f"{literal(key, depth)}: {literal(item, depth)}" for key, item in value.items()) + "}"
    items = [literal(item, depth) for item in value]
    if type(value) is set:
        return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    if type(value) is tuple:
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
    return f"[{', '.join(items)}]"


def _is_writable(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biuf" and dtype.itemsize <= 8 and dtype.isnative


def _array(array: np.ndarray[Any, Any]) -> str:
    if array.size > MOST_ITEMS or not _is_writable(array.dtype):
        raise NoLiteral
    if array.size == 0:
        return f"np.zeros({array.shape}, dtype='{array.dtype}')"
    dtype = "" if array.dtype in DEFAULT_TYPES else f", dtype='{array.dtype}'"
    return f"np.array({literal(array.tolist())}{dtype})"


def _generator(generator: np.random.Generator) -> str:
    """Write a generator by its seed, which serves only if nothing has been drawn from it."""
    seed = getattr(generator.bit_generator.seed_seq, "entropy", None)
    if type(seed) is not int or type(generator.bit_generator) is not np.random.PCG64:
        raise NoLiteral
    if np.random.default_rng(seed).bit_generator.state != generator.bit_generator.state:
        raise NoLiteral
    return f"np.random.default_rng({seed})"
