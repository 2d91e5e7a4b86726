"""Notes which files a run of the instructor's own solution reads, and through which of the course's functions.

The text of this module is run in the kernel and beside the checks, so it imports nothing of the toolkit.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

OPENS = ("open", "sqlite3.connect")
SEARCHES = ("pathlib.Path.glob", "pathlib.Path.rglob")
LISTS = ("os.listdir", "os.scandir")
EVENTS = {*OPENS, *SEARCHES, *LISTS, "glob.glob/2"}
LISTING = ("os", "pathlib", "pathlib._local", "pathlib._abc")  # the modules that list a folder for their caller


def trace(folder: str, notebook: dict[str, Any] | None, report: Callable[[str], object]) -> None:
    """From now on, report as a line of JSON each path below a folder that is opened, searched for or listed.

    `notebook` holds the notebook's globals. A line is `[kind, path, calls]`; see `_calls` for the last.
    """
    prefix = os.path.realpath(folder) + os.sep

    def note(event: str, arguments: tuple[Any, ...], frame: FrameType) -> None:
        if event in OPENS:
            kind, path = "file", arguments[0]
        elif event == "glob.glob/2":
            kind, path = "pattern", Path(os.fsdecode(arguments[2] or "."), os.fsdecode(arguments[0]))
        elif event in SEARCHES:
            kind, path = "pattern", Path(arguments[0], "**" if event.endswith("rglob") else "", arguments[1])
        elif event in LISTS and _is_listed_by_course(frame, prefix, notebook):
            kind, path = "pattern", Path(os.fsdecode(arguments[0] or "."), "*")
        else:
            return
        if isinstance(path, str | bytes | os.PathLike):
            full = os.path.realpath(os.fsdecode(path))
            if full.startswith(prefix):
                report(json.dumps([kind, full.removeprefix(prefix), _calls(frame, prefix, notebook)]))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        try:
            if event in EVENTS:
                note(event, arguments, sys._getframe(1))
        except (OSError, TypeError, ValueError):  # such as a descriptor for a path; an error here would fail the call
            return

    sys.addaudithook(hook)


def _file_of(frame: FrameType, prefix: str, notebook: dict[str, Any] | None) -> str | None:
    """Return the course's file whose code a frame runs: "" for the notebook, and None for a library."""
    if frame.f_globals is notebook:
        return ""
    name = frame.f_code.co_filename
    return name.removeprefix(prefix) if name.startswith(prefix) else None


def _is_listed_by_course(frame: FrameType, prefix: str, notebook: dict[str, Any] | None) -> bool:
    """Tell a listing that the course's code asked for from those behind an import or a search by pattern."""
    while frame.f_back and frame.f_globals.get("__name__") in LISTING:
        if frame.f_code.co_name in ("glob", "rglob"):
            return False
        frame = frame.f_back
    return _file_of(frame, prefix, notebook) is not None


def _calls(frame: FrameType | None, prefix: str, notebook: dict[str, Any] | None) -> list[Any]:
    """List the course's functions that are running, outermost first: each one's file, name and plain arguments."""
    calls = []
    while frame:
        file, code = _file_of(frame, prefix, notebook), frame.f_code
        if file is not None:
            values = [
                frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            ]
            plain = [str(value)[:300] for value in values if isinstance(value, str | int | os.PathLike)]
            calls.append([file, code.co_qualname.partition(".")[0], plain])
        frame = frame.f_back
    return calls[::-1]
