"""A check that the assignments share: no function changes its arguments."""

import contextlib
import inspect

from autograder.check import Failure, Raised, require


def require_unchanged(student, solution, probes):
    """`probes` holds the arguments for each function, by name. One that does not run is charged elsewhere."""
    tried, culprits = [], []
    for name, probe in probes.items():
        with contextlib.suppress(Raised):
            changed = student.function(name).changes(*probe)
            parameters = list(inspect.signature(getattr(solution, name)).parameters)
            tried.append(student.function(name)(*probe))
            if changed or name in student.impure:
                culprits.append(f"{name} changes {' and '.join(parameters[i] for i in changed) or 'an argument'}")
    require(any(result is not None for result in tried), "None of the functions gives a result yet.", "not-answered")
    if culprits:
        raise Failure(
            f"{'; '.join(culprits)}. `a -= b`, `a[i] = b` and shuffling in place write into the caller's array: "
            "work on a copy.",
            "changes-input",
        )
