"""One conversation on the call channel. It works the same at both ends.

A function crosses as a number, and calling it sends a request back to the side that owns it. In a message, 0, 1, 2...
are the sender's own functions, and -1, -2, -3... are the receiver's first, second and third, on their way back.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.kernel import wire

Message = dict[str, Any]
SERVE_CALLS = "calls_request"  # the type of the shell message that makes a kernel answer on the call channel


@dataclass(frozen=True, eq=False)
class Remote:
    """A function of the other side."""

    channel: "Channel"
    number: int

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        reply = self.channel.request({"call": self.number, "with": (arguments, keywords)})
        if "error" in reply:
            raise ValueError(f"a function was given arguments that do not suit it ({reply.get('message')})")
        return reply["value"]


class Channel:
    """`exchange` sends bytes and returns those that come back.

    An error in one of our functions is reported to the side that called it, unless its type is among `fatal`.
    """

    def __init__(self, exchange: Callable[[bytes], bytes], fatal: tuple[type[Exception], ...] = ()) -> None:
        self._exchange = exchange
        self._fatal: tuple[type[Exception], ...] = (wire.Garbage, *fatal)
        self._shared: list[Callable[..., Any]] = []

    def request(self, message: Message) -> Message:
        """Send a message, and serve the other side's calls until it replies. Raises Garbage."""
        while True:
            reply = self.decode(self._exchange(self.encode(message)))
            if not isinstance(reply, dict) or reply.keys().isdisjoint({"call", "value", "error"}):
                raise wire.Garbage("the reply is none")
            if "call" not in reply:
                return reply
            message = self._serve(reply)

    def encode(self, message: Message) -> bytes:
        return wire.encode(message, self._number_of)

    def decode(self, data: bytes) -> Any:
        return wire.decode(data, self._function_of)

    def _serve(self, call: Message) -> Message:
        try:
            arguments, keywords = call["with"]
            return {"value": self._shared[call["call"]](*arguments, **keywords)}
        except self._fatal:
            raise
        except Exception as error:
            return {"error": type(error).__name__, "message": str(error)[:300]}

    def _number_of(self, function: Callable[..., Any]) -> int:
        if isinstance(function, Remote):
            return -1 - function.number
        self._shared.append(function)
        return len(self._shared) - 1

    def _function_of(self, number: int) -> Callable[..., Any]:
        if number >= 0:
            return Remote(self, number)
        position = -1 - number
        if position >= len(self._shared):
            raise wire.Garbage("there is no such function")
        return self._shared[position]
