"""Records graded submissions. After a crash between any two steps, grading again ends in the same state."""

import contextlib
import dataclasses
import json
from dataclasses import dataclass

from autograder.course.course import Course
from autograder.formats.folder import remove, replace_folder
from autograder.model.result import Graded, Question, Status
from autograder.record.gradebook import COMMENT, GRADE, Entry, Gradebook, Row
from autograder.record.origin import handed_in
from autograder.record.receipt import Receipt, basis, read_receipt, write_receipt
from autograder.scoring.answers import as_shown


@dataclass(frozen=True)
class Finished:
    student: str
    fingerprint: str  # of the submission
    graded: Graded


class Writer:
    def __init__(self, course: Course, gradebook: Gradebook, assignment: str, fingerprint: str) -> None:
        self.course, self.gradebook, self.assignment, self.fingerprint = (course, gradebook, assignment, fingerprint)

    def record(self, batch: list[Finished]) -> None:
        """Every grade of each submission is written, so that none is left over from older work."""
        entries = self.gradebook.complete(self.assignment, [finished.student for finished in batch])
        grades: list[Row] = []
        comments: list[Row] = []
        receipts = []
        for finished in batch:
            entry, result = entries[finished.student], finished.graded.result
            receipts.append(receipt := self._receipt(finished, entry))
            scores = {question.key: question.score for question in result.questions}
            for key, mark in entry.marks.items():
                flagged = scores.get(key) is None if mark.manual is None else key in receipt.outdated
                grades.append({"id": mark.id, "auto_score": scores.get(key), "needs_manual_grade": flagged})
            for key, remark in entry.remarks.items():
                comments.append({"id": remark.id, "auto_comment": "No response." if key in result.unanswered else None})
        self.gradebook.update(GRADE, grades)
        self.gradebook.update(COMMENT, comments)
        self.gradebook.commit()
        for finished, receipt in zip(batch, receipts, strict=True):
            folder = self.course.autograded(self.assignment, finished.student)
            if receipt.result.status is Status.GRADED:
                replace_folder(folder, finished.graded.files)
            else:
                remove(folder)
            write_receipt(self.course, self.assignment, finished.student, receipt)

    def _receipt(self, finished: Finished, entry: Entry) -> Receipt:
        result = finished.graded.result
        before = read_receipt(self.course, self.assignment, finished.student)
        bases = (before.bases if before else {}) | {question.key: basis(question) for question in result.questions}
        by_hand = {key: mark for key, mark in entry.marks.items() if mark.manual is not None}
        given_for = before.bases.copy() if before else {}
        if before:
            given_for |= {key: old for key, old in before.outdated.items() if key in by_hand and by_hand[key].flagged}
        outdated = {key: old for key, old in given_for.items() if key in by_hand and old != bases[key]}
        for question in result.questions:
            is_unknown = question.key in by_hand and question.key not in given_for
            if is_unknown and self._changed_since_nbgrader(finished.student, entry, question):
                outdated[question.key] = ""
        return Receipt(self.fingerprint, finished.fingerprint, result, bases, outdated)

    def _changed_since_nbgrader(self, student: str, entry: Entry, question: Question) -> bool:
        """For a mark given after stock `nbgrader autograde`, which leaves no receipt."""
        if not question.by_hand and entry.marks[question.key].auto != question.score:
            return True
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            path = self.course.autograded(self.assignment, student) / f"{question.notebook}.ipynb"
            for cell in json.loads(path.read_bytes())["cells"]:
                facts = cell["metadata"].get("nbgrader", {})
                if facts.get("grade_id") == question.id and facts.get("solution") and question.answer:
                    old = dataclasses.replace(question, answer=as_shown("".join(cell["source"]), [cell], {}))
                    return old.essence != question.essence
        with contextlib.suppress(ValueError):
            return entry.timestamp != handed_in(self.course, self.assignment, student)
        return True
