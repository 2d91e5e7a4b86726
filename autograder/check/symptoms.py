"""What can be said of a wrong result when no catalogued mistake explains it."""

import contextlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.check.compare import ATOL, Difference, close, describe, difference, numbers, plain, same
from autograder.check.failure import Failure, Raised
from autograder.check.mistakes import Probe, outcome
from autograder.check.student import Function


@dataclass(frozen=True)
class Case:
    """A function that differs from the reference on at least one of the probes."""

    function: Function
    like: Callable[..., Any]
    probes: list[Probe]
    rtol: float
    atol: float = ATOL

    def wrong(self, probe: Probe) -> Difference | Raised | None:
        got = self.function.attempt(*probe)
        return got if isinstance(got, Raised) else difference(got, outcome(self.like, probe), self.rtol, self.atol)

    @property
    def parameters(self) -> list[str]:
        names = list(inspect.signature(self.like).parameters)
        return names if len(names) >= len(self.probes[0]) else [f"argument {i + 1}" for i in range(20)]


def explain(case: Case, probe: Probe, wrong: Difference | Raised) -> Failure:
    if isinstance(wrong, Raised) and (wrong.mistakes or wrong.kind == "NameError"):
        return wrong
    name = case.function.name
    call = f"{name}({', '.join(f'{p}: {_argument(a)}' for p, a in zip(case.parameters, probe, strict=False))})"
    if isinstance(wrong, Raised):
        seen = f"{wrong.message} The call was {call}."
    else:
        seen = f"{call} returned {describe(case.function.attempt(*probe))}."
    symptoms = (_ignores_an_argument, _has_wrong_form, _is_off_by_a_factor, _suits_one_size, _changes_input)
    if found := next(filter(None, (symptom(case, wrong) for symptom in symptoms)), None):
        return Failure(f"{found[1]} {seen}", found[0])
    if isinstance(wrong, Raised):
        return Raised(seen, wrong.kind)
    return Failure(f"{seen} {_part(wrong).capitalize()} is not right{_where(case, wrong)}.")


def _where(case: Case, wrong: Difference) -> str:
    got, expected = numbers(wrong.got), numbers(wrong.expected)
    if got is None or expected is None or got.shape != expected.shape:
        return ""
    if close(got, expected, rtol=5e-3, atol=0):
        return ", though it is close"
    rows = [i for i in range(len(got)) if not close(got[i], expected[i], case.rtol, case.atol)] if got.ndim else []
    return f"; it first goes wrong at index {rows[0]}" if rows and rows[0] else ""


Finding = tuple[str, str] | None


def _has_wrong_form(case: Case, wrong: Difference | Raised) -> Finding:
    if isinstance(wrong, Raised):
        return None
    if wrong.got is None:
        return "no-return", f"{_part(wrong).capitalize()} is None: is there a `return` on every path?"
    if isinstance(wrong.expected, tuple):
        return "wrong-shape", f"It should return {len(wrong.expected)} results, separated by commas."
    got, expected = numbers(wrong.got), numbers(wrong.expected)
    if expected is None:
        return None
    if got is None:
        return "wrong-type", f"{_part(wrong).capitalize()} should be a number, or numbers of a regular shape."
    if got.shape != expected.shape:
        wanted = f"have shape {expected.shape}" if expected.ndim else "be one number"
        return "wrong-shape", f"{_part(wrong).capitalize()} has shape {got.shape}, and should {wanted} here."
    if not np.isfinite(got).all() and np.isfinite(expected).all():
        return ("not-finite", f"{_part(wrong).capitalize()} holds infinity or NaN: look for a division by zero.")
    return None


def _is_off_by_a_factor(case: Case, wrong: Difference | Raised) -> Finding:
    found = [case.wrong(probe) for probe in case.probes]
    if isinstance(wrong, Raised) or len(found) < 2:
        return None
    if not all(isinstance(each, Difference) and each.path == wrong.path for each in found):
        return None
    pairs = [(numbers(each.got), numbers(each.expected)) for each in found if isinstance(each, Difference)]
    got, expected = pairs[0]
    if got is None or expected is None or got.shape != expected.shape or not expected.any():
        return None
    with np.errstate(all="ignore"):
        factor = float(np.vdot(got, expected) / np.vdot(expected, expected))
    if not 1e-9 < abs(factor) < 1e9 or not all(b is not None and close(a, factor * b) for a, b in pairs):
        return None
    if np.isclose(factor, -1):
        return ("wrong-sign", f"{_part(wrong).capitalize()} has the wrong sign: check the order of a subtraction.")
    simple = Fraction(factor).limit_denominator(12)
    times = str(simple) if np.isclose(float(simple), factor) else f"{factor:.4g}"
    return "constant-factor", f"{_part(wrong).capitalize()} is always {times} times what it should be."


def _ignores_an_argument(case: Case, wrong: Difference | Raised) -> Finding:
    """Only an argument that changes the right result, and the student's on no probe at all."""
    returned = [probe for probe in case.probes if not isinstance(case.function.attempt(*probe), Raised)][:3]
    ignored = []
    for i, parameter in enumerate(case.parameters[: len(case.probes[0])]):
        unmoved = []
        for probe in returned:
            if (other := _changed(probe[i])) is not None:
                moved = (*probe[:i], other, *probe[i + 1 :])
                with contextlib.suppress(ArithmeticError, ValueError, LookupError):
                    if not same(plain(outcome(case.like, moved)), outcome(case.like, probe), case.rtol):
                        unmoved.append(same(case.function.attempt(*moved), case.function.attempt(*probe), 0, 0))
        if unmoved and all(unmoved):
            ignored.append(f"`{parameter}`")
    if not ignored or (isinstance(wrong, Difference) and wrong.got is None):
        return None
    return "ignores-argument", (
        f"The result does not change when {' or '.join(ignored)} does. "
        "Use the function's arguments, not the notebook's variables or fixed numbers."
    )


def _changed(argument: Any) -> Any:
    if isinstance(argument, np.ndarray) and argument.dtype.kind == "f":
        return np.where(argument == 1, 1.0, argument * 1.25 + 0.125)  # a column of ones stays one
    if isinstance(argument, float):
        return argument * 0.37
    return argument + 3 if type(argument) is int else None


def _suits_one_size(case: Case, wrong: Difference | Raised) -> Finding:
    """Only if size is shown to be the cause: failing data passes once it has that size, and the other way round."""
    tables = [probe for probe in case.probes if isinstance(probe[0], np.ndarray) and probe[0].ndim == 2]
    passing = [probe for probe in tables if not case.wrong(probe)]
    failing = [probe for probe in tables if case.wrong(probe)][:3]
    for axis, unit in enumerate(("rows", "columns")):
        sizes = {probe[0].shape[axis] for probe in passing}
        # With a single row or column, many a wrong formula is right by chance.
        if len(sizes) == 1 and failing and (size := sizes.pop()) > 1:
            with contextlib.suppress(ArithmeticError, ValueError, LookupError):
                mended = not any(case.wrong(_resized(probe, axis, size)) for probe in failing)
                if mended and case.wrong(_resized(passing[0], axis, size + 1)):
                    return "one-size-only", f"It is right for data with {size} {unit}, and for no other size tried."
    return None


def _resized(probe: Probe, axis: int, size: int) -> Probe:
    """The table with rows or columns repeated or dropped, and likewise each vector that runs along them."""
    old = probe[0].shape[axis]
    picked = np.arange(size) % old
    vectors = (a[picked] if isinstance(a, np.ndarray) and a.shape == (old,) else a for a in probe[1:])
    return probe[0].take(picked, axis), *vectors


def _changes_input(case: Case, wrong: Difference | Raised) -> Finding:
    with contextlib.suppress(Raised):
        if changed := case.function.changes(*case.probes[0]):
            return ("changes-input", f"The result is wrong, and the call changed `{case.parameters[changed[0]]}`.")
    return None


def _part(wrong: Difference) -> str:
    ordinals = ("first", "second", "third")
    return f"the {ordinals[wrong.path[0]]} result" if wrong.path and wrong.path[0] < 3 else "the result"


def _argument(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}"
    return (
        "a generator"
        if isinstance(value, np.random.Generator)
        else "a function"
        if callable(value)
        else describe(value)
    )
