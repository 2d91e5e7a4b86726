"""Finds a small call on which a student's function fails, and writes it so that they can paste it and run it."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.check.assumptions import shape_of
from autograder.check.compare import describe, difference, numbers, plain
from autograder.check.differences import Difference
from autograder.check.failure import Raised
from autograder.check.literals import NoLiteral, literal
from autograder.check.mistakes import Probe, outcome
from autograder.check.student import Function
from autograder.check.symptoms import Case
from autograder.check.tolerance import Tolerance
from autograder.check.variations import size, smaller
from autograder.wire.copies import identity

MOST_CALLS = 30  # of the student's function, while shrinking
MOST_CANDIDATES = 120  # in one round of shrinking, with those to which the check does not apply
LONGEST_CALL = 400  # characters
MARGINS = (1e-2, 1e-3, 1e-4)  # relative errors that a student can see in printed numbers
# With these, the function gave nothing that one pasted call would show.
NOT_SHOWN = ("Stopped", "Undefined", "NotImplementedError", "SharedList")


class _NothingToShow(Exception):
    pass


def smallest_call(case: Case) -> str:
    """Return a sentence or two with a small failing call in backticks, and what it gave. Never the expected value.

    Return "" if no call can be written in LONGEST_CALL characters, or if the function had to be stopped.
    """
    if type(case.function) is not Function:  # a closure or a method has no name that can be pasted
        return ""
    try:
        probe = next((each for each in sorted(case.probes, key=size) if _wrong(case, each)), None)
        if probe is None or any(map(callable, probe)):
            return ""
        probe = _shrunk(case, probe)
        call = f"{case.function.name}({', '.join(map(literal, probe))})"
    except (_NothingToShow, NoLiteral):
        return ""
    wrong = case.wrong(probe)
    if wrong is None or len(call) > LONGEST_CALL:
        return ""
    first, again = case.function.recall(*probe), case.function.attempt(*probe)
    if not isinstance(first, Raised) and identity(first) != identity(again):
        return ""  # it remembers earlier calls, so the student would see something else
    if isinstance(wrong, Raised):
        return f"Try `{call}`: {wrong.message}"
    return f"Try `{call}`: it returned {describe(case.function.recall(*probe))}. {wrong.sentence()}"


def _wrong(case: Case, probe: Probe) -> Difference | Raised | None:
    wrong = case.wrong(probe)
    if isinstance(wrong, Raised) and wrong.kind in NOT_SHOWN:
        raise _NothingToShow
    return wrong


def _shrunk(case: Case, probe: Probe) -> Probe:
    """Take the first smaller probe that fails alike, again and again, until there is none or the calls are spent."""
    manner, margin = _manner(case, probe), _margin(case, probe)
    fruitless: set[Any] = set()
    calls = 0
    while True:
        for candidate in _candidates(case, probe, fruitless):
            if calls == MOST_CALLS:
                return probe
            calls += 1
            if _manner(case, candidate) == manner and _margin(case, candidate) >= margin:
                probe = candidate
                break
            fruitless.add(_change(probe, candidate))
        else:
            return probe


def _candidates(case: Case, probe: Probe, fruitless: set[Any]) -> Iterator[Probe]:
    """Yield the smaller probes that can be judged. Kinds of change that were fruitless before come last."""
    candidates = itertools.islice(smaller(probe), MOST_CANDIDATES)
    for candidate in sorted(candidates, key=lambda each: _change(probe, each) in fruitless):
        if case.applies_to(candidate) and _is_finite(plain(outcome(case.like, candidate))):
            yield candidate


def _change(old: Probe, new: Probe) -> tuple[Any, ...]:
    """Return a key for a kind of change, such as "two rows" or "one step", that does not depend on the values."""
    return tuple(
        b if type(b) is int and a != b else tuple(n for m, n in zip(shape_of(a), shape_of(b), strict=False) if m != n)
        for a, b in zip(old, new, strict=True)
    )


def _manner(case: Case, probe: Probe) -> tuple[Any, ...] | None:
    """Return a key for the way in which the function fails, or None if it does not."""
    wrong = _wrong(case, probe)
    if wrong is None:
        return None
    if isinstance(wrong, Raised):
        return (wrong.kind,)
    return wrong.symptom, wrong.path, wrong.got is None, _is_finite(wrong.got)


def _margin(case: Case, probe: Probe) -> float:
    """Return the largest of MARGINS by which a result is wrong, or 0."""
    got = case.function.recall(*probe)
    if isinstance(got, Raised):
        return MARGINS[0]
    for margin in MARGINS:
        if difference(got, outcome(case.like, probe), replace(case.rules, tolerance=Tolerance(margin, margin / 100))):
            return margin
    return 0


def _is_finite(value: Any, depth: int = 0) -> bool:
    if depth > 3:
        return True
    if isinstance(value, Mapping):
        value = tuple(value.values())
    array = None if isinstance(value, tuple) else numbers(value)
    if array is not None:
        return bool(np.isfinite(array).all())
    return not isinstance(value, tuple | list) or all(_is_finite(item, depth + 1) for item in value)
