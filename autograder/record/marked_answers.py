"""Finds the answers that a person saw in Formgrader, also where stock nbgrader graded them."""

import functools
from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.formats.folder import digest
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.model.result import Question
from autograder.record.work import Work
from autograder.scoring.repair.submission import Repairer
from autograder.scoring.scoring import questions_of


def notebooks_in(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb") if path.is_file()}


def notebooks_fingerprint(files: Files) -> str:
    """A digest of the notebooks in an autograded folder, by which we know whether they are still ours."""
    return digest({name: content for name, content in files.items() if name.endswith(".ipynb") and "/" not in name})


class AnswerReader:
    """Reads the answers in a folder of notebooks, without running them."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment

    def questions_in(self, folder: Path) -> list[Question]:
        """The questions with their answers, but no outputs or scores of tests. An unreadable folder has none."""
        try:
            repaired = self._repairer.repair(Work.read(folder, self.course).files)
        except Unreadable:
            return []
        masters = self._repairer.assignment.masters
        return [question for master in masters for question in questions_of(master, repaired, {}, lambda _: {})]

    @functools.cached_property
    def _repairer(self) -> Repairer:
        return Repairer(load_assignment(self.course, self.assignment))
