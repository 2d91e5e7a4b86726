"""nbgrader's tables as a view of the record, so that Formgrader shows it and a person may mark there."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.internals.nbgrader_tables import NO_GRADE, Grade, Submission
from autograder.model.result import Question, Result, Status
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Deadline, Graded, Judged, Kind, Seen
from autograder.record.judgements import Scored, number, scores_of, seen_in
from autograder.record.marked_answers import AnswerReader, notebooks_fingerprint, notebooks_in
from autograder.record.roster import NBGRADER
from autograder.record.standing import Standing

Edit = tuple[Kind, str, float | str | None]  # with the cell's key, and the new value


@dataclass(frozen=True)
class ShownRows:
    """One student's rows as we last left them."""

    graded: Graded | None = None  # the grading that they and autograded/ show; None if it is none of ours
    notebooks: str = ""  # the fingerprint of the notebooks in autograded/
    extension: timedelta | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


class GradebookView:
    """Reads a person's changes in when it is made, and writes ours out in `write`, within one transaction."""

    def __init__(self, facts: ClassFacts) -> None:
        self.facts, self.gradebook, self.assignment = facts, facts.gradebook, facts.assignment
        self.shown = facts.ledger.shown(ShownRows, self.assignment, "rows", facts.only)
        self._saved = dict(self.shown)
        ids = None if facts.only is None else [facts.id_of(key) for key in facts.only]
        self.rows = self.gradebook.submissions(self.assignment, ids)
        self._answers = AnswerReader(facts.course, self.assignment)
        deadlines = self.gradebook.deadlines()
        self._due = deadlines.get(self.assignment)
        self._saved_due = facts.ledger.shown(datetime, self.assignment, "deadline").get(CLASS)
        if self.assignment in deadlines and self._due != self._saved_due:
            facts.add(CLASS, Deadline(self._due), by=NBGRADER)
        for key in facts.keys:
            if rows := self.rows.get(facts.id_of(key)):
                self._read_in(key, rows)
            else:
                self.shown.pop(key, None)

    def shown_grading(self, key: str) -> Graded | None:
        return self.shown[key].graded if key in self.shown else None

    def show(self, gradings: dict[str, tuple[Graded, str]]) -> None:
        """Have these students' rows show these gradings, each with the fingerprint of its notebooks."""
        self._complete(list(gradings))
        for key, (graded, notebooks) in gradings.items():
            self.shown[key] = dataclasses.replace(self.shown[key], graded=graded, notebooks=notebooks)

    def write(self, standings: list[Standing]) -> None:
        due = self.facts.deadline.due if self.facts.deadline else None
        if due != self._due:
            self.gradebook.set_deadline(self.assignment, due)
        if due != self._saved_due:
            self.facts.ledger.note_shown(self.assignment, "deadline", {CLASS: due})
        extensions = {each.key: each.due - due for each in standings if due and each.due and each.due > due}
        self._complete([key for key in extensions if key not in self.shown])
        results = self.facts.results([shown.graded.result for shown in self.shown.values() if shown.graded])
        changes = []
        for standing in standings:
            if rows := self.rows.get(standing.person.id):
                wanted = dataclasses.replace(rows, extension=extensions.get(standing.key))
                if graded := self.shown_grading(standing.key):
                    wanted = self._with_scores(wanted, standing, results[graded.result], graded.work)
                changes.append((rows, wanted))
                self.shown[standing.key] = as_shown(wanted, self.shown[standing.key])
        self.gradebook.write(changes)
        changed = [key for key in {*self.shown, *self._saved} if self.shown.get(key) != self._saved.get(key)]
        self.facts.ledger.note_shown(self.assignment, "rows", {key: self.shown.get(key) for key in changed})

    def _complete(self, keys: list[str]) -> None:
        if not keys:
            return
        roster = self.facts.roster
        for key in roster.removed.intersection(keys):  # nbgrader's rows need their student
            roster.enrol(roster.people[key], key, "has work to grade")
        roster.write_view()
        self.rows |= self.gradebook.complete(self.assignment, [self.facts.id_of(key) for key in keys])
        for key in keys:
            self.shown.setdefault(key, ShownRows())

    def _with_scores(self, rows: Submission, standing: Standing, result: Result, work: str) -> Submission:
        is_current = standing.result is result and standing.attempt and standing.attempt.work == work
        scores = standing.scores if is_current else scores_of(result, work, self.facts.entries(standing.key))
        grades = dict.fromkeys(rows.grades, NO_GRADE)
        # A notebook with no scored cell has no question that could own its comments, so they are left alone.
        comments = dict(rows.comments) if result.status is Status.GRADED else dict.fromkeys(rows.comments)
        for scored in scores:
            question = scored.question
            if question.key in grades:
                grades[question.key] = Grade(
                    question.score, number(scored.mark), scored.extra_credit, scored.is_waiting
                )
            for cell in comments.keys() & {question.key, *question.cells}:
                comments[cell] = str(scored.comments[cell].value) if cell in scored.comments else None
        automatic = {cell: "No response." if cell in result.unanswered else None for cell in comments}
        rows = dataclasses.replace(rows, grades=grades, comments=comments, auto_comments=automatic)
        if is_current:
            penalties = {notebook: standing.penalties.get(notebook) or None for notebook in rows.penalties}
            return dataclasses.replace(rows, timestamp=standing.handed_in, penalties=penalties)
        return rows

    def _read_in(self, key: str, rows: Submission) -> None:
        shown = self.shown.get(key, ShownRows())
        if rows.extension != shown.extension and self._due:
            self.facts.add(key, Deadline(self._due + rows.extension if rows.extension else None), by=NBGRADER)
        graded = shown.graded
        if any(
            cell not in rows.grades or rows.grades[cell].auto_score != was.auto_score
            for cell, was in shown.grades.items()
        ):
            graded = None  # stock nbgrader has graded since
        if edits := list(_edits(shown, rows, is_ours=graded is not None)):
            folder = self.facts.course.autograded(self.assignment, self.facts.id_of(key))
            if shown.graded and (not folder.is_dir() or shown.notebooks == notebooks_fingerprint(notebooks_in(folder))):
                self._judge_ours(key, shown.graded, edits)
            else:
                graded = None
                self._judge_stock(key, rows, edits, self._answers.questions_in(folder) if folder.is_dir() else None)
        self.shown[key] = as_shown(rows, dataclasses.replace(shown, graded=graded))

    def _judge_ours(self, key: str, graded: Graded, edits: list[Edit]) -> None:
        result = self.facts.results([graded.result])[graded.result]
        owners = {cell: each for each in result.questions for cell in (each.key, *each.cells)}
        for kind, cell, value in edits:
            seen = seen_in(owners[cell], cell, graded.work) if cell in owners else Seen("")
            self.facts.add(key, Judged(kind, cell, seen, value), by=NBGRADER)
        marked = {cell for kind, cell, _ in edits if kind is Kind.MARK}
        for scored in scores_of(result, graded.work, self.facts.entries(key)):
            if scored.question.key in marked:
                dismiss_outdated(self.facts, key, scored, graded.work, NBGRADER)

    def _judge_stock(self, key: str, rows: Submission, edits: list[Edit], questions: list[Question] | None) -> None:
        """Tie each edit to the answer in stock's notebook. Without one, it is the submitted answer or unknown."""
        is_from_notebook = questions is not None
        if questions is None:
            attempts, student = self.facts.attempts(key), self.facts.id_of(key)
            attempt = attempts.counting
            is_same = attempt and attempt.handed_in == rows.timestamp and (rows.timestamp or len(attempts.by_work) == 1)
            questions = (
                self._answers.questions_in(self.facts.course.submitted(self.assignment, student)) if is_same else []
            )
        owners = {cell: each for each in questions for cell in (each.key, *each.cells)}
        for kind, cell, value in edits:
            grade, seen = rows.grades.get(cell, NO_GRADE), Seen("")
            is_doubted = not is_from_notebook and grade.manual_score is not None and grade.needs_manual_grade
            if cell in owners and not is_doubted:
                seen = dataclasses.replace(seen_in(owners[cell], cell, ""), output=None)
                if cell in rows.grades and not owners[cell].by_hand:
                    seen = dataclasses.replace(seen, automatic=grade.auto_score)
            self.facts.add(key, Judged(kind, cell, seen, value), by=NBGRADER)


def dismiss_outdated(facts: ClassFacts, key: str, scored: Scored, work: str, by: str = "") -> list[int]:
    """Record that a person has looked at the new answer, and carried nothing over. Returns the entries' numbers."""
    dismissals = [Judged(old.kind, old.cell, seen_in(scored.question, old.cell, work), None) for old in scored.outdated]
    return [facts.add(key, dismissal, "it was for another answer", by).number for dismissal in dismissals]


def _edits(shown: ShownRows, rows: Submission, is_ours: bool) -> Iterator[Edit]:
    for cell, grade in rows.grades.items():
        was = shown.grades.get(cell, NO_GRADE)
        if grade == was:
            continue
        is_resolved = is_ours and was.needs_manual_grade and not grade.needs_manual_grade  # Formgrader's button
        if grade.manual_score != was.manual_score or (is_resolved and grade.manual_score is None):
            yield Kind.MARK, cell, grade.manual_score
        if grade.extra_credit != was.extra_credit:
            yield Kind.EXTRA_CREDIT, cell, grade.extra_credit
    for cell, comment in rows.comments.items():
        if comment != shown.comments.get(cell):
            yield Kind.COMMENT, cell, comment


def as_shown(rows: Submission, before: ShownRows) -> ShownRows:
    comments = {cell: text for cell, text in rows.comments.items() if text}
    return ShownRows(before.graded, before.notebooks, rows.extension, rows.grades, comments)
