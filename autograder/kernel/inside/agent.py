"""The kernel's end of the call channel: reads the student's variables and calls their functions."""

import contextlib
import io
from typing import Any

import numpy as np
import zmq

from autograder.kernel import wire
from autograder.kernel.channel import Channel
from autograder.kernel.inside import figures, seeds
from autograder.kernel.inside.errors import text_of
from autograder.kernel.inside.lending import lending
from autograder.kernel.inside.observer import Observer


class Sink(io.StringIO):
    """A stream that drops all text."""

    def write(self, text: str) -> int:
        return len(text)


class Agent:
    """Answers the grader's requests on a socket, from the notebook's namespace."""

    def __init__(self, socket: zmq.Socket[bytes], namespace: dict[str, Any], observer: Observer) -> None:
        self._observer = observer
        self.socket = socket
        self.namespace = namespace
        self._last_lists: dict[str, list[tuple[list[Any], str]]] = {}  # by function: each list and how it looked

    def serve(self) -> None:
        """Answer requests until an empty one comes."""
        with contextlib.redirect_stdout(Sink()), contextlib.redirect_stderr(Sink()):
            while request := self.socket.recv():
                self.socket.send(self._reply_to(Channel(self._exchange).decode(request)))

    def _reply_to(self, request: dict[str, Any]) -> bytes:
        try:
            reply = self._answer(**request)
        except BaseException as error:
            self._observer.note_error(error)
            return _failure(error)
        try:
            return wire.encode(reply)
        except BaseException as error:
            self._observer.note_failed_conversion()
            return _failure(error)

    def _exchange(self, data: bytes) -> bytes:
        self.socket.send(data)
        return self.socket.recv()

    def _answer(self, name: str, arguments: tuple[Any, ...] | None, lent: dict[str, Any], draw: bool) -> dict[str, Any]:
        """Call a function, or read a variable if `arguments` is None."""
        if name not in self.namespace:
            return {"error": "Undefined", "message": name}
        if arguments is None:
            return {"value": self.namespace[name]}
        function = self.namespace[name]
        before = [_snapshot(argument) for argument in arguments]
        seeds.fix()
        with lending(self.namespace, lent), figures.held() as drawing:
            value = function(*arguments)
        if self._spoils_last_result(name, value):
            return {"error": "SharedList", "message": ""}
        changed = [i for i, argument in enumerate(arguments) if _snapshot(argument) != before[i]]
        if draw:
            value = figures.describe(drawing, value)
        return {"value": value, "changed": changed}

    def _spoils_last_result(self, name: str, value: Any) -> bool:
        """Tell whether the function returned the same list as last time, with other contents.

        A copy crosses to the grader, so this can be seen only here.
        """
        parts = value if isinstance(value, tuple) else (value,)
        lists = [(part, repr(part[:2] + part[-2:])) for part in parts if type(part) is list]
        last_lists = self._last_lists.get(name, [])
        self._last_lists[name] = lists
        return any(old is new and old_ends != new_ends for old, old_ends in last_lists for new, new_ends in lists)


def _snapshot(value: Any) -> Any:
    """Return something that differs once the value has been modified."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, list | dict | set | tuple):
        return wire.encode(value)
    return None


def _failure(error: BaseException) -> bytes:
    return wire.encode({"error": type(error).__name__, "message": text_of(error)[:300]})
