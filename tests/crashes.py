"""Cuts a command short at a chosen point, as a kill or a full disk would."""

import contextlib
import itertools
import os
from pathlib import Path
from unittest import mock

from sqlalchemy import Connection

# Everything by which the toolkit makes a lasting change.
WRITES = [(Connection, "commit"), (os, "rename"), (os, "replace"), (os, "unlink"), (Path, "write_bytes")]


class Crash(BaseException):
    pass


@contextlib.contextmanager
def crashing_at(point):
    """Raise Crash in the place of the write with this number, and of every write after it."""
    writes = itertools.count(1)

    def cut_short(original):
        def write(*arguments, **keywords):
            if next(writes) >= point:
                raise Crash
            return original(*arguments, **keywords)

        return write

    with contextlib.ExitStack() as stack:
        for owner, name in WRITES:
            stack.enter_context(mock.patch.object(owner, name, cut_short(getattr(owner, name))))
        yield
