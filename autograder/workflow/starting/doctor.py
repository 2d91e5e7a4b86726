"""Checks that this machine can grade, by really running a kernel in the sandbox."""

import dataclasses
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat

from autograder import __version__, sandbox
from autograder.course.course import Course
from autograder.course.settings import kernel_name
from autograder.course.takeover import takeover_advice
from autograder.formats.text import count
from autograder.grade.capacity import default_jobs
from autograder.internals.nbgrader_exchange import exchange_root
from autograder.kernel.proof import GUARDS
from autograder.kernel.specification import specification_of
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
        if course and not reason:
            sandbox.require(course.limits, course.secrets())
        limits = dataclasses.replace(course.limits if course else Limits(), sandbox=not reason)
        yield from _try_kernel(limits, course.secrets() if course else ())
        if course:
            yield from _look_at(course)
        else:
            yield True, "This folder is not a course, so the settings and the exchange were not checked."
    except Refusal as refusal:
        yield False, str(refusal)


def _look_at(course: Course) -> Iterator[Finding]:
    yield (
        True,
        f"The course's time zone is {course.zone}, and it grades "
        f"{count(default_jobs(course.limits), 'submission')} at once",
    )
    root = exchange_root(course.config)
    usable = os.access(next(path for path in (root, *root.parents) if path.exists()), os.W_OK | os.X_OK)
    yield (
        usable,
        f"Exchange: {root}"
        + ("" if usable else " is not writable. Set c.Exchange.root to a folder that you can write to."),
    )
    advice = takeover_advice(course.config)
    yield not advice, advice or "Formgrader's buttons and nbgrader's commands for staff go through the toolkit"
    if not course.assignments():
        yield True, "This course has no assignment yet. Start one with `autograder new NAME`."
    for name in course.assignments():
        for path in course.notebooks(name):
            specification_of(
                kernel_name(course.config) or nbformat.read(path, 4).metadata.get("kernelspec", {}).get("name", "")
            )


def _try_kernel(limits: Limits, secrets: tuple[str, ...]) -> Iterator[Finding]:
    """Grade a notebook that draws. As before every run, the worker first tries the guards, and may refuse."""
    code = "import matplotlib.pyplot as plt; plt.plot([1, 2]);"
    cells = [
        {"cell_type": "code", "source": code, "metadata": {"nbgrader": {"grade": True, "points": 1, "grade_id": "p"}}}
    ]
    master = Master("probe", {}, cells, [code], [code])
    assignment = Assignment("probe", [master], {}, frozenset(), {}, secrets, limits)
    with Worker() as worker:
        result = worker.grade(assignment, {"probe.ipynb": notebook_bytes(master, cells)}).result
    if not result.score:
        yield False, f"A kernel does not work. {result.reason or result.questions[0].feedback}"
        return
    yield True, "A kernel runs numpy and matplotlib"
    if limits.sandbox:
        for action in GUARDS:
            yield True, f"A kernel cannot {action}"
