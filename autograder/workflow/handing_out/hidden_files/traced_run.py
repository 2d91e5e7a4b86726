"""Runs the instructor's solution, and tells which of the assignment's files it read."""

import dataclasses
import fnmatch
import json
import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.grade.pool import Pool
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import Cell
from autograder.model.result import Status
from autograder.scoring.grader import sample
from autograder.scoring.worker import Worker

TRACER = f"exec({Path(__file__).with_name('file_trace.py').read_text()!r}, _tracer := {{}})"
# The lines are kept outside the notebook's variables, which it may clear.
FIRST_CELL = f"""{TRACER}
__import__("sys").files_read = set()
_tracer["trace"](".", globals(), __import__("sys").files_read.add)"""
LAST_CELL = 'display({"application/json": {"files_read": sorted(__import__("sys").files_read)}}, raw=True)'
BESIDE_CHECKS = """
{tracer}
_log = open({log!r}, "a", buffering=1)
_folder = __import__("pathlib").Path(__file__).parent.parent / "source" / {assignment!r}
_tracer["trace"](str(_folder), None, lambda line: _log.write(line + "\\n"))
"""


@dataclass(frozen=True)
class Call:
    """A running function of the course's own."""

    file: str  # "" for a notebook
    name: str  # for a method, that of its class
    arguments: list[str]


@dataclass(frozen=True)
class Read:
    """A use of one of the assignment's files."""

    file: str
    is_opened: bool  # and not only found by a pattern or in a listing
    calls: list[Call]  # the outermost first


@dataclass(frozen=True)
class TracedRun:
    """What a run of the solution read, and how it ended."""

    reads: list[Read]
    errors: list[tuple[str, int, str]]  # the notebook, the cell's position and the exception's name
    is_whole: bool  # every notebook ran to its end, so nothing is missing from the reads
    score: float | None = None

    @cached_property
    def files(self) -> set[str]:
        return {read.file for read in self.reads}

    @cached_property
    def opened(self) -> set[str]:
        return {read.file for read in self.reads if read.is_opened}

    def ends_like(self, other: "TracedRun") -> bool:
        return self.is_whole and (self.errors, self.score) == (other.errors, other.score)


def run_traced(assignment: Assignment, pool: Pool) -> TracedRun:
    """Grade the solution with a first cell that starts the trace, and a last one that shows it."""
    surroundings = dataclasses.replace(assignment.surroundings, has_judge=False)  # the trace is in the kernel
    assignment = dataclasses.replace(assignment, surroundings=surroundings)
    submission = sample(assignment, solved=True)
    notebooks = [f"{master.name}.ipynb" for master in assignment.masters]
    for name in notebooks:
        book = json.loads(submission[name])
        book["cells"] = [_code_cell(FIRST_CELL), *book["cells"], _code_cell(LAST_CELL)]
        submission[name] = json.dumps(book).encode()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "read-by-checks")
        log.touch()
        graded = pool.submit(Worker.grade, _with_traced_checks(assignment, log), submission).result()
        lines = log.read_text().splitlines()
    if graded.result.status is not Status.GRADED:
        return TracedRun([], [], is_whole=False)
    errors, traces = [], 0
    for name in notebooks:
        for position, cell in enumerate(json.loads(graded.files[name])["cells"]):
            for output in cell.get("outputs", ()):
                if output["output_type"] == "error":
                    errors.append((name, position, output["ename"]))
                elif cell["source"] == LAST_CELL and "application/json" in output.get("data", {}):
                    lines += output["data"]["application/json"]["files_read"]
                    traces += 1
    return TracedRun(_reads(set(lines), assignment.files), errors, traces == len(notebooks), graded.result.score)


def as_students_have_it(assignment: Assignment) -> Assignment:
    """Return the assignment less all that is hidden. Its self-checks run, as they do for students."""
    masters = []
    for master in assignment.masters:
        cells = [cell | {"source": text} for cell, text in zip(master.cells, master.released, strict=True)]
        masters.append(dataclasses.replace(master, cells=cells))
    return dataclasses.replace(assignment, masters=masters, reference={})


def without(assignment: Assignment, names: set[str]) -> Assignment:
    """Return the assignment less some of its files."""
    files = {name: content for name, content in assignment.files.items() if name not in names}
    return dataclasses.replace(assignment, files=files)


def _with_traced_checks(assignment: Assignment, log: Path) -> Assignment:
    """Return the assignment with hidden checks that write to `log` which files they read."""
    if not assignment.reference:
        return assignment
    # pytest loads a conftest.py before the checks, which may read a file as they are imported.
    start = BESIDE_CHECKS.format(tracer=TRACER, log=str(log), assignment=assignment.name).encode()
    conftest = assignment.reference.get("conftest.py", b"") + start
    return dataclasses.replace(assignment, reference=assignment.reference | {"conftest.py": conftest})


def _code_cell(source: str) -> Cell:
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def _reads(lines: set[str], files: Files) -> list[Read]:
    """Turn the lines that `file_trace.trace` reported into reads of these files."""
    reads = []
    for kind, path, calls in map(json.loads, lines):
        found = [name for name in files if matches(name, path)] if kind == "pattern" else files.keys() & {path}
        reads += [Read(name, kind == "file", [Call(*call) for call in calls]) for name in found]
    return reads


def matches(name: str, pattern: str) -> bool:
    """Tell whether a glob pattern finds a file."""
    if "**" in pattern:
        return fnmatch.fnmatchcase(name, re.sub(r"\*\*/?", "*", pattern))
    return name.count("/") == pattern.count("/") and fnmatch.fnmatchcase(name, pattern)
