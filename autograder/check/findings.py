"""What students report of their own experiments."""

import contextlib
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from autograder.check.compare import describe, difference, number, same
from autograder.check.differences import Rules
from autograder.check.expected import listed
from autograder.check.failure import Failure
from autograder.check.student import Student
from autograder.check.tolerance import Tolerance


def finding(
    student: Student,
    variable: str,
    *,
    like: ModuleType,
    measure: Callable[[Any], Any],
    hint: str,
    agrees: Callable[[Any, Any], object] = same,
) -> None:
    """Fail unless the variable agrees with what the experiment gives, by the reference or by the student's own code.

    `measure(code)` runs it with `code.f(...)`, where `code` is `like` or the student.
    `agrees(answer, measured)` compares.

    Example:
        finding(student, "spread", like=solution, measure=lambda code: code.variance(HEIGHTS), hint="Use all rows.")
    """
    answer = listed(student[variable])
    if answer is None or (isinstance(answer, str) and answer.strip() in ("", "?")):
        raise Failure(f"`{variable}` is not filled in.", "not-answered")
    with np.errstate(all="ignore"):
        measured = listed(measure(like))
        if agrees(answer, measured):
            return
        # A wrong function may return anything at all, and then there is nothing to follow.
        with contextlib.suppress(Failure, TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            if not _is_nan(answer) and agrees(answer, measure(student)):
                return
    if agrees is same:
        hint = f"{_where(answer, measured)} {hint}".lstrip()
    if isinstance(answer, dict):
        raise Failure(f"`{variable}` is not what the experiment shows. {hint}")
    raise Failure(f"`{variable}` is {describe(answer)}, which is not what the experiment shows. {hint}")


def _is_nan(answer: Any) -> bool:
    value = number(answer)
    return value is not None and math.isnan(value)


def _where(answer: Any, measured: Any) -> str:
    """Return a sentence that names the wrong column, label, key or position, or "" if there is none to name."""
    wrong = difference(answer, measured, Rules(Tolerance()))
    if wrong is None or not (wrong.problem or wrong.place):
        return ""
    return wrong.sentence()
