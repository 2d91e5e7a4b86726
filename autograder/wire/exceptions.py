"""Exceptions of the other process, raised here under their own types."""

import builtins
import contextlib
from typing import Any

from autograder.wire.handles import is_handle, loaded_class

NEVER_IMITATED = ("autograder", "_pytest", "builtins.ExceptionGroup", "unittest")  # these steer a test run


def is_exception_class(value: object) -> bool:
    return issubclass(type(value), type) and not is_handle(value) and issubclass(value, BaseException)  # type: ignore[arg-type]


def exception_class(module: str, name: str, *bases: type) -> type[Exception]:
    """Return our own class of this name, or a new one with these bases. It is always an ordinary Exception."""
    found = loaded_class((module, name))
    if found and issubclass(found, Exception) and not f"{found.__module__}.{name}".startswith(NEVER_IMITATED):
        return found
    members = {"__module__": module, "__qualname__": name}
    with contextlib.suppress(TypeError):  # not all bases go together
        if bases and all(map(is_exception_class, bases)):
            return type(name.rpartition(".")[2], bases, members)
    return type(name.rpartition(".")[2], (Exception,), members)


class RemoteError(Exception):
    """Was raised in the other process. Its attributes are those of the original."""

    text = ""
    original: Any = None

    def __str__(self) -> str:
        return self.text

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self.original is None:
            raise AttributeError(name)
        return getattr(self.original, name)


def imitation(cls: type[Exception], text: str, arguments: tuple[Any, ...], original: Any, *also: type) -> Any:
    """Make an instance of `cls`, of RemoteError and of `also`. No constructor of a library runs."""
    members = {"__module__": cls.__module__, "__qualname__": cls.__qualname__}
    if (cls.__module__, cls.__qualname__) == ("builtins", "SystemExit"):  # a test may expect it
        cls = SystemExit  # type: ignore[assignment]
    try:
        made = type(cls.__name__, (RemoteError, *also, *([] if cls is Exception else [cls])), members)
    except TypeError:
        made = type(cls.__name__, (RemoteError, *also), members)
    built_in: Any = made
    while built_in not in vars(builtins).values():
        built_in = built_in.__base__
    error = built_in.__new__(made, *arguments)
    with contextlib.suppress(TypeError, ValueError):
        built_in.__init__(error, *arguments)
    error.args, error.text, error.original = arguments, text, original
    return error


def text_of(error: BaseException) -> str:
    try:
        return str(error)
    except BaseException:
        return ""
