"""What one end does with its own object when the other uses the handle."""

import copy
import dataclasses
import inspect
import numbers
import operator
import types
from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np

from autograder.wire.errors import Refused
from autograder.wire.kinds import kind_of

# How to get the plain data out of a subclass, whatever methods it has replaced.
PLAIN_FORMS: dict[type, Callable[[Any], Any]] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    bytes: bytes.__bytes__,
    tuple: lambda value: tuple(tuple.__iter__(value)),
    list: list.copy,
    Mapping: lambda value: dict(value.items()),
    Set: set,
    numbers.Integral: int,
    numbers.Real: float,
}


def has_content(value: object) -> bool:
    """Tell whether an object is only another form of plain data."""
    return issubclass(type(value), tuple(PLAIN_FORMS)) or hasattr(type(value), "__array__")


def content_of(value: Any) -> Any:
    for base, plain in PLAIN_FORMS.items():
        if issubclass(type(value), base):
            return plain(value)
    for base in type(value).__mro__[1:]:
        if base.__name__ in ("DataFrame", "Series") and kind_of(table := base(value)):
            return table
    return np.array(value)


def _signature(function: Any) -> tuple[Any, ...]:
    parameters = inspect.signature(function).parameters.values()
    return tuple(
        (each.name, int(each.kind), () if each.default is each.empty else (each.default,)) for each in parameters
    )


def _fields(value: Any) -> tuple[tuple[str, Any], ...]:
    if not dataclasses.is_dataclass(value):
        raise AttributeError("__dataclass_fields__")
    return tuple((each.name, each.type) for each in dataclasses.fields(value))


def _refuse_pickling(value: object) -> None:
    raise Refused("an object of another process cannot be pickled")


def _subclass(_: type, name: str, bases: tuple[type, ...], members: tuple[tuple[str, str, Any], ...]) -> type:
    forms: dict[str, Callable[[Any], Any]] = {
        "method": lambda function: lambda self, /, *given, **named: function(self, *given, **named),
        "property": property,
        "staticmethod": staticmethod,
        "classmethod": classmethod,
        "value": lambda value: value,
    }
    body = {key: forms[form](value) for key, form, value in members}
    return types.new_class(name, bases, None, lambda namespace: namespace.update(body))


NAMED: dict[str, Callable[..., Any]] = {
    "call": lambda function, arguments, keywords: function(*arguments, **dict(keywords)),
    "subclass": _subclass,
    "dir": dir,
    "fields": _fields,
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "content": content_of,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": _refuse_pickling,
    "signature": _signature,
    "source": inspect.getsourcelines,
    "equals anything": lambda value: bool(value == object()),
    "__iter__": iter,
    "__getitem__": operator.getitem,
}


def perform(operation: str, target: Any, *arguments: Any) -> Any:
    """Do one of the named operations, or call a special method."""
    if operation in NAMED:
        return NAMED[operation](target, *arguments)
    return getattr(type(target), operation)(target, *arguments)
