"""Tells an honest attempt from a stub, by whether a function's results depend on its arguments."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.check.compare import same
from autograder.check.failure import Raised
from autograder.check.mistakes import Probe, accepts, outcome
from autograder.check.student import Function
from autograder.check.values import is_frame, is_series

FEW_STEPS = 3


def is_attempt(function: Function, *, like: Callable[..., Any], on: Probe) -> bool:
    """Tell whether the student's function is a real attempt at the exercise.

    `on` is one tuple of arguments. The function is an attempt if it is right on them. It is also an attempt if its
    result changes with most of the arguments that change the result of `like`. A function that returns a constant is no
    attempt. Neither is a function that only returns one of its several arguments.

    Example:
        is_attempt(student.variance, like=solution.variance, on=([1.0, 2.0, 6.0],))
    """
    # A short run comes first: it is quick, and a wrong loop does not overflow in it.
    short = tuple(min(each, FEW_STEPS) if type(each) is int else each for each in on)
    if any(a is not b for a, b in zip(short, on, strict=True)) and _is_attempt_on(function, like, short):
        return True
    return _is_attempt_on(function, like, on)


def other_number(argument: Any) -> Any:
    """Return another value for a number or an array of floats. Return None for any other argument."""
    if isinstance(argument, np.ndarray) and argument.dtype.kind == "f":
        return np.where(argument == 1, 1.0, argument * 1.25 + 0.125)  # a column of ones stays one
    if isinstance(argument, float):
        return argument * 0.37
    if type(argument) is int:
        return argument + 3
    return None


def _is_attempt_on(function: Function, like: Callable[..., Any], probe: Probe) -> bool:
    if not accepts(like, probe, seconds=None):  # the solution has been tried on this probe
        return False
    expected = outcome(like, probe)
    got = function.recall(*probe)
    if got is None or isinstance(got, Raised):
        return False
    if _are_alike(got, expected):
        return True
    responses = []
    for i, argument in enumerate(probe):
        varied = [(*probe[:i], other, *probe[i + 1 :]) for other in _other_values(argument)]
        telling = [each for each in varied if _changes_reference(like, each, expected)]
        if telling:
            responses.append(any(_changes_result(function, each, got) for each in telling))
    return not responses or 2 * sum(responses) > len(responses)


def _other_values(argument: Any) -> Iterator[Any]:
    if (other := other_number(argument)) is not None:
        yield other
    elif is_frame(argument) or is_series(argument):
        yield from (argument.iloc[: len(argument) // 2], argument.iloc[len(argument) // 2 :])
    elif type(argument) in (list, tuple, str) or (isinstance(argument, np.ndarray) and argument.ndim):
        if type(argument) in (list, tuple) and all(type(item) in (int, float) for item in argument):
            yield type(argument)(map(other_number, argument))
        yield from (argument[: len(argument) // 2], argument[len(argument) // 2 :])


def _changes_reference(like: Callable[..., Any], probe: Probe, before: Any) -> bool:
    return accepts(like, probe) and not _are_alike(outcome(like, probe), before)


def _changes_result(function: Function, probe: Probe, before: Any) -> bool:
    after = function.recall(*probe)
    return not isinstance(after, Raised) and not _are_alike(after, before)


def _are_alike(first: Any, second: Any) -> bool:
    with contextlib.suppress(NotImplementedError):  # such objects cannot be compared
        return same(first, second)
    return False
