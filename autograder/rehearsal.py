"""The `student` fixture under plain pytest, for an author who is debugging checks. It runs one real kernel."""

import contextlib
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from autograder import sandbox as confinement
from autograder.check.student import Student
from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.kernel.launcher import new_launcher
from autograder.kernel.notebook import Run
from autograder.kernel.proof import prove
from autograder.kernel.scratch import Scratch
from autograder.model.cells import grade_id
from autograder.model.errors import Refusal, Unreadable
from autograder.scoring.calls import Calls
from autograder.scoring.grader import sample
from autograder.scoring.repair.submission import Repairer
from autograder.scoring.session import points_marker


@pytest.fixture(scope="module")
def autograder_rehearsal(request: pytest.FixtureRequest) -> Iterator["Rehearsal"]:
    """One run of the notebook, which all the checks of a file share."""
    notebook = request.config.getoption("--autograder-notebook")
    sandbox = not request.config.getoption("--autograder-no-sandbox")
    try:
        rehearsal = Rehearsal(request.path.parent, notebook, sandbox)
    except (Refusal, Unreadable, OSError) as error:
        pytest.exit(str(error), returncode=2)
    with contextlib.closing(rehearsal):
        yield rehearsal


@pytest.fixture(name="student")
def autograder_student(request: pytest.FixtureRequest, autograder_rehearsal: "Rehearsal") -> Student:
    """The notebook, run as far as this check's cell."""
    marker = points_marker(request.node)
    if marker is None:
        pytest.fail("A check needs @points(..., cell=...).", pytrace=False)
    try:
        return autograder_rehearsal.student_at(marker.cell)
    except Refusal as refusal:
        pytest.fail(str(refusal), pytrace=False)


class Rehearsal:
    """Runs a notebook, or the solution if there is none, only as far as the checks have asked."""

    def __init__(self, reference: Path, notebook: Path | None, sandbox: bool) -> None:
        if notebook is None and confinement.missing():
            sandbox = False  # the solution is trusted
        course = Course.open(reference.parents[1])
        self.assignment = load_assignment(course, course.require(reference.name), sandbox)
        if self.assignment.limits.sandbox:
            confinement.require(self.assignment.limits, self.assignment.secrets)
        files = {notebook.name: notebook.read_bytes()} if notebook else sample(self.assignment, solved=True)
        self.repaired = Repairer(self.assignment).repair(files)
        self.launcher = new_launcher()
        self.launcher.prepare([], self.assignment.limits)
        if self.assignment.limits.sandbox:
            prove(self.launcher, self.assignment.limits, self.assignment.secrets)
        self._steps = self._run()
        self._students: dict[str, Student] = {}

    def student_at(self, cell: str) -> Student:
        """Run the notebook up to this cell, unless it has got there already. Raises Refusal."""
        if cell not in map(grade_id, self.assignment.checked_cells):
            raise Refusal(f"No cell {cell!r} of source/{self.assignment.name} is marked by hidden checks.")
        if cell not in self._students:
            for name, student in self._steps:
                self._students[name] = student
                if name == cell:
                    break
            else:
                raise Refusal(f"The notebook that holds {cell!r} was not given.")
        return self._students[cell]

    def close(self) -> None:
        self._steps.close()
        self.launcher.close()

    def _run(self) -> Generator[tuple[str, Student], None, None]:
        scratch = Scratch(self.launcher.root, self.repaired.files, self.assignment.limits, self.assignment.surroundings)
        for master in self.assignment.masters:
            if master.name in self.repaired.notebooks:
                cells = self.repaired.notebooks[master.name].cells
                with contextlib.closing(Run(cells, master.kernel, self.launcher, scratch)) as run:
                    calls = Calls(run)
                    for cell in run.steps():
                        yield grade_id(cell), Student(calls)
                        calls.passed_cells.add(grade_id(cell))
                        calls.begin({})
