"""What students report of their own experiments."""

import contextlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from autograder.check.compare import describe, difference, number, same
from autograder.check.dependence import is_attempt
from autograder.check.differences import Rules
from autograder.check.expected import listed
from autograder.check.failure import Failure
from autograder.check.finding_parts import Agrees, is_blank, tally
from autograder.check.mistakes import with_keywords
from autograder.check.student import Arguments, Keywords, Student, WithKeywords
from autograder.check.tolerance import Tolerance
from autograder.wire.copies import copied


def finding(
    student: Student,
    variable: str,
    *,
    like: ModuleType,
    measure: Callable[[Any], Any],
    hint: str,
    agrees: Agrees = same,
    each: Agrees | None = None,
    key: Callable[[Any], Any] | None = None,
) -> None:
    """Grade a result that the student read from an experiment and wrote into a variable.

    `measure(code)` runs the experiment and returns the right value. It calls functions as `code.f(...)`. It runs first
    with `like` as `code`, and then with the student. The answer may agree with either run, so an earlier mistake is not
    charged again. The second run counts only if each function that it calls passes `is_attempt`. A student whose answer
    is wrong reads the `hint`.

    If `measure` returns a dict or a tuple, each right part earns credit. `each(answer, measured)` compares one part.
    `key` tidies the keys of both dicts before they are matched, as `key=float` does. If you give `each` or `key`, keys
    that were not measured are ignored. To compare the whole answer for all the points or none, give `agrees(answer,
    measured)` instead.

    Example:
        finding(student, "spread", like=solution, measure=lambda code: code.variance(HEIGHTS), hint="Use all rows.")
    """
    if agrees is not same and (each or key):
        raise ValueError("`agrees` compares the whole, so it cannot go with `each` or `key`")
    answer = listed(student[variable])
    if is_blank(answer):
        raise Failure(f"`{variable}` is not filled in.", "not-answered")
    report = _Report(variable, answer, agrees, each, key)
    with np.errstate(all="ignore"):
        failure = report.failure(listed(measure(like)))
        if failure is not None and not _is_nan(answer):
            failure = _by_own_code(report, failure, student, like, measure)
    if failure is None:
        return
    if isinstance(answer, dict) and all(map(is_blank, answer.values())):
        raise Failure(f"`{variable}` is not filled in.", "not-answered")
    raise Failure(f"{failure.message} {hint}", credit=failure.credit)


@dataclass(frozen=True)
class _Report:
    """A student's answer, and how it is compared."""

    variable: str
    answer: Any
    agrees: Agrees
    each: Agrees | None
    key: Callable[[Any], Any] | None

    def failure(self, measured: Any) -> Failure | None:
        """Return what is wrong with the answer if the experiment gives this. Return None if it is right."""
        has_parts = self.agrees is same and isinstance(measured, Mapping | tuple)
        is_by_parts = has_parts and bool(self.each or self.key)
        if not is_by_parts and (self.each or self.agrees)(self.answer, measured):
            return None
        parts = tally(self.answer, measured, self.each, self.key) if has_parts else None
        if parts is None:
            return self._failure_of_whole(measured)
        if parts.is_right:
            return None if is_by_parts else self._failure_of_whole(measured)
        message = f"`{self.variable}` {parts.faults()}."
        wrong = None if is_by_parts else difference(self.answer, measured, Rules(Tolerance()))
        if wrong is not None and len(wrong.path) + len(wrong.place) + bool(wrong.problem) > 1:  # it says more
            message += f" {wrong.sentence()}"
        return Failure(message, credit=parts.credit)

    def _failure_of_whole(self, measured: Any) -> Failure:
        where = _where(self.answer, measured) if self.agrees is same else ""
        subject = "" if isinstance(self.answer, dict) else f"{describe(self.answer)}, which is "
        return Failure(f"`{self.variable}` is {subject}not what the experiment shows. {where}".rstrip())


def _by_own_code(
    report: _Report, failure: Failure, student: Student, like: ModuleType, measure: Callable[[Any], Any]
) -> Failure | None:
    """Judge the answer by the student's own functions, and return the milder of that verdict and `failure`."""
    notebook: Any = _Recording(student._notebook)
    # A wrong function may return anything at all, and then there is nothing to follow.
    with contextlib.suppress(Failure, TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
        own = report.failure(listed(measure(Student(notebook))))
        if own is not None and own.credit <= failure.credit:
            return failure
        stub = _first_stub(notebook.first_calls, student, like)
        if stub is None:
            return own
        note = f"What your own {stub} gives does not count here, as it hardly depends on its arguments."
        return Failure(f"{failure.message} {note}", credit=failure.credit)
    return failure


class _Recording:
    """Stands in for a Notebook, and keeps the arguments of the first call of each function."""

    def __init__(self, notebook: Any) -> None:
        self._notebook = notebook
        self.first_calls: dict[str, tuple[Arguments, Keywords]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._notebook, name)

    def call(self, name: str, arguments: Arguments, keywords: Keywords) -> Any:
        if name not in self.first_calls:
            self.first_calls[name] = copied(arguments), dict(copied(tuple(keywords.items())))
        return self._notebook.call(name, arguments, keywords)


def _first_stub(calls: dict[str, tuple[Arguments, Keywords]], student: Student, like: ModuleType) -> str | None:
    """Return the name of the first called function that is no attempt at the reference's, if there is one."""
    for name, (arguments, keywords) in calls.items():
        function, right = student.function(name), getattr(like, name, None)
        if right is None:
            continue
        if keywords:
            function, right = WithKeywords(function, keywords), with_keywords(right, keywords)
        if not is_attempt(function, like=right, on=arguments):
            return name
    return None


def _is_nan(answer: Any) -> bool:
    value = number(answer)
    return value is not None and math.isnan(value)


def _where(answer: Any, measured: Any) -> str:
    """Return a sentence that names the wrong column, label, key or position, or "" if there is none to name."""
    wrong = difference(answer, measured, Rules(Tolerance()))
    if wrong is None or not (wrong.problem or wrong.place):
        return ""
    return wrong.sentence()
