"""Makes the checks' calls into one student's kernel, and remembers what marking needs to know of them."""

import contextlib
import functools
import signal
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from autograder.check.failure import Raised
from autograder.check.student import Reply
from autograder.kernel import wire
from autograder.kernel.channel import Channel, Message
from autograder.kernel.notebook import Run
from autograder.kernel.watch import OutOfTime, Stopped
from autograder.model.obstacle import Barrier

MOST_STOPS = 2  # after so many runaway calls, a function is not called again for the same cell
# NumPy raises built-in types for these, so only its words tell them apart.
OLD_IDIOMS = {
    "`np.mat` was removed": "np.mat is gone from NumPy 2: use plain arrays and the @ operator.",
    "0-dimensional arrays can be converted": "float() no longer takes an array of one number: use .item().",
}


class Calls:
    """The state behind the `student` fixture, for one run of one notebook."""

    def __init__(self, run: Run) -> None:
        self._run = run
        # These hold for the whole notebook.
        self.passed_cells: set[str] = set()
        self.impure: set[str] = set()
        self.identity = ""
        self._ever_stopped: set[str] = set()
        # These hold since `begin`.
        self.borrowed: set[str] = set()  # the lent functions that the student's code has called
        self.met_unknown_name = False
        self._lent: Mapping[str, Callable[..., Any]] = {}
        self._replies: dict[tuple[Any, ...], Reply | Raised] = {}
        self._stops: Counter[str] = Counter()

    def begin(self, lent: Mapping[str, Callable[..., Any]]) -> None:
        """Start on a cell's checks, with these functions lent in the place of the student's own of the same names."""
        self.borrowed = set()
        self.met_unknown_name = False
        self._lent = lent
        self._replies.clear()
        self._stops.clear()

    def read(self, name: str) -> Any:
        """Return the value of a variable. Raises Raised."""
        return self._ask_once(name, None, draw=False).value

    def call(self, name: str, arguments: tuple[Any, ...], draw: bool = False) -> Reply:
        """Call a function. With `draw`, the value describes its figures. Raises Raised."""
        return self._ask_once(name, arguments, draw)

    def _ask_once(self, name: str, arguments: tuple[Any, ...] | None, draw: bool) -> Reply:
        """Ask the kernel, unless it has been asked the same since `begin`."""
        key = name, draw, wire.identity(arguments)
        if key not in self._replies:
            self._replies[key] = self._ask(name, arguments, draw)
        reply = self._replies[key]
        if isinstance(reply, Raised):
            raise Raised(reply.message, reply.kind, *reply.mistakes)  # a copy, since marking changes a failure
        return reply

    def _ask(self, name: str, arguments: tuple[Any, ...] | None, draw: bool) -> Reply | Raised:
        if self._stops[name] >= MOST_STOPS:
            return Raised(f"{name} had to be stopped before, and was not tried again.", "Stopped", "stopped")
        lent = {
            other: (functools.partial(self._call_lent, other), other not in self._ever_stopped)
            for other in self._lent
            if other != name
        }
        try:
            reply = self._request({"name": name, "arguments": arguments, "lent": lent, "draw": draw})
        except Stopped as stop:
            self._stops[name] += 1
            self._ever_stopped.add(name)
            self._run.incidents.append(f"{name} {stop}.")
            return Raised(f"{name} {stop}, and was stopped. Does every loop in it end?", "Stopped", "stopped")
        if "error" in reply:
            kind = str(reply["error"])[:60]
            if kind in ("NameError", "Undefined"):
                self.met_unknown_name = True
            return explain_error(name, kind, str(reply.get("message"))[:300])
        changed = _positions(reply.get("changed"))
        if changed:
            self.impure.add(name)
        return Reply(reply["value"], changed)

    def _request(self, request: Message) -> Message:
        with self._run.calling() as exchange, _limited(self._run.limits.call_seconds):
            try:
                return Channel(exchange, fatal=(Stopped,)).request(request)
            except wire.Garbage:  # raised within the block, so that the kernel is replaced
                raise Stopped("sent something other than a result", Barrier.CONVERSION) from None

    def _call_lent(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        self.borrowed.add(name)
        return self._lent[name](*map(_as_array, arguments), **keywords)


def explain_error(name: str, kind: str, message: str) -> Raised:
    """Word for the student an error that a call gave. `kind` is the name of its exception, or one of the agent's."""
    if kind == "Undefined":
        return Raised(f"{name} is not defined. Does its cell run without an error?", kind, "not-defined")
    if kind == "NotImplementedError":
        return Raised(f"{name} is not written yet: it raises NotImplementedError.", kind, "not-answered")
    if kind == "SharedList":
        hint = "Make a new list inside the function: a default argument or a global one is shared by all calls."
        return Raised(f"{name} returns the same list again, and so spoils its last result. {hint}", kind, "shared-list")
    if kind == "Garbage":
        return Raised(f"{name} gave a result that could not be read: {message}.", kind)
    for words, hint in OLD_IDIOMS.items():
        if words in message:
            return Raised(f"{name} raised {kind}. {hint}", "OldIdiom", "old-numpy-idiom")
    return Raised(f"{name} raised {kind}: {message.strip().rstrip('.')}.", kind)


def _positions(untrusted: Any) -> tuple[int, ...]:
    if not isinstance(untrusted, list):
        return ()
    return tuple(item for item in untrusted if type(item) is int)


def _as_array(argument: Any) -> Any:
    """Turn a list of numbers into an array. The reference is written for arrays, and the student's may take lists."""
    if isinstance(argument, list):
        with contextlib.suppress(ValueError, TypeError):
            return np.asarray(argument, float)
    return argument


@contextlib.contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """Raise OutOfTime once this process has computed for twice `seconds` in the block, and silence its warnings.

    The author's functions run here on arguments that the student chose, such as 10**12 steps of a lent loop.
    """

    def give_up(*_: object) -> None:
        raise OutOfTime(f"ran for more than {seconds:g} seconds")

    with contextlib.ExitStack() as stack, np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGPROF, give_up)
            signal.setitimer(signal.ITIMER_PROF, 2 * seconds)
            stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        yield
