"""What can be said of a wrong result when no catalogued mistake explains it.

Each symptom is worded as what was seen. It names no cause, since many mistakes give the same symptom.
"""

import contextlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.check.compare import difference, same
from autograder.check.dependence import other_number
from autograder.check.descriptions import describe, describe_argument
from autograder.check.differences import Difference, Rules
from autograder.check.expected import plain
from autograder.check.failure import Failure, Raised
from autograder.check.mistakes import Probe, accepts, outcome
from autograder.check.parts import count_parts
from autograder.check.student import Function
from autograder.check.tolerance import close
from autograder.check.values import Numbers, is_frame, is_series, numbers
from autograder.kernel.watch import Stopped


@dataclass(frozen=True)
class Case:
    """A student's function, the reference, and the probes on which they are compared."""

    function: Function
    like: Callable[..., Any]
    probes: list[Probe]
    rules: Rules

    def wrong(self, probe: Probe) -> Difference | Raised | None:
        """Say how the function goes wrong on these arguments. Return None if it is right."""
        got = self.function.recall(*probe)
        if isinstance(got, Raised):
            return got
        return difference(got, outcome(self.like, probe), self.rules)

    def applies_to(self, probe: Probe) -> bool:
        """Tell whether `like` says what is right for arguments that the author did not choose.

        It may raise on them, or hold only for some, as "ends at the optimum" does for long runs. So the solution's
        function of the same name must agree with it, if there is one.
        """
        right = getattr(sys.modules.get("solution"), self.function.name, self.like)
        if not (accepts(self.like, probe) and accepts(right, probe)):
            return False
        try:
            expected = outcome(self.like, probe)
            return right is self.like or difference(outcome(right, probe), expected, self.rules) is None
        except Stopped:
            raise
        except Exception:  # the author's code may refuse the arguments in any way
            return False

    @property
    def parameters(self) -> list[str]:
        """A name for each argument of the longest probe."""
        most = max(map(len, self.probes))
        try:
            names = list(inspect.signature(self.like).parameters)
        except ValueError:  # some built-in functions have none
            names = []
        return names[:most] if len(names) >= most else [f"argument {i + 1}" for i in range(most)]


@dataclass(frozen=True)
class Symptom:
    name: str  # for the class report
    message: str


def explain(case: Case, probe: Probe, wrong: Difference | Raised) -> Failure:
    """Word the failure on one probe: the first symptom that shows, the call, and what came back."""
    if isinstance(wrong, Raised) and (wrong.mistakes or wrong.kind == "NameError"):
        return Raised(wrong.message, wrong.kind, *wrong.mistakes)
    arguments = (f"{name}: {describe_argument(value)}" for name, value in zip(case.parameters, probe, strict=False))
    call = f"{case.function.name}({', '.join(arguments)})"
    if isinstance(wrong, Raised):
        seen = f"{wrong.message} The call was {call}."
    else:
        seen = f"{call} returned {describe(case.function.recall(*probe))}."
    symptom = (
        _ignored_argument(case, wrong)
        or _wrong_form(case, wrong)
        or _constant_factor(case, wrong)
        or _one_size_only(case)
        or _changed_input(case, probe)
    )
    if symptom is not None:
        return Failure(f"{symptom.message} {seen}", symptom.name)
    if isinstance(wrong, Raised):
        return Raised(seen, wrong.kind)
    return Failure(f"{seen} {wrong.sentence(_is_close(wrong))}")


def _number_pair(wrong: Difference) -> tuple[Numbers, Numbers] | None:
    """Return the wrong part and the expected one as arrays, if they are numbers of one shape."""
    got, expected = numbers(wrong.got), numbers(wrong.expected)
    if got is None or expected is None or got.shape != expected.shape:
        return None
    return got, expected


def _is_close(wrong: Difference) -> bool:
    pair = _number_pair(wrong)
    if pair is None or _is_table(wrong.expected) or np.isinf(pair[1]).any():
        return False
    return close(*pair, rtol=5e-3, atol=0)


def _is_table(value: Any) -> bool:
    """Tell whether a value has labels. Then its numbers cannot be compared by position, and NaN means missing."""
    return is_series(value) or is_frame(value)


def _is_not_finite(wrong: Difference) -> bool:
    pair = _number_pair(wrong)
    if pair is None or _is_table(wrong.expected) or isinstance(wrong.found, int):  # a huge one only looks infinite
        return False
    got, expected = pair
    return bool((np.isfinite(expected) & ~np.isfinite(got)).any())


def _wrong_form(case: Case, wrong: Difference | Raised) -> Symptom | None:
    if isinstance(wrong, Raised):
        return None
    if wrong.got is None:
        return Symptom("no-return", f"{wrong.part} is None, where a value is needed.")
    if wrong.symptom and not wrong.path and (count := count_parts(case.like, case.probes)):
        return Symptom(wrong.symptom, f"It should return {count} results, as a tuple.")
    if wrong.symptom:
        return Symptom(wrong.symptom, wrong.sentence())
    if _is_not_finite(wrong):
        return Symptom("not-finite", f"{wrong.part} holds infinity or NaN, where a finite number is needed.")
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
        pair = _number_pair(each)
        if pair is None:
            return None
        pairs.append(pair)
    first_got, first_expected = pairs[0]
    if not first_expected.any():
        return None
    with np.errstate(all="ignore"):
        factor = float(np.vdot(first_got, first_expected) / np.vdot(first_expected, first_expected))
    if not 1e-9 < abs(factor) < 1e9 or not all(close(got, factor * expected) for got, expected in pairs):
        return None
    if np.isclose(factor, 1, rtol=1e-3):  # such as a large integer that is off by one
        return None
    if np.isclose(factor, -1):
        return Symptom("wrong-sign", f"{wrong.part} has the right size but the wrong sign, in each test here.")
    fraction = Fraction(factor).limit_denominator(12)
    times = str(fraction) if np.isclose(float(fraction), factor, atol=0) else f"about {factor:.4g}"
    return Symptom("constant-factor", f"{wrong.part} is {times} times what it should be, in each test here.")


def _ignored_argument(case: Case, wrong: Difference | Raised) -> Symptom | None:
    answered = [probe for probe in case.probes if not isinstance(case.function.recall(*probe), Raised)]
    ignored = [f"`{name}`" for i, name in enumerate(case.parameters) if _ignores(case, answered[:3], i)]
    if not ignored or (isinstance(wrong, Difference) and (wrong.got is None or _is_not_finite(wrong))):
        return None
    message = (
        f"In these tests, the result stayed the same when {' or '.join(ignored)} was changed, and it should not have."
    )
    return Symptom("ignores-argument", message)


def _ignores(case: Case, probes: list[Probe], position: int) -> bool:
    """Tell whether an argument changes the right result on some probe, and the student's on none of those."""
    stayed_the_same = []
    for probe in probes:
        other = other_number(probe[position]) if position < len(probe) else None
        if other is None:
            continue
        varied = (*probe[:position], other, *probe[position + 1 :])
        if not accepts(case.like, varied):
            continue
        with contextlib.suppress(ArithmeticError, ValueError, LookupError):
            if difference(plain(outcome(case.like, varied)), outcome(case.like, probe), case.rules):
                stayed_the_same.append(same(case.function.recall(*varied), case.function.recall(*probe), 0, 0))
    return bool(stayed_the_same) and all(stayed_the_same)


def _one_size_only(case: Case) -> Symptom | None:
    """Show that size is the cause: failing data passes once it has the one good size, and the other way round."""
    tables = [probe for probe in case.probes if probe and isinstance(probe[0], np.ndarray) and probe[0].ndim == 2]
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
            resized = [_resized(probe, axis, size) for probe in failing]
            larger = _resized(passing[0], axis, size + 1)
            all_pass = all(accepts(case.like, probe) and not case.wrong(probe) for probe in resized)
            if all_pass and accepts(case.like, larger) and case.wrong(larger):
                message = f"In these tests, it is right only for data with {size} {unit}."
                return Symptom("one-size-only", message)
    return None


def _resized(probe: Probe, axis: int, size: int) -> Probe:
    """Repeat or drop rows or columns of the probe's table, and likewise of each vector that runs along them."""
    table, *others = probe
    old_size = table.shape[axis]
    picked = np.arange(size) % old_size
    others = [each[picked] if isinstance(each, np.ndarray) and each.shape == (old_size,) else each for each in others]
    return table.take(picked, axis), *others


def _changed_input(case: Case, probe: Probe) -> Symptom | None:
    try:
        changed = case.function.changes(*probe)
    except Raised:
        return None
    if not changed:
        return None
    return Symptom("changes-input", f"The result is wrong, and the call changed `{case.parameters[changed[0]]}`.")
