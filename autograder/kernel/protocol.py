"""The words that the grader shares with its kernels and their parent."""

from dataclasses import dataclass
from typing import Any

from autograder.model.limits import MB

KERNEL, COLD = "kernel", "cold"  # what a parent loads before it forks: a kernel, nothing, or else the module named
HEADER_BYTES = 4  # on a socket, each message follows its length
LONGEST_CALL = 64 * MB
# The first byte of a message to our kernel says that it is a cell, or names the conversation that a call belongs to.
CELL, CHECKS, JUDGE = b"x", b"c", b"j"
# Edited code has a conversation apart, which is begun anew for each try, so that its objects do not pile up.
EDITS, NEW_EDITS = b"e", b"n"
# The first byte of a message from our kernel says that it is about a cell, or that it answers a call.
PUBLISHED, ANSWER = b"p", b"a"
REPLY, TOO_LARGE = "execute_reply", "too_large"  # kinds of Message. The second stands for an output that was not sent


@dataclass(frozen=True)
class Message:
    """What a kernel says about a cell, with the kind and the content that Jupyter's protocol gives it."""

    kind: str
    content: dict[str, Any]
    size: int = 0  # in bytes, as it was sent


def framed(data: bytes) -> bytes:
    return len(data).to_bytes(HEADER_BYTES) + data


class OutOfSteps(BaseException):
    """Ends edited code that has run too long. It is no Exception, so that the student's own handlers let it through."""
