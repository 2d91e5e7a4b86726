"""Finds the plain `assert` that an answer failed. It may be a hidden one, so only staff may see it."""

import re

from autograder.model.cells import Cell
from autograder.model.result import Question
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.graded_files import GradedFiles
from autograder.record.standing import Standing

COLOUR = re.compile(r"\x1b\[[\d;]*m")
ASSERT = re.compile(r"^(?:Line \d+:|-*> *\d+)? *(assert\b.*)", re.MULTILINE)  # in the judge's and IPython's tracebacks
LONGEST = 200  # characters of a statement
MOST_READ = 20_000  # characters of a traceback


class FailedAsserts:
    """Reads each student's graded notebooks at most once, and only when asked. It outlasts its transaction."""

    def __init__(self, opened: AssignmentRecord, standings: list[Standing]) -> None:
        self._files = {standing.key: opened.graded_files(standing.key) for standing in standings}
        self._found: dict[str, dict[str, str]] = {}

    def of(self, standing: Standing, question: Question) -> str:
        if question.verdicts:  # a check says itself what is wrong
            return ""
        if standing.key not in self._found:
            self._found[standing.key] = failed_asserts(self._files[standing.key])
        return self._found[standing.key].get(question.key, "")


def failed_asserts(files: GradedFiles) -> dict[str, str]:
    """The first line of the failed statement, by the key of each test cell that has one."""
    found = {}
    for name, cells in files.notebooks().items():
        for cell in cells:
            marks = cell.get("metadata", {}).get("nbgrader", {})
            if marks.get("grade") and not marks.get("solution") and (statement := _failed_in(cell)):
                found[f"{name}/{marks.get('grade_id')}"] = statement[:LONGEST]
    return found


def _failed_in(cell: Cell) -> str:
    """Only a line of the test cell itself counts, since a student's code can put any text into a traceback."""
    own = {line.strip() for line in "".join(cell["source"]).splitlines()}
    for output in cell.get("outputs", []):
        if output["output_type"] == "error" and output["ename"] == "AssertionError":
            traceback = COLOUR.sub("", "\n".join(output["traceback"])[:MOST_READ])
            return next((line.strip() for line in ASSERT.findall(traceback) if line.strip() in own), "")
    return ""
