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
    """A student's function, the reference, and the probes on which they are compared."""

    function: Function
    like: Callable[..., Any]
    probes: list[Probe]
    rtol: float
    atol: float = ATOL

    def wrong(self, probe: Probe) -> Difference | Raised | None:
        """Say how the function goes wrong on these arguments. Return None if it is right."""
        got = self.function.attempt(*probe)
        if isinstance(got, Raised):
            return got
        return difference(got, outcome(self.like, probe), self.rtol, self.atol)

    @property
    def parameters(self) -> list[str]:
        names = list(inspect.signature(self.like).parameters)
        return names if len(names) >= len(self.probes[0]) else [f"argument {i + 1}" for i in range(20)]


@dataclass(frozen=True)
class Symptom:
    name: str  # for the class report
    message: str


def explain(case: Case, probe: Probe, wrong: Difference | Raised) -> Failure:
    """Word the failure on one probe: the first symptom that shows, the call, and what came back."""
    if isinstance(wrong, Raised) and (wrong.mistakes or wrong.kind == "NameError"):
        return wrong
    arguments = (f"{name}: {_argument(value)}" for name, value in zip(case.parameters, probe, strict=False))
    call = f"{case.function.name}({', '.join(arguments)})"
    if isinstance(wrong, Raised):
        seen = f"{wrong.message} The call was {call}."
    else:
        seen = f"{call} returned {describe(case.function.attempt(*probe))}."
    for look_for in (_ignored_argument, _wrong_form, _constant_factor, _one_size_only, _changed_input):
        symptom = look_for(case, wrong)
        if symptom is not None:
            return Failure(f"{symptom.message} {seen}", symptom.name)
    if isinstance(wrong, Raised):
        return Raised(seen, wrong.kind)
    return Failure(f"{seen} {_part(wrong)} is not right{_where(case, wrong)}.")


def _where(case: Case, wrong: Difference) -> str:
    """Return the end of a sentence on how near the result is, or on where it first goes wrong."""
    got, expected = numbers(wrong.got), numbers(wrong.expected)
    if got is None or expected is None or got.shape != expected.shape:
        return ""
    if close(got, expected, rtol=5e-3, atol=0):
        return ", though it is close"
    if got.ndim == 0:
        return ""
    for i in range(len(got)):
        if not close(got[i], expected[i], case.rtol, case.atol):
            return f"; it first goes wrong at index {i}" if i > 0 else ""
    return ""


def _wrong_form(case: Case, wrong: Difference | Raised) -> Symptom | None:
    if isinstance(wrong, Raised):
        return None
    if wrong.got is None:
        return Symptom("no-return", f"{_part(wrong)} is None: is there a `return` on every path?")
    if isinstance(wrong.expected, tuple):
        return Symptom("wrong-shape", f"It should return {len(wrong.expected)} results, separated by commas.")
    got, expected = numbers(wrong.got), numbers(wrong.expected)
    if expected is None:
        return None
    if got is None:
        return Symptom("wrong-type", f"{_part(wrong)} should be a number, or numbers of a regular shape.")
    if got.shape != expected.shape:
        wanted = f"have shape {expected.shape}" if expected.ndim else "be one number"
        return Symptom("wrong-shape", f"{_part(wrong)} has shape {got.shape}, and should {wanted} here.")
    if not np.isfinite(got).all() and np.isfinite(expected).all():
        return Symptom("not-finite", f"{_part(wrong)} holds infinity or NaN: look for a division by zero.")
    return None


def _constant_factor(case: Case, wrong: Difference | Raised) -> Symptom | None:
    """Find one factor by which the same part of the result is off on every probe."""
    outcomes = [case.wrong(probe) for probe in case.probes]
    if isinstance(wrong, Raised) or len(outcomes) < 2:
        return None
    pairs = []
    for each in outcomes:
        if not isinstance(each, Difference) or each.path != wrong.path:
            return None
        got, expected = numbers(each.got), numbers(each.expected)
        if got is None or expected is None or got.shape != expected.shape:
            return None
        pairs.append((got, expected))
    first_got, first_expected = pairs[0]
    if not first_expected.any():
        return None
    with np.errstate(all="ignore"):
        factor = float(np.vdot(first_got, first_expected) / np.vdot(first_expected, first_expected))
    if not 1e-9 < abs(factor) < 1e9 or not all(close(got, factor * expected) for got, expected in pairs):
        return None
    if np.isclose(factor, -1):
        return Symptom("wrong-sign", f"{_part(wrong)} has the wrong sign: check the order of a subtraction.")
    fraction = Fraction(factor).limit_denominator(12)
    times = str(fraction) if np.isclose(float(fraction), factor) else f"{factor:.4g}"
    return Symptom("constant-factor", f"{_part(wrong)} is always {times} times what it should be.")


def _ignored_argument(case: Case, wrong: Difference | Raised) -> Symptom | None:
    answered = [probe for probe in case.probes if not isinstance(case.function.attempt(*probe), Raised)]
    parameters = case.parameters[: len(case.probes[0])]
    ignored = [f"`{name}`" for i, name in enumerate(parameters) if _ignores(case, answered[:3], i)]
    if not ignored or (isinstance(wrong, Difference) and wrong.got is None):
        return None
    return Symptom(
        "ignores-argument",
        f"The result does not change when {' or '.join(ignored)} does. "
        "Use the function's arguments, not the notebook's variables or fixed numbers.",
    )


def _ignores(case: Case, probes: list[Probe], position: int) -> bool:
    """Tell whether an argument changes the right result on some probe, and the student's on none of those."""
    stayed_the_same = []
    for probe in probes:
        other = _varied(probe[position])
        if other is None:
            continue
        varied = (*probe[:position], other, *probe[position + 1 :])
        with contextlib.suppress(ArithmeticError, ValueError, LookupError):
            if not same(plain(outcome(case.like, varied)), outcome(case.like, probe), case.rtol):
                stayed_the_same.append(same(case.function.attempt(*varied), case.function.attempt(*probe), 0, 0))
    return bool(stayed_the_same) and all(stayed_the_same)


def _varied(argument: Any) -> Any:
    """Return another value of the same kind, or None if we know of none."""
    if isinstance(argument, np.ndarray) and argument.dtype.kind == "f":
        return np.where(argument == 1, 1.0, argument * 1.25 + 0.125)  # a column of ones stays one
    if isinstance(argument, float):
        return argument * 0.37
    if type(argument) is int:
        return argument + 3
    return None


def _one_size_only(case: Case, wrong: Difference | Raised) -> Symptom | None:
    """Show that size is the cause: failing data passes once it has the one good size, and the other way round."""
    tables = [probe for probe in case.probes if isinstance(probe[0], np.ndarray) and probe[0].ndim == 2]
    passing = [probe for probe in tables if not case.wrong(probe)]
    failing = [probe for probe in tables if case.wrong(probe)][:3]
    for axis, unit in enumerate(("rows", "columns")):
        sizes = {probe[0].shape[axis] for probe in passing}
        if len(sizes) != 1 or not failing:
            continue
        [size] = sizes
        if size <= 1:  # with a single row or column, many a wrong formula is right by chance
            continue
        with contextlib.suppress(ArithmeticError, ValueError, LookupError):
            mended = not any(case.wrong(_resized(probe, axis, size)) for probe in failing)
            if mended and case.wrong(_resized(passing[0], axis, size + 1)):
                message = f"It is right for data with {size} {unit}, and for no other size tried."
                return Symptom("one-size-only", message)
    return None


def _resized(probe: Probe, axis: int, size: int) -> Probe:
    """Repeat or drop rows or columns of the probe's table, and likewise of each vector that runs along them."""
    table, *others = probe
    old_size = table.shape[axis]
    picked = np.arange(size) % old_size
    others = [each[picked] if isinstance(each, np.ndarray) and each.shape == (old_size,) else each for each in others]
    return table.take(picked, axis), *others


def _changed_input(case: Case, wrong: Difference | Raised) -> Symptom | None:
    try:
        changed = case.function.changes(*case.probes[0])
    except Raised:
        return None
    if not changed:
        return None
    return Symptom("changes-input", f"The result is wrong, and the call changed `{case.parameters[changed[0]]}`.")


def _part(wrong: Difference) -> str:
    """Name the wrong part of a result, to begin a sentence."""
    ordinals = ("first", "second", "third")
    if wrong.path and wrong.path[0] < len(ordinals):
        return f"The {ordinals[wrong.path[0]]} result"
    return "The result"


def _argument(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}"
    if isinstance(value, np.random.Generator):
        return "a generator"
    if callable(value):
        return "a function"
    return describe(value)
