"""Tells from an exception whether the grader's surroundings may have caused it."""

import errno
import os
import re
import socket
from collections.abc import Iterator

from IPython.core.error import StdinNotImplementedError

from autograder.kernel.inside.imports import missing_package
from autograder.model.obstacle import Barrier, Obstacle
from autograder.wire.exceptions import text_of

REFUSALS = {
    errno.EPERM: Barrier.SYSTEM_CALL,
    errno.EACCES: Barrier.SYSTEM_CALL,
    errno.EROFS: Barrier.SYSTEM_CALL,
    errno.EXDEV: Barrier.SYSTEM_CALL,
    errno.ENOSYS: Barrier.SYSTEM_CALL,
    errno.EINTR: Barrier.SYSTEM_CALL,  # a signal can break a call that waits for the supervisor
    errno.EMFILE: Barrier.SYSTEM_CALL,
    errno.EOPNOTSUPP: Barrier.NETWORK,
    errno.ENOMEM: Barrier.MEMORY,
    errno.EFBIG: Barrier.DISK,
    errno.ENOSPC: Barrier.DISK,
    errno.EAGAIN: Barrier.THREADS,
}
# Many libraries say only in words, in errors of any type, that something is absent.
ABSENCE = re.compile(r"not found|not exist|non-existent", re.IGNORECASE)
ABSENT_PATH = re.compile(r"""\b(?:file|directory|folder)\b:? (?:`?['"]([^'"]+)|(\S+) does not)""", re.IGNORECASE)
GRAPHICS_CARD = re.compile(r"\b(?:CUDA|NVIDIA|GPUs?|MPS|XPU)\b|\b(?:cuda|mps) devices?\b")
UNAVAILABLE = re.compile(r"not (?:available|installed)|unsupported locale|(?:not|n't) (?:find|be found)|no display")
MISTAKES = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, SyntaxError, TypeError, ValueError)
LONGEST_CHAIN = 20


def by_type(error: BaseException) -> Obstacle | None:
    """Find the obstacle that the type of an error stands for."""
    if isinstance(error, ModuleNotFoundError) and (package := missing_package(error)):
        return Obstacle(Barrier.PACKAGE, package)
    if isinstance(error, ImportError):  # such as an optional part of a library, or another version's
        return Obstacle(Barrier.INSTALLATION, type(error).__name__)
    if isinstance(error, MemoryError):
        return Obstacle(Barrier.MEMORY)
    if isinstance(error, StdinNotImplementedError) or (type(error) is EOFError and "a line" in text_of(error)):
        return Obstacle(Barrier.INPUT)
    if isinstance(error, socket.gaierror):
        return Obstacle(Barrier.NETWORK)
    if isinstance(error, FileNotFoundError):  # NumPy gives the name only in its message
        return Obstacle(Barrier.ABSENT_FILE, absolute(error.filename or text_of(error).removesuffix(" not found.")))
    return None


def by_words(error: BaseException) -> Obstacle | None:
    """Find the obstacle that the message of a library's error speaks of."""
    text = text_of(error)
    if isinstance(error, RuntimeError | AssertionError | ValueError) and GRAPHICS_CARD.search(text):
        return Obstacle(Barrier.GPU)
    if ABSENCE.search(text) and (named := ABSENT_PATH.search(text)):
        return Obstacle(Barrier.ABSENT_FILE, absolute(named[1] or named[2]))
    for number, barrier in REFUSALS.items():  # C libraries put the system's words into errors of any type
        if os.strerror(number) in text:
            return Obstacle(barrier, os.strerror(number) if barrier is Barrier.SYSTEM_CALL else "")
    if not isinstance(error, MISTAKES) and UNAVAILABLE.search(text):
        return Obstacle(Barrier.INSTALLATION, type(error).__name__)
    return None


def with_causes(error: BaseException) -> Iterator[BaseException]:
    waiting: list[BaseException | None] = [error]
    for _ in range(LONGEST_CHAIN):
        if waiting and (cause := waiting.pop(0)) is not None:
            yield cause
            waiting += getattr(cause, "exceptions", ()) if isinstance(cause, BaseExceptionGroup) else ()
            waiting.append(cause.__cause__ or cause.__context__)


def absolute(path: object) -> str:
    return os.path.abspath(os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else str(path))
