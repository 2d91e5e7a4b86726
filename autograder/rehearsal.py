"""The `student` fixture under plain pytest, for an author who is debugging checks. It runs one real kernel."""

import contextlib
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from autograder import sandbox as confinement
from autograder.check.student import Student
from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import write_files
from autograder.kernel.launcher import new_launcher
from autograder.kernel.notebook import Run
from autograder.kernel.proof import prove
from autograder.kernel.scratch import Scratch
from autograder.model.assignment import Assignment
from autograder.model.cells import grade_id, has_hidden_checks
from autograder.model.errors import Refusal, Unreadable
from autograder.scoring.asserts.placement import Placement
from autograder.scoring.checks.background import background_of
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.notebook_solution import NotebookSolution
from autograder.scoring.checks.session import terms_of
from autograder.scoring.checks.substitutes import Substitutes
from autograder.scoring.checks.trace import Trace
from autograder.scoring.grader import sample
from autograder.scoring.repair.submission import Repairer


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


@pytest.fixture
def autograder_calls(request: pytest.FixtureRequest, autograder_rehearsal: "Rehearsal") -> Iterator[Calls]:
    """The notebook, run as far as this check's cell."""
    try:
        terms = terms_of(request.node, list(map(grade_id, autograder_rehearsal.assignment.checked_cells)))
        calls = autograder_rehearsal.calls_at(terms.cell)
    except Refusal as refusal:
        pytest.fail(str(refusal), pytrace=False)
    with calls.checking(Trace(), terms.seconds):
        yield calls


@pytest.fixture(name="student")
def autograder_student(autograder_calls: Calls) -> Student:
    return Student(autograder_calls)


@pytest.fixture(name="tmp_path")
def autograder_tmp_path(autograder_calls: Calls) -> Iterator[Path]:
    with autograder_calls.shared_folder() as folder:
        yield folder


def offer_solution(root: Path, name: str, folder: Path) -> None:
    """Let `import solution` fall back on the source notebook, which then runs in a copy of its files in `folder`."""

    def load() -> tuple[Assignment, Path]:
        assignment = load_assignment(Course.open(root), name, sandbox=False)
        write_files(folder, assignment.files)
        return assignment, folder

    NotebookSolution(load, root / "reference" / name / "solution.py").install()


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
        self._calls: dict[str, Calls] = {}

    def calls_at(self, cell: str) -> Calls:
        """Run the notebook up to this cell, unless it has got there already. Raises Refusal."""
        if cell not in map(grade_id, self.assignment.checked_cells):
            raise Refusal(f"No cell {cell!r} of source/{self.assignment.name} is marked by hidden checks.")
        if cell not in self._calls:
            for name, calls in self._steps:
                self._calls[name] = calls
                if name == cell:
                    break
            else:
                raise Refusal(f"The notebook that holds {cell!r} was not given.")
        return self._calls[cell]

    def close(self) -> None:
        self._steps.close()
        self.launcher.close()

    def _run(self) -> Generator[tuple[str, Calls], None, None]:
        scratch = Scratch(self.launcher.root, self.repaired.files, self.assignment.limits, self.assignment.surroundings)
        for master in self.assignment.masters:
            if master.name in self.repaired.notebooks:
                cells = self.repaired.notebooks[master.name].cells
                visible = Placement(self.assignment).for_the_kernel(master)
                with contextlib.closing(Run(cells, master.kernel, self.launcher, scratch, visible)) as run:
                    calls = Calls(run, background_of(self.assignment), is_solution=True)
                    for cell in filter(has_hidden_checks, run.steps()):
                        yield grade_id(cell), calls
                        calls.passed_cells.add(grade_id(cell))
                        calls.begin(Substitutes())
