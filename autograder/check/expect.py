"""Compares a student's function with the reference, and names what is wrong with it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from autograder.check.compare import ATOL, RTOL
from autograder.check.failure import Failure
from autograder.check.mistakes import Mistakes, Probe
from autograder.check.student import Function
from autograder.check.symptoms import Case, explain


def expect(
    function: Function,
    *,
    like: Callable[..., Any],
    on: Iterable[Probe],
    mistakes: Mistakes | None = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Fail unless the function gives what `like` gives for each tuple of arguments in `on`."""
    probes = [probe if isinstance(probe, tuple) else (probe,) for probe in on]
    if not probes:
        raise ValueError("`on` is empty, so this check could not fail")
    case = Case(function, like, probes, rtol, atol)
    for probe in probes:
        if wrong := case.wrong(probe):
            failure = _named(function, mistakes) or explain(case, probe, wrong)
            failure.about = function.name
            raise failure


@contextlib.contextmanager
def naming(function: Function, mistakes: Mistakes) -> Iterator[None]:
    """If the block fails and one of the mistakes explains the function, give that mistake's hint instead."""
    try:
        yield
    except Failure as failure:
        raise _named(function, mistakes) or failure from None


def _named(function: Function, mistakes: Mistakes | None) -> Failure | None:
    if mistakes is None or (mistake := mistakes.identify(function)) is None:
        return None
    failure = Failure(mistake.hint, *mistake.names, credit=mistake.credit)
    failure.named = True
    return failure
