"""Puts right functions, which run in the grader, in the place of a student's wrong ones for one call."""

import contextlib
import copy
import functools
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

AnyFunction = Callable[..., Any]


@contextlib.contextmanager
def lending(namespace: dict[str, Any], lent: dict[str, tuple[AnyFunction, bool]]) -> Iterator[None]:
    """Replace functions of the namespace within the block.

    `lent` gives for each name the right function, and whether the student's own is safe to call.
    """
    with contextlib.ExitStack() as stack:
        for name, (right, own_is_safe) in lent.items():
            stack.enter_context(_name_restored(namespace, name))
            own = namespace.get(name)
            if isinstance(own, FunctionType) and not own.__closure__:
                # An alias or a default argument may hold the function too, so the function itself is changed.
                replacement = functools.partial(_call_in_own_style, right, _copy_of(own, name), own_is_safe)
                stack.enter_context(_redirected(own, replacement))
            else:
                namespace[name] = functools.partial(_call_in_own_style, right, own, own_is_safe)
        yield


@contextlib.contextmanager
def _name_restored(namespace: dict[str, Any], name: str) -> Iterator[None]:
    was_defined, value = name in namespace, namespace.get(name)
    try:
        yield
    finally:
        if was_defined:
            namespace[name] = value
        else:
            namespace.pop(name, None)


@contextlib.contextmanager
def _redirected(function: FunctionType, target: AnyFunction) -> Iterator[None]:
    """Make this very function object call `target` within the block. It must have no closure."""
    code, keyword_defaults = function.__code__, function.__kwdefaults__
    function.__code__ = _forward.__code__
    function.__kwdefaults__ = {"_target": target}
    try:
        yield
    finally:
        function.__code__ = code
        function.__kwdefaults__ = keyword_defaults


def _forward(*arguments: Any, _target: AnyFunction, **keywords: Any) -> Any:
    # This code runs with the student's globals, so it gets its target as a default argument.
    return _target(*arguments, **keywords)


def _copy_of(function: FunctionType, name: str) -> FunctionType:
    duplicate = FunctionType(function.__code__, function.__globals__, name, function.__defaults__)
    duplicate.__kwdefaults__ = function.__kwdefaults__
    return duplicate


def _call_in_own_style(right: AnyFunction, own: Any, own_is_safe: bool, /, *arguments: Any, **keywords: Any) -> Any:
    """Call the right function, accepting the keywords of the student's own and giving the shape and type that it gives.

    The student's other code counts on both.
    """
    if keywords:
        with contextlib.suppress(TypeError, ValueError):
            bound = inspect.signature(own).bind(*arguments, **keywords)
            arguments, keywords = bound.args, bound.kwargs
    value = right(*arguments, **keywords)
    if own_is_safe and isinstance(value, np.ndarray | float | dict | tuple) and not any(map(callable, arguments)):
        with contextlib.suppress(Exception):
            return _shaped_like(own(*map(copy.copy, arguments), **keywords), value)
    return value


def _shaped_like(model: Any, value: Any) -> Any:
    if isinstance(value, tuple):
        return model._make(value)  # a named tuple
    if isinstance(value, dict):
        mapping = copy.copy(model)  # such as a Counter
        mapping.clear()
        mapping.update(value)
        return mapping if isinstance(mapping, dict) else value
    shaped = np.reshape(value, np.shape(model))
    if isinstance(model, list):
        return shaped.tolist()
    if isinstance(model, np.matrix):
        return np.matrix(shaped)
    return shaped[()]  # a number if it has no axes
