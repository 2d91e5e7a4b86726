"""What students report of their own experiments."""

import contextlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from autograder.check.compare import describe, same
from autograder.check.failure import Failure
from autograder.check.student import Student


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
    answer = student[variable]
    if answer is None or (isinstance(answer, str) and answer.strip() in ("", "?")):
        raise Failure(f"`{variable}` is not filled in.", "not-answered")
    with np.errstate(all="ignore"):
        if agrees(answer, measure(like)):
            return
        # A wrong function may return anything at all, and then there is nothing to follow.
        with contextlib.suppress(Failure, TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            if agrees(answer, measure(student)):
                return
    if isinstance(answer, dict):
        raise Failure(f"`{variable}` is not what the experiment shows. {hint}")
    raise Failure(f"`{variable}` is {describe(answer)}, which is not what the experiment shows. {hint}")
