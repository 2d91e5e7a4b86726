"""A check that the assignments share: no function changes its arguments."""

import contextlib
import inspect
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from autograder.check import Failure, Raised, Student, is_attempt, require


def require_unchanged(student: Student, solution: ModuleType, probes: Mapping[str, tuple[Any, ...]]) -> None:
    """`probes` holds the arguments for each function, by name. One that does not run is charged elsewhere.

    Stubs change nothing either, so at least one function must be a real attempt.
    """
    has_attempt, culprits = False, []
    for name, probe in probes.items():
        with contextlib.suppress(Raised):
            function, right = student.function(name), getattr(solution, name)
            changed = function.changes(*probe)
            parameters = list(inspect.signature(right).parameters)
            has_attempt = has_attempt or is_attempt(function, like=right, on=probe)
            if changed or name in student.impure:
                culprits.append(f"{name} changes {' and '.join(parameters[i] for i in changed) or 'an argument'}")
    culprits += [f"{name} changes an argument" for name in sorted(student.impure - set(probes))]  # such as a plot
    require(has_attempt, "None of the functions computes a result from its arguments yet.", "not-answered")
    if culprits:
        raise Failure(
            f"{'; '.join(culprits)}. `a -= b`, `a[i] = b` and shuffling in place write into the caller's array: "
            "work on a copy.",
            "changes-input",
        )
