"""Named mistakes: wrong implementations, each with the hint for a student whose code behaves like it."""

import contextlib
import functools
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from autograder.check.compare import difference
from autograder.check.differences import Rules
from autograder.check.expected import listed
from autograder.check.failure import Failure, Raised
from autograder.check.student import Function
from autograder.check.tolerance import Tolerance
from autograder.kernel.watch import Stopped
from autograder.wire import seeds
from autograder.wire.copies import copied, identity

Probe = tuple[Any, ...]
Implementation = TypeVar("Implementation", bound=Callable[..., Any])
MADE_UP_SECONDS = 1  # on arguments that we made up, the author's function may never end
_remembered: dict[Any, Any] = {}
_too_slow: set[Any] = set()


def as_probes(on: Iterable[Any]) -> list[Probe]:
    """Return the author's `on` as tuples of arguments. An item that is no tuple is the only argument."""
    probes = [probe if isinstance(probe, tuple) else (probe,) for probe in on]
    if not probes:
        raise ValueError("`on` is empty, so this check could not fail")
    return probes


def outcome(function: Callable[..., Any], probe: Probe, is_fresh: bool = False) -> Any:
    """Call one of the author's functions on a copy of the arguments. The result is remembered for the class."""
    key = function, identity(probe)
    if is_fresh or key not in _remembered:
        if len(_remembered) > 10_000:
            _remembered.clear()
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            seeds.fix()  # as the kernel does
            _remembered[key] = listed(function(*copied(probe)))
    return _remembered[key]


def accepts(function: Callable[..., Any], probe: Probe, seconds: float | None = MADE_UP_SECONDS) -> bool:
    """Tell whether one of the author's functions soon gives a result for arguments that the author did not choose."""
    try:
        if seconds and (function, identity(probe)) in _too_slow:
            return False
        with _cpu_alarm(seconds):
            outcome(function, probe)
    except _TooSlow:
        _too_slow.add((function, identity(probe)))
        return False
    except Stopped:
        raise
    except Exception:  # the author's code may refuse the arguments in any way
        return False
    return True


class _TooSlow(BaseException):
    """It is no Exception, so that the author's code does not catch it."""


@contextlib.contextmanager
def _cpu_alarm(seconds: float | None) -> Iterator[None]:
    """Raise _TooSlow in the block once it has computed for so long. The limit of a whole check has another timer."""
    if seconds is None or not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise _TooSlow

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def with_keywords(like: Callable[..., Any], keywords: Mapping[str, Any]) -> Callable[..., Any]:
    """Return one of the author's functions with these keywords, of which each call gets copies."""

    @functools.wraps(like, updated=())
    def call(*arguments: Any) -> Any:
        return like(*arguments, **dict(copied(tuple(keywords.items()))))

    return call


@dataclass(frozen=True)
class Mistake:
    """One wrong implementation."""

    names: tuple[str, ...]
    hint: str
    function: Callable[..., Any]
    credit: float
    sign: Callable[[Function], object] | None
    place: str  # file and line
    as_slips: int
    may_be_slip: bool

    def explains(self, probe: Probe, observed: Any, rules: Rules) -> bool:
        """Tell whether this mistake would give what the student's function gave on a probe."""
        try:
            expected = outcome(self.function, probe)
        except Exception:  # a mistake may be one that crashes
            return isinstance(observed, Raised) and observed.kind not in ("Undefined", "NotImplementedError")
        return not isinstance(observed, Raised) and difference(observed, expected, rules) is None


class Mistakes:
    """`Mistakes(function, on)` collects the known mistakes in the function of that name.

    `on` holds tuples of arguments on which the mistakes give different results. A mistake is named only if it matches
    the student's function on all of them, and no other mistake does.

    Example:
        VARIANCE = Mistakes("variance", on=[([1, 2, 6],), ([2, 7],)])

        @VARIANCE.add("divides-by-n-minus-1", "You divide by n - 1.", credit=0.5)
        def sample_variance(values): ...
    """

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
        as_slips: int = 0,
        may_be_slip: bool = False,
    ) -> Callable[..., Any]:
        """Add a wrong implementation, with a name for the class report and a hint for the student.

        If you leave `function` out, use `add` as a decorator. For two mistakes that are made together, join their
        names, as in "one+other".

        `credit` is the share of a failed check's points that the student keeps. With `as_slips=1` or `as_slips=2`, the
        student keeps at least what that many slips keep. With `may_be_slip=True`, the student keeps a slip's credit
        only if one small edit makes the answer right.

        A mistake with random results cannot be found by comparing results. Give it a `sign`, which takes the student's
        function and tells whether it has the mistake.

        Example:
            VARIANCE.add("returns-the-deviation", "This is the square root of the variance.", np.std, credit=0.5)
        """
        caller = traceback.extract_stack(limit=2)[0]
        place = f"{caller.filename}:{caller.lineno}"
        if not 0 <= credit < 1:
            raise ValueError("credit must be at least 0 and below 1")

        def register(function: Implementation) -> Implementation:
            self.known.append(
                Mistake(tuple(name.split("+")), hint, function, credit, sign, place, as_slips, may_be_slip)
            )
            return function

        return register(function) if function else register

    def identify(self, function: Function, any_order: bool = False, ignore_index: bool = False) -> Mistake | None:
        """Return the mistake that explains what the student's function does on every probe, if no other does."""
        if all(isinstance(function.recall(*probe), Raised) for probe in self.probes):
            return None  # many things crash; the error itself says more
        rules = Rules(Tolerance(), any_order, ignore_index)
        suspects = self._matching_results(function, rules) or self._matching_signs(function)
        if len({mistake.names for mistake in suspects}) != 1:
            return None
        return suspects[0]

    def _matching_results(self, function: Function, rules: Rules) -> list[Mistake]:
        suspects = [mistake for mistake in self.known if mistake.sign is None]
        for probe in self.probes:
            if not suspects:
                break
            observed = function.recall(*probe)
            suspects = [mistake for mistake in suspects if mistake.explains(probe, observed, rules)]
        return suspects

    def _matching_signs(self, function: Function) -> list[Mistake]:
        suspects = []
        for mistake in self.known:
            with contextlib.suppress(Failure):
                if mistake.sign is not None and mistake.sign(function):
                    suspects.append(mistake)
        return suspects
