"""Runs one notebook in this process's own engine, for an author who is debugging checks under plain pytest."""

import contextlib
from collections.abc import Generator
from pathlib import Path

from autograder import sandbox as confinement
from autograder.check.student import Student
from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.kernel.launcher import new_launcher
from autograder.kernel.notebook import Run
from autograder.kernel.scratch import Scratch
from autograder.model.cells import grade_id
from autograder.model.errors import Refusal
from autograder.scoring.grader import sample
from autograder.scoring.repair.submission import Repairer


class Rehearsal:
    def __init__(self, reference: Path, notebook: Path | None, sandbox: bool) -> None:
        sandbox = sandbox and (notebook is not None or not confinement.missing())  # the solution is trusted
        with contextlib.chdir(reference.parents[1]):
            course = Course.open()
            self.assignment = load_assignment(course, course.require(reference.name), sandbox)
        if self.assignment.limits.sandbox:
            confinement.require(self.assignment.limits, self.assignment.secrets)
        files = {notebook.name: notebook.read_bytes()} if notebook else sample(self.assignment, solved=True)
        self.repaired = Repairer(self.assignment).repair(files)
        self.launcher = new_launcher()
        self.launcher.preload([])
        self._steps = self._run()
        self._students: dict[str, Student] = {}

    def student_at(self, cell: str) -> Student:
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
        scratch = Scratch(self.launcher.root, self.repaired.files, self.assignment.limits)
        for master in self.assignment.masters:
            if work := self.repaired.notebooks.get(master.name):
                with contextlib.closing(Run(work.cells, master.kernel, self.launcher, scratch)) as run:
                    student = Student(run)
                    for cell in run.steps():
                        yield grade_id(cell), student
                        student.passed_cells.add(grade_id(cell))
                        student.begin({})
