"""Keeps each person's tokens for an LMS outside the course. A token always stands beside the address that it is for."""

import os
from pathlib import Path

from autograder.model.errors import Refusal

VARIABLE = "AUTOGRADER_TOKEN"
_withdrawn: dict[str, str] = {}


def token_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "descent-autograder", "tokens")


def withdraw_token() -> str:
    """Take the variable out of the environment, so that no process that we start inherits it. Returns its text."""
    if VARIABLE in os.environ:
        _withdrawn[VARIABLE] = os.environ.pop(VARIABLE)
    return _withdrawn.get(VARIABLE, "")


def find_token(address: str, course_root: Path) -> str:
    """The token for the LMS at this address, from the variable or else from the file; or nothing."""
    given = _by_address(withdraw_token(), VARIABLE)
    return given.get(address.lower()) or _saved(course_root).get(address.lower(), "")


def save_token(address: str, token: str, course_root: Path) -> None:
    tokens, path = _saved(course_root) | {address.lower(): token}, token_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(f"{each} {secret}\n" for each, secret in tokens.items())


def _saved(course_root: Path) -> dict[str, str]:
    path = token_file()
    if path.resolve().is_relative_to(course_root.resolve()):
        raise Refusal(f"{path} lies within the course, which others may get. Set XDG_CONFIG_HOME to a folder outside.")
    if not path.exists():
        return {}
    if os.name == "posix" and (path.stat().st_mode & 0o077 or path.stat().st_uid != os.getuid()):
        raise Refusal(
            f"Others may read {path}, so its tokens are not used. "
            f"Make sure that you own the file, and run `chmod 600 {path}`."
        )
    return _by_address(path.read_text(errors="replace"), str(path))


def _by_address(text: str, where: str) -> dict[str, str]:
    lines = [line.split() for line in text.splitlines() if line.strip()]
    if any(len(words) != 2 for words in lines):
        raise Refusal(
            f'{where} must give the address, a space and the token, as in "https://canvas.example.edu TOKEN".'
        )
    return {address.rstrip("/").lower(): token for address, token in lines}
