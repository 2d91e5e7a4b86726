"""Tries, and does not merely look up, what this machine can do."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat

from autograder import __version__, sandbox
from autograder.course.course import Course
from autograder.grade.capacity import default_jobs
from autograder.internals.nbgrader_exchange import exchange_root
from autograder.kernel.client import kernel_command
from autograder.model.assignment import Assignment, Master, notebook_bytes
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.scoring.worker import Worker

Finding = tuple[bool, str]


def examine(folder: Path) -> Iterator[Finding]:
    """Try the machine, and the course in the folder if there is one. Each finding says whether it is fine."""
    yield True, f"autograder {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
    reason = sandbox.missing()
    yield not reason, sandbox.describe()
    is_course = (folder / "nbgrader_config.py").exists() or (folder / "source").is_dir()
    try:
        course = Course.open(folder) if is_course else None
        yield from _try_kernel(Limits(sandbox=not reason, read_paths=course.limits.read_paths if course else ()))
        if course:
            yield from _look_at(course, confined=not reason)
        else:
            yield True, "This folder is no course, so settings and the exchange were not looked at."
    except Refusal as refusal:
        yield False, str(refusal)


def _look_at(course: Course, confined: bool) -> Iterator[Finding]:
    yield True, f"Course: time zone {course.zone}; {default_jobs(course.limits)} submissions at once"
    root = exchange_root(course.config)
    usable = os.access(next(path for path in (root, *root.parents) if path.exists()), os.W_OK | os.X_OK)
    yield usable, f"Exchange: {root}" + ("" if usable else " cannot be written. Set c.Exchange.root.")
    if "autograder" not in str(course.config.Autograde.get("exporter_class")):
        yield True, "`nbgrader autograde` and Formgrader's button use stock nbgrader here, unconfined."
    for name in course.assignments():
        for path in course.notebooks(name):
            kernel_command(nbformat.read(path, 4).metadata.get("kernelspec", {}).get("name", ""))
    if confined:
        sandbox.require(course.limits, course.secrets())


def _try_kernel(limits: Limits) -> Iterator[Finding]:
    """Each probe is an assert cell, aimed at a file and a socket of our own."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        Path(folder, "secret").write_text("secret")
        probes = {"runs numpy and matplotlib": (True, "import matplotlib.pyplot as plt; plt.plot([1, 2]);")}
        if limits.sandbox:
            probes |= {
                "cannot read other files": (False, f"open({folder + '/secret'!r}).close()"),
                "cannot write outside its folder": (False, f"open({folder + '/new'!r}, 'w').close()"),
                "cannot use the network": (False, f"import socket; socket.create_connection({server.getsockname()});"),
                "cannot signal other processes": (False, f"import os; os.kill({os.getpid()}, 0)"),
            }
        sources = [code for _, code in probes.values()]
        cells = [
            {
                "cell_type": "code",
                "source": code,
                "metadata": {"nbgrader": {"grade": True, "points": 1, "grade_id": f"p{i}"}},
            }
            for i, code in enumerate(sources)
        ]
        master = Master("probe", {}, cells, sources, sources)
        assignment = Assignment("probe", [master], {}, frozenset(), {}, (), limits)
        with Worker() as worker:
            result = worker.grade(assignment, {"probe.ipynb": notebook_bytes(master, cells)}).result
    if result.reason:
        yield False, f"Kernel: {result.reason}"
    for (claim, (works, _)), question in zip(probes.items(), result.questions, strict=False):
        fine = bool(question.score) == works
        yield fine, f"A kernel {claim}" if fine else f"Not true: a kernel {claim}. {question.feedback}"
