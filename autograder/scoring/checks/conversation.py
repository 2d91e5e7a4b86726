"""The checks' end of the wire to one kernel. A student's errors become failures that the student can read."""

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.check.failure import Failure, Raised
from autograder.check.student import Notebook
from autograder.kernel.watch import Stopped
from autograder.scoring.checks.trace import Trace
from autograder.wire import exceptions
from autograder.wire.copies import copied
from autograder.wire.errors import Garbage
from autograder.wire.guarded import Guarded
from autograder.wire.handles import HandleType, facts, is_handle
from autograder.wire.kinds.base import Parts
from autograder.wire.patches import Patches

# NumPy raises built-in types for these, so only its words tell them apart.
OLD_IDIOMS = {
    "`np.mat` was removed": "np.mat is gone from NumPy 2: use plain arrays and the @ operator.",
    "0-dimensional arrays can be converted": "float() no longer takes an array of one number: use .item().",
}

Exchange = Callable[[bytes], bytes]
# Given a conversation and the name of what it asks about, runs a request with an exchange, within the limits.
Supervise = Callable[["Conversation", str, Callable[[Exchange], Any]], Any]


class Conversation(Guarded):
    """Makes each request within the limits, and names the student's function in any error."""

    fatal = (Garbage, Stopped)

    def __init__(self, notebook: Notebook, supervise: Supervise, patches: Patches) -> None:
        super().__init__(_no_exchange, patches)
        self.notebook = notebook
        self.on_copies = False  # whether every call gets copies of its arguments
        self.items = 0  # that this check has taken from iterators
        self.most_items: int | None = None
        self._supervise = supervise
        self._subjects: list[str] = []  # of the requests under way

    def request(self, verb: str, *arguments: Any) -> Any:
        subject = _name_of(arguments[1] if verb == "apply" else arguments[0])
        if self.on_copies and (verb == "call" or (verb == "apply" and arguments[0] == "call")):
            arguments = *arguments[:-2], copied(arguments[-2]), copied(arguments[-1])

        if verb == "apply" and arguments[0] == "__next__":
            self.items += 1
            if self.most_items is not None and self.items > self.most_items:
                raise Raised(f"{subject} gives far more items than it should. Does it ever end?", "Stopped", "stopped")

        def ask(exchange: Exchange) -> Any:
            self._exchange = exchange
            return super(Conversation, self).request(verb, *arguments)

        self._subjects.append(subject)
        try:
            is_within_a_callback = len(self._subjects) > 1
            result = ask(self._exchange) if is_within_a_callback else self._supervise(self, subject, ask)
        finally:
            self._subjects.pop()
        if self.most_items is None and type(result) in (list, tuple, set, dict, range, np.ndarray):
            self.items += operator.length_hint(result)  # a student may yield as many
        if verb != "apply" and is_handle(result) and not facts(result).label and callable(result):
            facts(result).label = subject if verb == "read" else f"{subject}(...)"
        return result

    @contextlib.contextmanager
    def apart(self) -> Iterator["Conversation"]:
        """Make calls on copies within the block. Afterwards, the student's code can change no copy and no result."""
        known = set(self.codec.entries)
        had_changed = self.has_changed_ours, self.has_changed_a_copy
        try:
            yield self
        finally:
            self.codec.forget_data(known)
            self.has_changed_ours, self.has_changed_a_copy = had_changed

    def end_check(self, trace: Trace) -> None:
        """Move what was seen during a check into its trace, and put the author's data back as it was."""
        trace.has_changed_arguments |= self.has_changed_ours
        trace.has_changed_a_copy |= self.has_changed_a_copy
        trace.given_classes |= self.given_classes
        trace.items += self.items
        self.has_changed_ours = self.has_changed_a_copy = False
        self.given_classes, self.items = set(), 0
        self.codec.forget_data(set())
        self.restore()

    def patches_in_force(self) -> dict[tuple[str, str], Any]:
        return super().patches_in_force() | {("__main__", name): each for name, each in self.notebook.patched.items()}

    def error_for(self, cls: type[Exception], text: str, arguments: Parts, original: Any) -> BaseException:
        if cls is StopIteration:
            return super().error_for(cls, text, arguments, original)
        if not is_handle(original) and isinstance(original, Failure):  # one of the check's own functions raised it
            return original
        self.note_error(cls)
        return as_raised(self._subjects[-1], cls, text, arguments, original)


def as_raised(name: str, cls: type[Exception], text: str, arguments: Parts, original: Any) -> Raised:
    """Make an error of a student's function both an instance of its own class, and a failure."""
    error: Raised = exceptions.imitation(cls, text, arguments, original, Raised)
    vars(error).update(vars(_worded(name, cls.__name__[:60], text[:300])))
    return error


def _worded(name: str, kind: str, message: str) -> Raised:
    """Word for the student an error that a call gave. `kind` is the name of its exception, or one of the agent's."""
    if kind == "Undefined":
        return Raised(f"{name} is not defined. Does its cell run without an error?", kind, "not-defined")
    if kind == "NotImplementedError":
        return Raised(f"{name} is not written yet: it raises NotImplementedError.", kind, "not-answered")
    if kind == "SharedList":
        hint = "Make a new list inside the function: a default argument or a global one is shared by all calls."
        return Raised(
            f"{name} returns the same list in each call, so a new call changes the earlier result. {hint}",
            kind,
            "shared-list",
        )
    for words, hint in OLD_IDIOMS.items():
        if words in message:
            return Raised(f"{name} raised {kind}. {hint}", "OldIdiom", "old-numpy-idiom")
    detail = message.strip().rstrip(".")
    return Raised(f"{name} raised {kind}: {detail}." if detail else f"{name} raised {kind}.", kind)


def _name_of(target: Any) -> str:
    if type(target) is str:
        return target
    return facts(target).label or (target if type(target) is HandleType else type(target)).__name__


def _no_exchange(_: bytes) -> bytes:
    raise AssertionError("each request is given an exchange")
