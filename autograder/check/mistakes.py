"""Named mistakes: wrong implementations, each with the hint for a student whose code behaves like it."""

import contextlib
import copy
import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from autograder.check.compare import AnyOf, same
from autograder.check.failure import Failure, Raised
from autograder.check.student import Function
from autograder.kernel import wire

Probe = tuple[Any, ...]
Implementation = TypeVar("Implementation", bound=Callable[..., Any])
_remembered: dict[Any, Any] = {}


def outcome(function: Callable[..., Any], probe: Probe) -> Any:
    """What one of the author's functions gives on a copy of the arguments, worked out once for the class."""
    key = function, wire.identity(probe)
    if key not in _remembered:
        if len(_remembered) > 10_000:
            _remembered.clear()
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            _remembered[key] = function(*copy.deepcopy(probe))
    return _remembered[key]


@dataclass(frozen=True)
class Mistake:
    names: tuple[str, ...]
    hint: str
    function: Callable[..., Any]
    credit: float
    sign: Callable[[Function], object] | None
    place: str  # file and line

    def explains(self, probe: Probe, observed: Any) -> bool:
        try:
            expected = outcome(self.function, probe)
        except Exception:  # a mistake may be one that crashes
            return isinstance(observed, Raised) and observed.kind not in ("Undefined", "NotImplementedError")
        return not isinstance(observed, Raised) and (same(observed, expected) or _both_broke(observed, expected))


def _both_broke(observed: Any, expected: Any) -> bool:
    """NaN equals nothing, but a mistake that gives NaN does explain a NaN in the same place."""
    if isinstance(expected, AnyOf):
        return not expected.options or any(_both_broke(observed, option) for option in expected.options)
    if isinstance(expected, tuple):
        alike = isinstance(observed, tuple | list) and len(observed) == len(expected)
        return alike and all(same(a, b) or _both_broke(a, b) for a, b in zip(observed, expected, strict=True))
    with contextlib.suppress(TypeError, ValueError):
        return same(np.nan_to_num(np.asarray(observed, float), nan=1e300), np.nan_to_num(expected, nan=1e300))
    return False


class Mistakes:
    """The known mistakes in one function. `on` holds the arguments that tell them apart."""

    def __init__(self, function: str, on: Iterable[Probe]) -> None:
        self.function = function
        self.probes = list(on)
        self.known: list[Mistake] = []

    def add(
        self,
        name: str,
        hint: str,
        function: Callable[..., Any] | None = None,
        *,
        credit: float = 0,
        sign: Callable[[Function], object] | None = None,
    ) -> Any:
        """Add a mistake; without `function`, as a decorator. Two that are made together are named "one+other".

        `credit` is the share of a failed check's points that is kept. A mistake whose results are random is
        known by its `sign`, a test of the student's function, and not by comparing results.
        """
        caller = sys._getframe(1)
        place = f"{caller.f_code.co_filename}:{caller.f_lineno}"
        if not 0 <= credit < 1:
            raise ValueError("credit must be at least 0 and below 1")

        def register(function: Implementation) -> Implementation:
            self.known.append(Mistake(tuple(name.split("+")), hint, function, credit, sign, place))
            return function

        return register(function) if function else register

    def identify(self, function: Function) -> Mistake | None:
        """The mistake that explains what the student's function does on every probe, if no other does."""
        if all(isinstance(function.attempt(*probe), Raised) for probe in self.probes):
            return None  # many things crash; the error itself says more
        suspects = [mistake for mistake in self.known if not mistake.sign]
        for probe in self.probes:
            observed = function.attempt(*probe) if suspects else None
            suspects = [mistake for mistake in suspects if mistake.explains(probe, observed)]
        for mistake in () if suspects else self.known:
            with contextlib.suppress(Failure):
                suspects += [mistake] if mistake.sign and mistake.sign(function) else []
        return suspects[0] if len({mistake.names for mistake in suspects}) == 1 else None
