"""Bounds the cost of a student's function by that of the reference."""

import copy
import math
from collections.abc import Callable, Iterable
from time import process_time
from typing import Any

from autograder.check.failure import Failure
from autograder.check.mistakes import Probe, as_probes
from autograder.check.student import as_function, call_on_copies

SHORTEST = 0.01  # seconds for which the reference is timed
TRIALS = 3
MARGIN = 2  # more than a busy machine changes the ratio of two CPU times


def limit_cost(
    function: Callable[..., Any], *, like: Callable[..., Any], on: Iterable[Probe], times: float = 10
) -> None:
    """Fail if the function needs more than `times` the CPU time of `like`. It does not look at the results.

    Waiting for a CPU does not count. Work that is over the limit, but not twice over, is held for a person.

    Example:
        limit_cost(student.has_duplicates, like=solution.has_duplicates, on=[(list(range(5000)),)])
    """
    timed = as_function(function)
    for probe in as_probes(on):
        on_copies = bool(call_on_copies(lambda given, _: like(*given), probe, {}).changed)
        repeats = 1
        while (seconds := _time(like, probe, repeats, on_copies)) < SHORTEST:
            repeats = math.ceil(repeats * min(1.2 * SHORTEST / max(seconds, 1e-9), 100))
        ratio = math.inf
        for _ in range(TRIALS):
            if ratio > times:
                seconds = _time(like, probe, repeats, on_copies)
                own = timed.notebook.time(timed.target, probe, repeats, on_copies, MARGIN * times * seconds)
                ratio = min(ratio, own / seconds)
        if times < ratio <= MARGIN * times:
            timed.notebook.doubt("a function's cost is close to its limit")
        if ratio > times:
            raise Failure(f"{timed.name} takes more than {times:g} times as long as it needs to.", "too-slow")


def _time(function: Callable[..., Any], probe: Probe, repeats: int, on_copies: bool) -> float:
    began = process_time()
    for _ in range(repeats):
        function(*(copy.deepcopy(probe) if on_copies else probe))
        process_time()  # as the kernel looks at its clock after each call
    return process_time() - began
