"""The kernel's end of the call channel: lets a test in another process use the notebook's names."""

import contextlib
import enum
import functools
import importlib
import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autograder.kernel.inside import figures
from autograder.kernel.inside.copies import Copies
from autograder.kernel.inside.edited_code import EditedCode
from autograder.kernel.inside.lending import lending
from autograder.kernel.inside.line import Line
from autograder.kernel.inside.observer import Observer
from autograder.kernel.inside.steps import CALLS_OF_A_REQUEST, fits
from autograder.kernel.protocol import ANSWER, CELL, CHECKS, EDITS, JUDGE, NEW_EDITS
from autograder.wire import seeds
from autograder.wire.captured import CapturedOutput
from autograder.wire.channel import Channel, Notices
from autograder.wire.copies import copied
from autograder.wire.folder import Folder
from autograder.wire.kinds.base import Parts
from autograder.wire.patches import ABSENT
from autograder.wire.random_states import RandomStates
from autograder.wire.timing import time_calls


class Undefined(AttributeError):
    """The notebook has no such name."""


class SharedList(Exception):
    """A function has returned the same list as last time, with other contents."""


class Switchboard:
    """Gives each conversation on the call channel an agent of its own."""

    def __init__(self, line: Line, namespace: dict[str, Any], observer: Observer) -> None:
        self._line, self._namespace, self._observer = line, namespace, observer
        self._agents: dict[bytes, Agent] = {}

    def serve(self, request: bytes) -> bytes:
        """Answer this request and those that follow. Return the cell that comes after them."""
        while request[:1] != CELL:
            name = EDITS if request[:1] == NEW_EDITS else request[:1]
            for other in (CHECKS, EDITS):
                if other in self._agents and request[:1] != other:
                    self._agents[other].leave()
            if name not in self._agents or request[:1] == NEW_EDITS:
                self._agents[name] = Agent(self._exchange, self._namespace, self._observer, name != JUDGE)
            self._line.send(ANSWER + self._agents[name].answer(request[1:]))
            request = self._line.receive()
        for agent in self._agents.values():
            agent.leave()
        return request

    def _exchange(self, data: bytes) -> bytes:
        self._line.send(ANSWER + data)
        return self._line.receive()[1:]


class Agent(Channel):
    """Serves one conversation. For checks, what a request draws is closed when it has been answered."""

    fatal = ()

    def __init__(
        self, exchange: Callable[[bytes], bytes], namespace: dict[str, Any], observer: Observer, is_for_checks: bool
    ) -> None:
        super().__init__(exchange, is_first=False)
        self._namespace, self._observer, self._is_for_checks = namespace, observer, is_for_checks
        self._captured = CapturedOutput()
        self._random: RandomStates | None = None  # watched only while the conversation has the kernel
        self._folder: Folder | None = None
        self._lent: dict[str, Any] = {}
        self._unpatched: dict[tuple[str, str], Any] = {}
        self._last_lists: dict[str, list[tuple[list[Any], str]]] = {}  # by function: each list and how it looked
        self._copies = Copies()
        self._edited = EditedCode(namespace)
        self._result: Any = None  # of the request that is being answered
        self._depth = 0  # of requests within requests

    def leave(self) -> None:
        """Undo the test's patches and repairs, since the kernel is about to run cells."""
        self._undo_patches()
        self._edited.undo()
        self._random, self._copies = None, Copies()

    def _undo_patches(self) -> None:
        for place in list(self._unpatched):
            self._unpatch(*place)

    # Requests

    def request(self, verb: str, *arguments: Any) -> Any:
        if self._edited.steps:
            self._edited.steps.calls += CALLS_OF_A_REQUEST
        return super().request(verb, *arguments)

    def serve(self, verb: str, *arguments: Any) -> Any:
        self._watch_random_numbers()
        if verb == "read":
            return self._read(*arguments)
        with contextlib.ExitStack() as stack:
            if not self._depth:
                called = arguments[0] if verb in ("call", "probe", "draw", "time") and type(arguments[0]) is str else ""
                stack.enter_context(self._captured.listening())
                if verb != "try" and (lent := {name: each for name, each in self._lent.items() if name != called}):
                    stack.enter_context(lending(self._namespace, lent))
                if self._is_for_checks and verb != "draw":
                    stack.enter_context(figures.held())
                if self._edited.steps and verb not in ("try", "step_count"):
                    self._edited.steps.calls += CALLS_OF_A_REQUEST
                    stack.enter_context(self._edited.steps.counting())
            self._depth += 1
            try:
                shown = getattr(sys, "last_value", None)
                self._result = getattr(self, f"_{verb}")(*arguments)
                if not self._is_for_checks and getattr(sys, "last_value", None) is not shown:
                    raise sys.last_value or RuntimeError  # an error that IPython only shows fails a cell too
                return self._result
            finally:
                self._depth -= 1

    def _apply(self, *arguments: Any) -> Any:
        return super().serve("apply", *arguments)

    def _read(self, name: str) -> Any:
        if name not in self._namespace:
            raise Undefined(f"{name} is not defined")
        return self._namespace[name]

    def _write(self, name: str, value: Any) -> None:
        self._unpatched.pop(("__main__", name), None)
        self._namespace[name] = value

    def _nothing(self) -> None:
        """Only carry notices."""

    def _names(self) -> tuple[str, ...]:
        return tuple(self._namespace)

    def _has_double_tensors(self) -> bool:
        """Tell whether the notebook has made float64 the default of PyTorch."""
        torch = sys.modules.get("torch")
        return torch is not None and torch.get_default_dtype() is torch.float64

    def _import(self, module: str, members: tuple[str, ...]) -> Any:
        return __import__(module, fromlist=members)

    def _is_imported(self, name: str, module: str, member: str) -> bool:
        """Tell whether a name of the notebook means this member of a module, or without a member the module."""
        found = sys.modules.get(module)
        return self._namespace.get(name, ABSENT) is (getattr(found, member, None) if member else found)

    def _call(self, name: str, arguments: Parts, keywords: Parts) -> Any:
        return self._resolved(name)(*arguments, **dict(keywords))

    def _probe(self, name: str, arguments: Parts, keywords: Parts) -> Any:
        """Call a function so that the same arguments give the same result."""
        seeds.fix()
        value = self._call(name, arguments, keywords)
        parts = value if isinstance(value, tuple) else (value,)
        lists = [(part, repr(part[:2] + part[-2:])) for part in parts if type(part) is list]
        last_lists, self._last_lists[name] = self._last_lists.get(name, []), lists
        if any(old is new and old_ends != new_ends for old, old_ends in last_lists for new, new_ends in lists):
            raise SharedList
        return value

    def _draw(self, function: Any, arguments: Parts, keywords: Parts) -> Any:
        seeds.fix()
        with figures.held() as drawing:
            value = self._resolved(function)(*arguments, **dict(keywords))
        return figures.describe(drawing, value)

    def _time(self, function: Any, *how: Any) -> float:
        return time_calls(self._resolved(function), *how)

    def _try(self, name: str, arguments: Parts, statements: Parts, versions: Parts, most_lines: int) -> Parts:
        """Call a function in each version of some statements. A version gives new texts for some of their positions.

        Return for each its count of steps, and its result if it has one.
        """
        replies: list[Parts] = []
        for version in map(dict, versions):
            texts = [version.get(position, text) for position, text in enumerate(statements)]
            self._edited.apply(texts, self._edited.layouts, most_lines)
            given = copied(arguments)
            seeds.fix()
            try:
                with lending(self._namespace, self._lent), self._edited.steps.counting():  # type: ignore[union-attr]
                    value = self._read(name)(*given)
                    value = list(itertools.islice(value, most_lines)) if isinstance(value, Iterator) else value
                replies.append(
                    (self._edited.step_count(), value) if fits(value, most_lines) else (self._edited.step_count(),)
                )
            except BaseException as error:
                self._edited.note(error)
                replies.append((self._edited.step_count(),))
        self._captured.take()
        return tuple(replies)

    def _step_count(self, _: str) -> Parts:
        return self._edited.step_count()

    def _resolved(self, function: Any) -> Any:
        """A name means the student's own function, also while a patch stands in its place."""
        if type(function) is not str:
            return function
        own = self._unpatched.get(("__main__", function), ABSENT)
        return self._read(function) if own is ABSENT else own

    def on_error(self, error: BaseException) -> None:
        self._edited.note(error)
        self._observer.note_error(error)

    def stand_in(self, form: str, parts: Parts) -> Any:
        if form == "*name":
            if not parts[0]:
                return sys.modules["__main__"]
            return self._namespace.get(parts[0], functools.partial(self._fail_to_call, parts[0]))
        if form == "*pickle":
            return self._copies.load(*parts)
        if form == "*member":
            module, class_name, name, as_object = parts
            cls = self._members("__main__" if module == "solution" else module).get(class_name)
            is_shared = isinstance(cls, enum.EnumType) and name in cls.__members__
            return cls.__members__[name] if cls and is_shared else super().stand_in("*object", as_object)
        return super().stand_in(form, parts)

    def _fail_to_call(self, name: str, /, *_: Any, **__: Any) -> None:
        raise NameError(f"name {name!r} is not defined")

    # Notices

    def notices(self, is_reply: bool) -> Notices:
        notices = self._captured.take()
        if is_reply:
            notices += [] if self._depth else self._copies.changes(self._result)
            self._result = None
            notices += [("drew",)] if self._watch_random_numbers().changes() else []
            notices += [("figures are open",)] if not self._is_for_checks and figures.are_open() else []
            notices += [("file", *change) for change in (self._folder.changes() if self._folder else ())]
        return notices

    def take_notice(self, verb: str, *arguments: Any) -> None:
        if verb == "begin":  # a new check
            self._undo_patches()
            self._random = None
            seeds.fix()
            self._lent, self._folder = dict(arguments[0]), None
            with self._captured.listening(), figures.held() if arguments[1] else contextlib.nullcontext():
                self._edited.apply(*arguments[1:])
            self._captured.take()
        elif verb == "random":
            self._watch_random_numbers().set(*arguments)
        elif verb == "share folder":
            path = Path(arguments[0]).absolute()
            path.mkdir(exist_ok=True)
            self._folder = Folder(path, arguments[1])
        elif verb == "file" and self._folder:
            self._folder.apply(*arguments)
        elif verb == "patch":
            self._patch(*arguments)
        elif verb == "unpatch":
            self._unpatch(*arguments)

    def _watch_random_numbers(self) -> RandomStates:
        self._random = self._random or RandomStates()
        return self._random

    def _members(self, module: str) -> dict[str, Any]:
        return self._namespace if module == "__main__" else getattr(sys.modules.get(module), "__dict__", {})

    def _patch(self, module: str, name: str, value: Any = ABSENT) -> None:
        with contextlib.suppress(ImportError):  # a function may import it only when it is called
            importlib.import_module(module)
        self._unpatched.setdefault((module, name), self._members(module).get(name, ABSENT))
        _put(self._members(module), name, value)
        if (module, name) == ("builtins", "open") and self._is_for_checks:  # IPython gives notebooks its own
            self._patch("__main__", name, value)

    def _unpatch(self, module: str, name: str) -> None:
        if (module, name) in self._unpatched:
            _put(self._members(module), name, self._unpatched.pop((module, name)))
        if (module, name) == ("builtins", "open"):
            self._unpatch("__main__", name)


def _put(members: dict[str, Any], name: str, value: Any) -> None:
    if value is ABSENT:
        members.pop(name, None)
    else:
        members[name] = value
