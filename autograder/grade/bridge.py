"""Sends `nbgrader autograde`, Formgrader's button and `nbgrader export` our way. nbgrader_config.py names these."""

import weakref
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters.base import NbGraderException
from nbgrader.plugins import CsvExportPlugin

from autograder.course.course import Course
from autograder.grade.batch import Batch, Job
from autograder.grade.pool import LocalPool
from autograder.model.assignment import notebook_bytes
from autograder.model.errors import Refusal
from autograder.record.record import Record
from autograder.record.standing import State


def accept_any_file_name(assignment: str, student: str, notebooks: list[str]) -> None:
    """nbgrader skips a notebook whose name it does not know. The engine finds the work by content."""
    sources = [path for path in Path("source", assignment).glob("*.ipynb") if path.name[0] != "."]
    if sources and notebooks:
        notebooks[:] = [str(Path(notebooks[0]).with_name(path.name)) for path in sorted(sources)]


class Exporter(NotebookExporter):
    """nbgrader asks twice for each notebook. The first request grades and records the whole submission."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._batches: dict[str, Batch] = {}
        self._graded: tuple[str, str] | None = None
        self._folder = Path()  # where that submission's notebooks are

    def from_filename(self, filename: str, resources: Any = None, **kwargs: Any) -> tuple[Any, Any]:
        course = Course(self.config, self.parent.coursedir)  # type: ignore[union-attr]
        assignment, student, notebook = (resources["nbgrader"][key] for key in ("assignment", "student", "notebook"))
        if self._graded != (assignment, student):
            try:
                self._folder = self._grade(course, assignment, student)
            except Refusal as refusal:
                raise NbGraderException(str(refusal)) from None
            self._graded = assignment, student
        path = self._folder / f"{notebook}.ipynb"
        # nbgrader insists on writing a file, even for a notebook that was not handed in.
        [master] = (each for each in self._batches[assignment].assignment.masters if each.name == notebook)
        content = path.read_bytes() if path.exists() else notebook_bytes(master, master.cells)
        return content.decode(), resources | {"output_extension": ".ipynb"}

    def _grade(self, course: Course, assignment: str, student: str) -> Path:
        if assignment not in self._batches:
            pool = LocalPool(jobs=1)
            weakref.finalize(self, pool.close)
            self._batches[assignment] = Batch(Record(course), assignment, pool, tasks=1)
        batch = self._batches[assignment]
        key = batch.record.find(student, assignment)
        with batch.record.assignment(assignment, [key]) as opened:
            standing = opened.standing(key)
        if standing.attempt is None:
            raise NbGraderException(f"{student}: staff have said that none of their attempts counts.")
        batch.run([Job(key, standing.attempt)])
        with batch.record.assignment(assignment, [key]) as opened:
            standing = opened.standing(key)
        if standing.result and not standing.is_graded:
            raise NbGraderException(f"{student}: {standing.result.status}: {standing.result.reason}")
        for obstacle in standing.obstacles:
            self.log.warning("%s: held, since the work needs %r. See `autograder status`.", student, obstacle.need)
        return course.autograded(assignment, standing.person.id)


class Export(CsvExportPlugin):
    """nbgrader's own sheet, with no score for work that has none, and with the final scores that staff have set."""

    def export(self, gradebook: Gradebook) -> None:
        super().export(gradebook)
        gradebook.db.rollback()  # or its reading would block the record's transaction
        record, scores = Record(Course(self.config, self.parent.coursedir)), {}
        for assignment in record.assignments():
            with record.assignment(assignment) as opened:
                for each in opened.standings():
                    if each.state in (State.HELD, State.NO_SCORE):
                        scores[assignment, each.person.id] = ["", "", ""]
                    elif each.override is not None:
                        scores[assignment, each.person.id] = [str(each.override), "0.0", str(each.override)]
        sheet = Path(self.to or "grades.csv")
        rows = [line.split(",") for line in sheet.read_text().splitlines()]  # nbgrader does not quote
        for row in rows:
            row[-4:-1] = scores.get((row[0], row[3]), row[-4:-1])
        sheet.write_text("".join(",".join(row) + "\n" for row in rows))
