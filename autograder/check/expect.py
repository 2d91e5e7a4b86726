"""Compares a student's function with the reference, and names what is wrong with it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from autograder.check.differences import Rules
from autograder.check.failure import Failure
from autograder.check.mistakes import Mistakes, Probe
from autograder.check.student import Function
from autograder.check.symptoms import Case, explain
from autograder.check.tolerance import Tolerance


def expect(
    function: Function,
    *,
    like: Callable[..., Any],
    on: Iterable[Probe],
    mistakes: Mistakes | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    any_order: bool = False,
    ignore_index: bool = False,
) -> None:
    """Fail unless the function gives what `like` gives for each tuple of arguments in `on`.

    Results are compared as by `same`, which explains `rtol`, `atol`, `any_order` and `ignore_index`.
    The failure names the one of `mistakes` that explains the function, or else a general symptom.

    Example:
        expect(student.variance, like=solution.variance, on=[([1, 2, 6],), ([2, 7],)], mistakes=VARIANCE)
    """
    probes = [probe if isinstance(probe, tuple) else (probe,) for probe in on]
    if not probes:
        raise ValueError("`on` is empty, so this check could not fail")
    case = Case(function, like, probes, Rules(Tolerance(rtol, atol), any_order, ignore_index))
    for probe in probes:
        wrong = case.wrong(probe)
        if wrong is not None:
            failure = _named(function, mistakes) or explain(case, probe, wrong)
            failure.about = function.name
            raise failure


@contextlib.contextmanager
def naming(function: Function, mistakes: Mistakes) -> Iterator[None]:
    """Replace a failure of the block by the hint of the mistake that explains the function, if one does.

    Example:
        with naming(student.variance, VARIANCE):
            require(same(student.variance([4, 4]), 0), "Equal values have no variance.")
    """
    try:
        yield
    except Failure as failure:
        raise _named(function, mistakes) or failure from None


def _named(function: Function, mistakes: Mistakes | None) -> Failure | None:
    mistake = mistakes.identify(function) if mistakes else None
    if mistake is None:
        return None
    failure = Failure(mistake.hint, *mistake.names, credit=mistake.credit)
    failure.named = True
    return failure
