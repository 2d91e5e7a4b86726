"""The judge's main loop. It serves one submission after another, until something may have left a trace in it."""

import pickle
import sys
from pathlib import Path
from typing import Any

import msgspec

from autograder.judge.inside.namespace import FILE_NAME
from autograder.judge.inside.runner import PartRunner
from autograder.judge.protocol import FOR_KERNEL, RULING, SPENT, Part
from autograder.kernel.inside.line import Line
from autograder.sandbox.journal import WRITING
from autograder.wire import introspection
from autograder.wire.patches import Patches

# By these, a student's text could become code, or something could outlast the submission.
LASTING_EVENTS = (
    "compile",
    "pickle.find_class",
    "marshal.load",
    "os.",
    "shutil.",
    "subprocess.",
    "ctypes.",
    "_thread.",
)


def serve(line: Line) -> None:
    """The grader sends pickles: first the parts, and then an order for each one that is to be run."""
    sys.path.insert(0, str(Path.cwd()))
    introspection.install()
    parts: dict[str, Part]
    parts, fixed_files = pickle.loads(line.receive())
    patches = Patches(set().union(*(part.patched for part in parts.values())))
    sys.addaudithook(_Tripwire(line))

    def exchange(data: bytes) -> bytes:
        line.send(FOR_KERNEL + data)
        return line.receive()

    runner = None
    while True:
        key, is_new_kernel, granted = pickle.loads(line.receive())
        if is_new_kernel or runner is None:
            if runner:
                runner.restore()
            runner = PartRunner(exchange, patches, fixed_files)
        line.send(RULING + msgspec.json.encode(runner.rule_on(parts[key], granted)))


class _Tripwire:
    """Tells the grader that the judge is spent, before the event happens that could take the judge over."""

    def __init__(self, line: Line) -> None:
        self._line, self._is_tripped = line, False

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_tripped or not (event.startswith(LASTING_EVENTS) or (event == "open" and arguments[2] & WRITING)):
            return
        frame: Any = sys._getframe(1)
        while frame and frame.f_code.co_filename != FILE_NAME:
            if frame.f_code.co_name in ("_find_and_load", "compiled"):  # an import, or our own compiling
                return
            frame = frame.f_back
        self._is_tripped = True
        self._line.send(SPENT)
