"""The closed table of the types that cross as data. A library is imported only once one of its values is met."""

import functools
import importlib
import operator
from types import MethodType
from typing import Any

from autograder.wire.kinds import of_numpy, of_python
from autograder.wire.kinds.base import Kind, Parts

ATOMS = frozenset({type(None), bool, int, float, str})
OPTIONAL = ("pandas", "scipy", "torch")  # the name of each of their kinds begins with the library's
BUILT_IN = (*of_python.KINDS, *of_numpy.KINDS)
BY_NAME = {kind.name: kind for kind in BUILT_IN}
BY_TYPE = {each: kind for kind in BUILT_IN for each in kind.types}


def kind_of(value: object) -> Kind | None:
    """Return the kind of a value that crosses as data, or None."""
    cls = type(value)
    if kind := BY_TYPE.get(cls):
        return kind
    library = str(cls.__module__).partition(".")[0]
    if library not in OPTIONAL or type(cls).__module__.startswith("autograder"):  # a handle has its object's module
        return None
    return next((kind for kind in _of_library(library) if any(cls is each for each in kind.types)), None)


def kind_named(name: str) -> Kind:
    """Raises LookupError for an unknown name, and ImportError for a library that is not installed."""
    library = name.partition(" ")[0]
    return {kind.name: kind for kind in _of_library(library)}[name] if library in OPTIONAL else BY_NAME[name]


def are_same(old: Parts, new: Parts) -> bool:
    """Tell whether two splits of a value are alike. Parts that can change are compared only by identity."""
    if len(old) != len(new):
        return False
    return all(map(operator.is_, old, new)) or all(a is b or _is_same(a, b) for a, b in zip(old, new, strict=True))


def _is_same(old: Any, new: Any) -> bool:
    if type(old) is not type(new):
        return False
    if type(old) in ATOMS or type(old) is bytes:
        return bool(old == new or (old != old and new != new))
    if type(old) is MethodType:  # a new one is made at each look
        return old.__self__ is new.__self__ and old.__func__ is new.__func__
    if type(old) is tuple:
        return are_same(old, new)
    kind = kind_of(old)
    return kind is not None and kind.refill is None and are_same(kind.split(old), kind.split(new))


@functools.cache
def _of_library(library: str) -> tuple[Kind, ...]:
    return importlib.import_module(f"{__name__}.of_{library}").KINDS
