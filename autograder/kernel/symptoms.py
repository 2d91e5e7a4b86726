"""Finds signs of an obstacle in a cell's outputs, where neither the kernel nor its supervisor has left a note."""

import errno
import os
import re
from collections.abc import Iterator
from typing import Any

from autograder.model.obstacle import Barrier, Obstacle
from autograder.sandbox.journal import Note

# Other programs have only words to say that they were refused.
REFUSED = (errno.EPERM, errno.EACCES, errno.EROFS, errno.ENOSYS, errno.EOPNOTSUPP)
COMPLAINTS = tuple(map(os.strerror, REFUSED))
UNKNOWN_PROGRAM = re.compile(r": ([\w.+-]{1,60}): (?:command )?not found$", re.MULTILINE)
BARRIER_BY_ERROR = {
    "ModuleNotFoundError": Barrier.PACKAGE,
    "FileNotFoundError": Barrier.ABSENT_FILE,
    "StdinNotImplementedError": Barrier.INPUT,
    "PermissionError": Barrier.SYSTEM_CALL,
    "OSError": Barrier.SYSTEM_CALL,
    "URLError": Barrier.NETWORK,
    "gaierror": Barrier.NETWORK,
}


def in_printed_text(outputs: list[dict[str, Any]]) -> Iterator[Note]:
    for text in (output["text"] for output in outputs if output["output_type"] == "stream"):
        for complaint in COMPLAINTS:
            if complaint in text:
                yield Note(Obstacle(Barrier.SYSTEM_CALL, complaint))
        if "not found" in text:
            for program in UNKNOWN_PROGRAM.findall(text)[:10]:
                yield Note(Obstacle(Barrier.PROGRAM, program))


def in_errors(outputs: list[dict[str, Any]]) -> Iterator[Note]:
    """For a kernel other than our own, which keeps no journal."""
    for error in (output for output in outputs if output["output_type"] == "error"):
        if barrier := BARRIER_BY_ERROR.get(error["ename"]):
            quoted = re.search(r"'([^']{1,200})'", error["evalue"])
            yield Note(Obstacle(barrier, quoted[1] if quoted else error["ename"]), is_fatal=True)
