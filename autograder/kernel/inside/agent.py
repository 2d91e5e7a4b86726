"""The kernel's end of the call channel: reads the student's variables and calls their functions."""

import contextlib
import io
import random
from typing import Any

import numpy as np
import zmq

from autograder.kernel import wire
from autograder.kernel.channel import Channel
from autograder.kernel.inside import figures
from autograder.kernel.inside.lending import lending


def fix_seeds() -> None:
    """The same submission always gets the same mark, even if it seeds nothing."""
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


class Sink(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


class Agent:
    def __init__(self, context: zmq.Context[Any], address: str, namespace: dict[str, Any]) -> None:
        self.socket = context.socket(zmq.PAIR)
        self.socket.bind(address)
        self.namespace = namespace
        self.lists: dict[str, list[tuple[list[Any], str]]] = {}  # those that each function returned last time

    def serve(self) -> None:
        """Answer requests until an empty one comes."""
        with contextlib.redirect_stdout(Sink()), contextlib.redirect_stderr(Sink()):
            while request := self.socket.recv():
                try:
                    reply = wire.encode(self._answer(**Channel(self._exchange).decode(request)))
                except BaseException as error:
                    reply = wire.encode({"error": type(error).__name__, "message": _message(error)})
                self.socket.send(reply)

    def _exchange(self, data: bytes) -> bytes:
        self.socket.send(data)
        return self.socket.recv()

    def _answer(self, name: str, arguments: tuple[Any, ...] | None, lent: dict[str, Any], draw: bool) -> dict[str, Any]:
        if name not in self.namespace:
            return {"error": "Undefined", "message": name}
        value = self.namespace[name]
        if arguments is None:
            return {"value": value}
        before = [_content(argument) for argument in arguments]
        fix_seeds()
        with lending(self.namespace, lent), figures.held() as axes, np.errstate(all="ignore"):
            value = value(*arguments)
        if self._spoils_last_result(name, value):
            return {"error": "SharedList", "message": ""}
        changed = [i for i, argument in enumerate(arguments) if _content(argument) != before[i]]
        return {"value": [figures.describe(each) for each in axes] if draw else value, "changed": changed}

    def _spoils_last_result(self, name: str, value: Any) -> bool:
        """A copy crosses to the grader, so only here can it be seen that one list serves every call."""
        parts = [part for part in (value if isinstance(value, tuple) else (value,)) if type(part) is list]
        earlier, self.lists[name] = self.lists.get(name, []), [(part, repr(part[:2] + part[-2:])) for part in parts]
        return any(old is new and was != now for old, was in earlier for new, now in self.lists[name])


def _content(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return wire.encode(value) if isinstance(value, list | dict | set | tuple) else None


def _message(error: BaseException) -> str:
    try:
        return str(error)[:300]
    except BaseException:
        return ""
