"""Puts right functions, which run in the grader, in the place of a student's wrong ones for one call."""

import contextlib
import copy
import functools
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np


@contextlib.contextmanager
def lending(namespace: dict[str, Any], lent: dict[str, tuple[Callable[..., Any], bool]]) -> Iterator[None]:
    """`lent` gives for each name the right function, and whether the student's own is safe to call."""
    with contextlib.ExitStack() as undo:
        for name, (right, usable) in lent.items():
            own = namespace.get(name)
            undo.callback(*((namespace.__setitem__, name, own) if name in namespace else (namespace.pop, name, None)))
            if isinstance(own, FunctionType) and not own.__closure__:
                # The function itself is redirected, since an alias or a default argument may hold it too.
                original = FunctionType(own.__code__, own.__globals__, name, own.__defaults__)
                original.__kwdefaults__ = own.__kwdefaults__
                undo.callback(_become, own, original.__code__, original.__kwdefaults__)
                _become(own, _forward.__code__, {"_to": functools.partial(_in_own_style, right, original, usable)})
            else:
                namespace[name] = functools.partial(_in_own_style, right, own, usable)
        yield


def _forward(*arguments: Any, _to: Callable[..., Any], **keywords: Any) -> Any:
    return _to(*arguments, **keywords)


def _become(function: FunctionType, code: Any, keyword_defaults: dict[str, Any] | None) -> None:
    function.__code__, function.__kwdefaults__ = code, keyword_defaults


def _in_own_style(right: Callable[..., Any], own: Any, usable: bool, /, *arguments: Any, **keywords: Any) -> Any:
    """The right value, called and shaped as the student's own function is: their other code counts on both."""
    if keywords:
        with contextlib.suppress(TypeError, ValueError):
            bound = inspect.signature(own).bind(*arguments, **keywords)
            arguments, keywords = bound.args, bound.kwargs
    value = right(*arguments, **keywords)
    if usable and isinstance(value, np.ndarray | float) and not any(map(callable, arguments)):
        with contextlib.suppress(Exception):
            theirs = own(*map(copy.copy, arguments), **keywords)
            shaped = np.reshape(value, np.shape(theirs))
            if isinstance(theirs, list):
                return shaped.tolist()
            return np.matrix(shaped) if isinstance(theirs, np.matrix) else shaped[()]
    return value
