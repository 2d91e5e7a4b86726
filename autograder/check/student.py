"""The student's notebook as the checks see it: functions to call and variables to read, through data alone."""

import contextlib
import copy
import functools
import signal
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.check.compare import plain
from autograder.check.failure import Raised
from autograder.check.plots import Plot, read_plot
from autograder.kernel import wire
from autograder.kernel.channel import Channel
from autograder.kernel.notebook import Run
from autograder.kernel.watch import OutOfTime, Stopped

MOST_STOPS = 2  # after so many runaway calls, a function is not called again for the same cell
OLD_IDIOMS = {
    "`np.mat` was removed": "np.mat is gone from NumPy 2: use plain arrays and the @ operator.",
    "0-dimensional arrays can be converted": "float() no longer takes an array of one number: use .item().",
}


@dataclass(frozen=True)
class Function:
    """One of the student's functions. Arguments are positional, and the function gets copies of them."""

    student: "Student"
    name: str

    def __call__(self, *arguments: Any) -> Any:
        return self.student.ask(self.name, arguments)["value"]

    def attempt(self, *arguments: Any) -> Any:
        """The result of the call, or the Raised that it would raise."""
        try:
            return self(*arguments)
        except Raised as raised:
            return raised

    def changes(self, *arguments: Any) -> list[int]:
        """The positions of the arguments that the call modifies."""
        changed = self.student.ask(self.name, arguments)["changed"]
        return [i for i in range(len(arguments)) if i in changed]

    def draw(self, *arguments: Any) -> Plot:
        """What the call draws with matplotlib."""
        return read_plot(self.name, self.student.ask(self.name, arguments, draw=True)["value"])


class Student:
    """The `student` fixture. `student.f` is a function, `student["x"]` the value of a variable.

    A function named like one of this class's members is reached by `student.function(name)`.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._replies: dict[tuple[Any, ...], dict[str, Any] | Raised] = {}
        self._stops: Counter[str] = Counter()
        self._hangs: set[str] = set()
        self._lent: Mapping[str, Callable[..., Any]] = {}
        self.stand_ins: dict[str, Callable[..., Any]] = {}  # answer for the kernel, to try checks on mistakes
        self.impure: set[str] = set()
        self.passed_cells: set[str] = set()
        self.borrowed: set[str] = set()
        self.met_unknown_name = False
        self.identity = ""

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.function(name)

    def __getitem__(self, name: str) -> Any:
        return self.ask(name, None)["value"]

    def function(self, name: str) -> Function:
        return Function(self, name)

    def identify(self, identity: str) -> None:
        """Note the id behind the student's own data set. Staff are told of one that two students share."""
        self.identity = identity[:100]

    def begin(self, lent: Mapping[str, Callable[..., Any]]) -> None:
        """Start on a cell's checks, with right functions lent in the place of these wrong ones."""
        self._lent, self.borrowed, self.met_unknown_name = lent, set(), False
        self._replies.clear()
        self._stops.clear()

    def ask(self, name: str, arguments: tuple[Any, ...] | None, draw: bool = False) -> dict[str, Any]:
        if name in self.stand_ins and arguments is not None:
            return self._stand_in(name, arguments)
        key = name, draw, wire.identity(arguments)
        if key not in self._replies:
            self._replies[key] = self._exchange(name, arguments, draw)
        reply = self._replies[key]
        if isinstance(reply, Raised):
            raise Raised(reply.message, reply.kind, *reply.mistakes)
        return reply

    def _exchange(self, name: str, arguments: tuple[Any, ...] | None, draw: bool) -> dict[str, Any] | Raised:
        if self._stops[name] >= MOST_STOPS:
            return Raised(f"{name} had to be stopped before, and was not tried again.", "Stopped", "stopped")
        lent = {
            other: (functools.partial(self._lend, other), other not in self._hangs)
            for other in self._lent
            if other != name
        }
        try:
            with self._run.calling() as exchange, _our_share(self._run.limits.call_seconds):
                try:
                    request = {"name": name, "arguments": arguments, "lent": lent, "draw": draw}
                    reply = Channel(exchange, fatal=(Stopped,)).request(request)
                except wire.Garbage:
                    raise Stopped("sent something other than a result") from None
        except Stopped as stop:
            self._stops[name] += 1
            self._hangs.add(name)
            self._run.incidents.append(f"{name} {stop}.")
            return Raised(f"{name} {stop}, and was stopped. Does every loop in it end?", "Stopped", "stopped")
        if "error" in reply:
            return self._raised(name, str(reply["error"])[:60], str(reply.get("message"))[:300])
        changed = reply.get("changed")
        changed = [i for i in changed if type(i) is int] if isinstance(changed, list) else []
        if changed:
            self.impure.add(name)
        return {"value": reply["value"], "changed": changed}

    def _lend(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        self.borrowed.add(name)
        return self._lent[name](*map(_as_array, arguments), **keywords)

    def _raised(self, name: str, kind: str, message: str) -> Raised:
        self.met_unknown_name |= kind in ("NameError", "Undefined")
        if kind == "Undefined":
            return Raised(f"{name} is not defined. Does its cell run without an error?", kind, "not-defined")
        if kind == "NotImplementedError":
            return Raised(f"{name} is not written yet: it raises NotImplementedError.", kind, "not-answered")
        if kind == "SharedList":
            hint = "Make a new list inside the function: a default argument or a global one is shared by all calls."
            return Raised(
                f"{name} returns the same list again, and so spoils its last result. {hint}", kind, "shared-list"
            )
        if kind == "Garbage":
            return Raised(f"{name} gave a result that could not be read: {message}.", kind)
        for sign, hint in OLD_IDIOMS.items():
            if sign in message:
                return Raised(f"{name} raised {kind}. {hint}", "OldIdiom", "old-numpy-idiom")
        return Raised(f"{name} raised {kind}: {message.strip().rstrip('.')}.", kind)

    def _stand_in(self, name: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                value = plain(self.stand_ins[name](*copy.deepcopy(arguments)))
        except Exception as error:
            raise self._raised(name, type(error).__name__, str(error)) from None
        return {"value": wire.decode(wire.encode(value)), "changed": []}


def _as_array(argument: Any) -> Any:
    """The reference is written for arrays; the student's own function may have taken lists."""
    if isinstance(argument, list):
        with contextlib.suppress(ValueError, TypeError):
            return np.asarray(argument, float)
    return argument


@contextlib.contextmanager
def _our_share(seconds: float) -> Iterator[None]:
    """The author's functions run here on arguments that the student chose, such as 10**12 steps of a lent loop."""

    def give_up(*_: object) -> None:
        raise OutOfTime(f"ran for more than {seconds:g} seconds")

    with contextlib.ExitStack() as stack, np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGPROF, give_up)
            signal.setitimer(signal.ITIMER_PROF, 2 * seconds)
            stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        yield
