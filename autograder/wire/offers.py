"""What a test may hand to a student's code, beside data, and what that code may then do with it."""

import contextlib
import inspect
import io
import pickle
import site
import sys
import sysconfig
import types
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np

from autograder.wire.errors import CannotCross, Refused
from autograder.wire.handles import SPECIAL_METHODS, is_handle, is_special
from autograder.wire.kinds import ATOMS, kind_of
from autograder.wire.kinds.base import Kind, Parts
from autograder.wire.kinds.of_numpy import SCALARS

LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
# Through these, all that the process holds could be reached.
NEVER_OFFERED = (types.ModuleType, types.FrameType, types.CodeType, types.TracebackType, types.CellType)
MOST_COPIES = 20  # of the library objects that were passed, both ends watch so many of the latest
MOST_WATCHED = 500  # of the objects within one of a library
OPEN_OPERATIONS = SPECIAL_METHODS | {"call", "content", "copy", "deepcopy", "signature"}
OPEN_ATTRIBUTES = ("__name__", "__qualname__", "__module__", "__doc__")


def is_authors(value: Any) -> bool:
    """Tell whether a function, a class or an object's class was written by the author, and not for a library."""
    owner = value if issubclass(type(value), type | types.FunctionType) else type(value)
    name = str(owner.__module__)
    if name == "__main__" or name not in sys.modules:
        return True
    file = getattr(sys.modules[name], "__file__", None)
    is_installed = file is None or file.startswith(LIBRARY_FOLDERS) or "-packages" in file
    return not is_installed


def stays_here(value: Any) -> bool:
    """Tell whether the other side gets a handle. A library's other objects are pickled, so it gets copies of those."""
    is_method = isinstance(value, types.MethodType | types.MethodWrapperType) or (
        isinstance(value, types.BuiltinMethodType) and not isinstance(value.__self__, types.ModuleType | None)
    )
    is_local_function = isinstance(value, types.FunctionType) and "<" in value.__qualname__
    has_state = isinstance(value, Iterator | io.IOBase | BaseException | mock.NonCallableMock)
    return is_method or is_local_function or has_state or is_authors(value)


def require_offerable(value: Any) -> None:
    if isinstance(value, NEVER_OFFERED):
        raise CannotCross(f"a {type(value).__name__} must not be passed to a student's code")


def pickled(value: Any) -> tuple[Parts, list[Any]]:
    """Return the pickle of a library's object with the parts that cross by themselves, and the objects within it.

    Only a kernel ever loads a pickle. The arrays and tensors in one stay in step, so a network can be trained there.
    """
    parts: list[Any] = []
    objects: dict[int, Any] = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if _has_attributes(part) and len(objects) < MOST_WATCHED:
                objects[id(part)] = part
            if part is value or type(part) in ATOMS or type(part) in (tuple, bytes):
                return None
            if is_handle(part):
                parts.append(part)
            elif kind := kind_of(part):
                if not kind.refill or kind.is_container or type(part) is set or _is_unsendable(kind, part):
                    return None
                parts.append(part)
            elif stays_here(part) and not isinstance(part, Iterator):
                parts.append(part)
            else:
                return None
            return len(parts) - 1

    file = io.BytesIO()
    try:
        pickler = Pickler(file)
        pickler.dump(value)
        pickler.dump(within := list(objects.values()))
    except Exception as error:
        raise CannotCross(f"a {type(value).__name__} cannot be copied ({error})") from None
    return (file.getvalue(), *parts), within


def _has_attributes(value: Any) -> bool:
    if is_handle(value) or isinstance(value, type) or inspect.isroutine(value):
        return False
    return hasattr(value, "__dict__") and not kind_of(value) and not stays_here(value)


def is_numeric(value: Any) -> bool:
    """Tell whether a value may be written into a library's object. Text could name a file for it to load."""
    is_numpy = type(value) is np.ndarray or type(value) in SCALARS
    return type(value) in (bool, int, float, type(None)) or (is_numpy and value.dtype.kind in "biufc")


def _is_unsendable(kind: Kind, value: Any) -> bool:
    try:
        kind.split(value)
    except CannotCross:
        return True
    return False


def _is_authors_instance(value: Any) -> bool:
    return is_authors(type(value)) and not isinstance(value, type)


def is_withheld_dict(target: Any, name: Any = "", *_: Any) -> bool:
    """Tell whether the other side gets an empty dict for this attribute. `functools.wraps` asks for these two."""
    is_instance = _is_authors_instance(target)
    return type(name) is str and (name == "__annotations__" or (name == "__dict__" and not is_instance))


def require_allowed(operation: str, target: Any, arguments: Parts) -> None:
    """Raise Refused unless a student's code may do this with an object that it has a handle on."""
    if operation in OPEN_OPERATIONS:
        return
    name = arguments[0] if arguments and type(arguments[0]) is str else "__"
    is_instance = _is_authors_instance(target)
    if isinstance(target, mock.NonCallableMock) and hasattr(mock.NonCallableMock, name) and name not in OPEN_ATTRIBUTES:
        raise Refused("a mock of the test cannot be configured")  # configure_mock could reach any object from it
    if operation == "getattr" and (name in OPEN_ATTRIBUTES or (name == "__dict__" and is_instance)):
        return
    if operation == "getattr" and not is_special(name) and (is_instance or not name.startswith("_")):
        return
    if operation in ("setattr", "delattr") and is_instance and not is_special(name):
        return
    if operation == "getattr" and not hasattr(target, name):
        raise AttributeError(name)
    raise Refused(f"this cannot be done with an object of the test: {operation} {name.strip('_')}")


class Originals:
    """Remembers the author's data as it was, so that no student's changes to it reach the next student."""

    def __init__(self) -> None:
        self._data: dict[int, tuple[Any, Kind, Parts]] = {}
        self._objects: dict[int, tuple[Any, dict[str, Any]]] = {}

    def keep(self, value: Any, kind: Kind, parts: Parts) -> None:
        self._data.setdefault(id(value), (value, kind, parts))

    def keep_attributes(self, value: Any) -> None:
        self._objects.setdefault(id(value), (value, state_of(value)))

    def keep_all_within(self, root: Any) -> None:
        """Remember an object of the author's, and all that can be reached from it."""
        waiting = [root.__self__ if isinstance(root, types.MethodType) else root]
        while waiting:
            value = waiting.pop()
            if type(value) in ATOMS or is_handle(value) or id(value) in self._data or id(value) in self._objects:
                continue
            if type(value) is tuple:
                waiting += value
            elif (kind := kind_of(value)) and kind.refill:
                with contextlib.suppress(CannotCross):
                    self.keep(value, kind, parts := kind.split(value))
                    waiting += parts
            elif is_authors(value) and not str(getattr(value, "__module__", "")).startswith("autograder."):
                self._objects[id(value)] = value, (state := state_of(value))
                waiting += [*state.values(), *_reached_by_code(value)]

    def restore(self) -> None:
        for value, kind, parts in reversed(self._data.values()):
            assert kind.refill
            kind.refill(value, kind.build(*parts))
        for value, state in self._objects.values():
            owner: Any = type if isinstance(value, type) else object
            now = state_of(value)
            for name in now.keys() - state.keys():
                owner.__delattr__(value, name)
            for name, part in state.items():
                if name not in now or now[name] is not part:
                    owner.__setattr__(value, name, part)
        self._data.clear()
        self._objects.clear()


def _reached_by_code(value: Any) -> list[Any]:
    """Return the classes of an object, or the global variables that a function names."""
    if isinstance(value, types.FunctionType):
        return [dict.get(value.__globals__, name) for name in value.__code__.co_names]  # the judge's `get` would ask
    return list(value.__mro__ if isinstance(value, type) else type(value).__mro__)


def state_of(value: Any) -> dict[str, Any]:
    """Return the attributes that an object holds itself, in its dict or its slots."""
    if isinstance(value, type):
        return {name: part for name, part in vars(value).items() if not is_special(name) or name == "__init__"}
    try:
        state = object.__getstate__(value)
    except TypeError:  # its class is written in C
        state = getattr(value, "__dict__", None)
    parts = state if isinstance(state, tuple) else (state,)
    return {name: part for each in parts for name, part in (each or {}).items()}
