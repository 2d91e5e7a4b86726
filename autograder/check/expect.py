"""Compares a student's function with the reference, and names what is wrong with it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from autograder.check.differences import Rules
from autograder.check.failure import Failure, Raised
from autograder.check.mistakes import Mistake, Mistakes, Probe, as_probes, outcome, with_keywords
from autograder.check.parts import judge_parts
from autograder.check.student import Function, WithKeywords, as_function
from autograder.check.symptoms import Case, explain
from autograder.check.tolerance import Tolerance
from autograder.wire.copies import identity


def expect(
    function: Callable[..., Any],
    *,
    like: Callable[..., Any],
    on: Iterable[Probe],
    mistakes: Mistakes | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    any_order: bool = False,
    ignore_index: bool = False,
    keywords: Mapping[str, Any] | None = None,
) -> None:
    """Fail the check unless the student's function gives the same results as yours.

    `function` and `like` are called with each tuple of arguments in `on`. Both get copies of the arguments, and the
    same `keywords`. The function may also be a closure or a method. Results are compared by `same`, which explains
    `rtol`, `atol`, `any_order` and `ignore_index`.

    If one of `mistakes` explains the function, the student reads its hint. If none does, the message describes what is
    wrong. In that case, the parts of a tuple that are right in every call keep their share of the points.

    Example:
        expect(student.variance, like=solution.variance, on=[([1, 2, 6],), ([2, 7],)], mistakes=VARIANCE)
    """
    tested = as_function(function)
    if keywords:
        tested, like = WithKeywords(tested, dict(keywords)), with_keywords(like, keywords)
    case = Case(tested, like, as_probes(on), Rules(Tolerance(rtol, atol), any_order, ignore_index))
    if type(tested) is Function:
        tested.notebook.cases.append(case)
    tried = set()
    for probe in case.probes:
        tested.attempt(*probe)
        if (key := identity(probe)) in tried:
            outcome(like, probe, is_fresh=True)  # a function with a memory may answer otherwise
        tried.add(key)
        if wrong := case.wrong(probe):
            if not _is_explained(function):
                raise wrong if isinstance(wrong, Raised) else Failure("")
            mistake = mistakes and mistakes.identify(as_function(function), any_order, ignore_index)
            failure = _named(mistake) if mistake else _with_credit_for_parts(case, explain(case, probe, wrong))
            failure.about, failure.is_a_crash = tested.name, isinstance(wrong, Raised)
            raise failure


@contextlib.contextmanager
def naming(function: Function, mistakes: Mistakes) -> Iterator[None]:
    """Name the mistake behind a failure of your own check.

    Use it as a `with` block. If the block fails and one of `mistakes` explains the function, the student reads the hint
    of that mistake instead of your message.

    Example:
        with naming(student.variance, VARIANCE):
            require(same(student.variance([4, 4]), 0), "Equal values have no variance.")
    """
    try:
        yield
    except Failure as failure:
        if not _is_explained(function):
            raise
        mistake = mistakes.identify(as_function(function))
        raise _named(mistake) if mistake else failure from None


def _is_explained(function: object) -> bool:
    """Tell whether anyone will read why the function fails. Nobody does while a repair is tried."""
    return type(function) is not Function or function.notebook.explains


def _with_credit_for_parts(case: Case, failure: Failure) -> Failure:
    if not isinstance(failure, Raised) and (parts := judge_parts(case.function, case.like, case.probes, case.rules)):
        failure.message, failure.credit = f"{failure.message} {parts.sentence()}", parts.credit
    return failure


def _named(mistake: Mistake) -> Failure:
    failure = Failure(mistake.hint, *mistake.names, credit=mistake.credit)
    failure.named = mistake
    return failure
