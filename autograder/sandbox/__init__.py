"""Confines student code. `backend.py` says what a back end must offer, and `choose_backend` picks one."""

import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.sandbox.backend import Backend
from autograder.sandbox.landlock import Landlock
from autograder.sandbox.paths import readable_paths
from autograder.sandbox.seatbelt import Seatbelt
from autograder.sandbox.user import SeparateUser

# Those of this platform, with the preferred one first.
BACKENDS: tuple[Backend, ...] = (Seatbelt(),) if sys.platform == "darwin" else (Landlock(), SeparateUser())


class NoSandbox(Refusal):
    """No back end can be used on this machine."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return (
            f"Student code cannot be confined: {self.reason}. Grade on another machine (on Windows, in WSL2), "
            "or pass --no-sandbox if you trust every submission with your files."
        )


def choose_backend() -> Backend:
    """Return the first back end that can be used on this machine, or raise NoSandbox."""
    reasons = []
    for backend in BACKENDS:
        reason = backend.missing()
        if not reason:
            return backend
        reasons.append(reason)
    raise NoSandbox("; ".join(reasons))


def missing() -> str:
    """Say why this machine cannot confine. Return an empty string if it can."""
    try:
        choose_backend()
    except NoSandbox as error:
        return error.reason
    return ""


def describe() -> str:
    """Say in one line how student code is confined on this machine, or why it is not."""
    try:
        return f"Sandbox: {choose_backend().describe()}"
    except NoSandbox as error:
        return f"No sandbox: {error.reason}. `grade` will refuse without --no-sandbox."


def require(limits: Limits, secrets: Iterable[str]) -> None:
    """Raise Refusal unless student code can be confined, and none of the secret paths would be readable to it."""
    choose_backend()
    readable = readable_paths(limits)
    for name in secrets:
        secret = Path(name).resolve()
        for path in readable:
            if secret.is_relative_to(path) or path.is_relative_to(secret):
                raise Refusal(
                    f"Student code may read {path}, which would show it {secret}. "
                    "Move the course, or narrow c.Autograder.read_paths."
                )
