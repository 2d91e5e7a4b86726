"""Bounds the cost of a student's function by that of the reference."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from autograder.check.failure import Failure
from autograder.check.mistakes import Probe, as_probes
from autograder.check.student import as_function, call_on_copies
from autograder.wire.timing import time_calls

SHORTEST = 0.01  # seconds for which the reference is timed
WARMING_UP = 0.05  # seconds that any first call may take
TRIALS = 3
MARGIN = 2  # more than a busy machine changes the ratio of two CPU times


def limit_cost(
    function: Callable[..., Any], *, like: Callable[..., Any], on: Iterable[Probe], times: float = 10
) -> None:
    """Fail the check if the student's function is much slower than yours.

    Both functions are timed on each tuple of arguments in `on`. Only CPU time counts, so a busy machine does not
    matter. The check passes if the function needs at most `times` the time of `like`. It fails if the function needs
    more than twice that limit. Between the two, the work is held for a person. The results are not compared, so check
    them separately.

    Example:
        limit_cost(student.has_duplicates, like=solution.has_duplicates, on=[(list(range(5000)),)])
    """
    timed = as_function(function)
    for probe in as_probes(on):
        first = timed.notebook.time(timed.target, probe, 1, False, 0)
        on_copies = bool(timed.changes(*probe) or call_on_copies(lambda given, _: like(*given), probe, {}).changed)
        repeats = 1
        while (seconds := time_calls(like, probe, repeats, on_copies, math.inf)) < SHORTEST:
            repeats = math.ceil(repeats * min(1.2 * SHORTEST / max(seconds, 1e-9), 100))
        ratio = math.inf
        for _ in range(TRIALS):
            seconds = time_calls(like, probe, repeats, on_copies, math.inf)
            own = timed.notebook.time(timed.target, probe, repeats, on_copies, MARGIN * times * seconds)
            ratio = min(ratio, own / seconds)
            if ratio <= times:
                break
        # It may have stored the result, or merely have loaded a library.
        was_slow_once = first > max(MARGIN * times * seconds / repeats, WARMING_UP)
        if ratio > times or was_slow_once:
            if ratio <= MARGIN * times:
                timed.notebook.doubt("a function's cost is close to its limit, or is over it only once")
            raise Failure(f"{timed.name} takes more than {times:g} times as long as it needs to.", "too-slow")
