"""Reads the marks, extra credit and comments that people enter in nbgrader's tables, and ties each to its answer."""

import dataclasses
from dataclasses import dataclass, field
from datetime import timedelta

from autograder.internals.nbgrader_tables import NO_GRADE, Grade, Submission
from autograder.model.result import Question
from autograder.record.class_facts import ClassFacts
from autograder.record.facts import Grading, Judged, Kind, Seen
from autograder.record.judgements import dismissals, owners_of_cells, scores_of, seen_in
from autograder.record.marked_answers import AnswerReader, notebooks_fingerprint, notebooks_in

Edit = tuple[Kind, str, float | str | None]  # with the cell's key, and the new value


@dataclass(frozen=True)
class ShownRows:
    """One student's rows as we last left them."""

    graded: Grading | None = None  # the grading that they and autograded/ show; None if it is none of ours
    notebooks: str = ""  # the fingerprint of the notebooks in autograded/
    extension: timedelta | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


def as_shown(rows: Submission, before: ShownRows) -> ShownRows:
    comments = {cell: text for cell, text in rows.comments.items() if text}
    return ShownRows(before.graded, before.notebooks, rows.extension, rows.grades, comments)


class EditReader:
    """Compares nbgrader's rows with what we last wrote there, and records each difference as by `editor`."""

    def __init__(self, facts: ClassFacts, editor: str) -> None:
        self.facts, self.course, self.assignment = facts, facts.course, facts.assignment
        self._editor = editor
        self._answers = AnswerReader(facts.course, facts.assignment)

    def read_in(self, key: str, shown: ShownRows, rows: Submission) -> bool:
        """Record one student's edits. Returns whether the rows still show our grading, and not stock nbgrader's."""
        has_our_scores = all(
            cell in rows.grades and rows.grades[cell].auto_score == grade.auto_score
            for cell, grade in shown.grades.items()
        )
        edits = _edits(shown, rows, has_our_scores and shown.graded is not None)
        if not edits:
            return has_our_scores
        folder = self.course.autograded(self.assignment, self.facts.id_of(key))
        notebooks = notebooks_in(folder)
        if shown.graded and (not notebooks or shown.notebooks == notebooks_fingerprint(notebooks)):
            self._tie_to_our_result(key, shown.graded, edits)
            return has_our_scores
        questions = self._answers.questions_in(folder) if notebooks else self._submitted_questions(key, rows)
        self._tie_to_nbgraders_answers(key, rows, edits, questions)
        return False

    def _tie_to_our_result(self, key: str, graded: Grading, edits: list[Edit]) -> None:
        result = self.facts.results([graded.result])[graded.result]
        owners = owners_of_cells(result.questions)
        for kind, cell, value in edits:
            seen = seen_in(owners[cell], cell, graded.work) if cell in owners else Seen("")
            self.facts.add(key, Judged(kind, cell, seen, value, supersedes=kind is Kind.MARK), by=self._editor)
        marked = {cell for kind, cell, _ in edits if kind is Kind.MARK}
        for scored in scores_of(result, graded.work, self.facts.entries(key), self.facts.rubrics):
            if scored.question.key in marked:
                for dismissal in dismissals(scored, graded.work):
                    self.facts.add(key, dismissal, by=self._editor)

    def _submitted_questions(self, key: str, rows: Submission) -> list[Question]:
        """The answers in submitted/, if those are surely the ones that stock nbgrader graded."""
        attempts = self.facts.attempts(key)
        if attempts.counting is None or attempts.counting.handed_in != rows.timestamp:
            return []
        if rows.timestamp is None and len(attempts.by_work) > 1:
            return []
        return self._answers.questions_in(self.course.submitted(self.assignment, self.facts.id_of(key)))

    def _tie_to_nbgraders_answers(
        self, key: str, rows: Submission, edits: list[Edit], questions: list[Question]
    ) -> None:
        """Record edits to work that stock nbgrader graded.

        It flags a mark when it grades again. Nobody can then tell which answer the mark was for.
        """
        owners = owners_of_cells(questions)
        flagged = {
            cell for cell, grade in rows.grades.items() if grade.manual_score is not None and grade.needs_manual_grade
        }
        for kind, cell, value in edits:
            is_doubted = cell in flagged if kind is Kind.MARK else bool(flagged)
            seen = Seen("")
            if cell in owners and not is_doubted:
                seen = dataclasses.replace(seen_in(owners[cell], cell, ""), output=None)
                if cell in rows.grades and not owners[cell].by_hand:
                    seen = dataclasses.replace(seen, automatic=rows.grades[cell].auto_score)
            self.facts.add(key, Judged(kind, cell, seen, value), by=self._editor)


def _edits(shown: ShownRows, rows: Submission, is_ours: bool) -> list[Edit]:
    edits: list[Edit] = []
    for cell, grade in rows.grades.items():
        was = shown.grades.get(cell, NO_GRADE)
        if grade == was:
            continue
        is_resolved = is_ours and was.needs_manual_grade and not grade.needs_manual_grade  # Formgrader's button
        if grade.manual_score != was.manual_score or (is_resolved and grade.manual_score is None):
            edits.append((Kind.MARK, cell, grade.manual_score))
        if grade.extra_credit != was.extra_credit:
            edits.append((Kind.EXTRA_CREDIT, cell, grade.extra_credit))
    edits += [(Kind.COMMENT, cell, text) for cell, text in rows.comments.items() if text != shown.comments.get(cell)]
    return edits
