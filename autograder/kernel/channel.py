"""One conversation on the call channel, the same at both ends. A function crosses as a number, and calling it
sends a request back to the side that owns it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.kernel import wire

Message = dict[str, Any]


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
    def __init__(self, exchange: Callable[[bytes], bytes], passing: tuple[type[Exception], ...] = ()) -> None:
        """`exchange` sends bytes and returns those that come back. Errors in `passing` end the conversation."""
        self.exchange = exchange
        self.passing: tuple[type[Exception], ...] = (wire.Garbage, *passing)
        self.functions: list[Callable[..., Any]] = []

    def request(self, message: Message) -> Message:
        """Send a message, and serve the other side's calls until it replies. Raises Garbage."""
        while True:
            reply = self.decode(self.exchange(self.encode(message)))
            if not isinstance(reply, dict) or not reply.keys() & {"call", "value", "error"}:
                raise wire.Garbage("the reply is none")
            if "call" not in reply:
                return reply
            try:
                arguments, keywords = reply["with"]
                message = {"value": self.functions[reply["call"]](*arguments, **keywords)}
            except self.passing:
                raise
            except Exception as error:
                message = {"error": type(error).__name__, "message": str(error)[:300]}

    def encode(self, message: Message) -> bytes:
        return wire.encode(message, self._share)

    def decode(self, data: bytes) -> Any:
        return wire.decode(data, self._borrow)

    def _share(self, function: Callable[..., Any]) -> int:
        if isinstance(function, Remote):
            return ~function.number  # back to its owner
        self.functions.append(function)
        return len(self.functions) - 1

    def _borrow(self, number: int) -> Callable[..., Any]:
        if ~number >= len(self.functions):
            raise wire.Garbage("there is no such function")
        return Remote(self, number) if number >= 0 else self.functions[~number]
