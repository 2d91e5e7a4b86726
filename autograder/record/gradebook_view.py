"""nbgrader's tables as a view of the record, so that Formgrader shows it and a person may mark there."""

import dataclasses
from datetime import datetime

from autograder.internals.nbgrader_tables import NO_GRADE, Grade, Submission
from autograder.model.result import Result, Status
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.edits import EditReader, ShownRows, as_shown
from autograder.record.facts import Deadline, Extension, Grading
from autograder.record.judgements import number, scores_of
from autograder.record.roster import NBGRADER
from autograder.record.standing import Standing


class GradebookView:
    """Reads a person's changes in when it is made, and writes ours out in `write`, within one transaction."""

    def __init__(self, facts: ClassFacts, editor: str) -> None:
        self.facts, self.gradebook, self.assignment = facts, facts.gradebook, facts.assignment
        self.shown = facts.ledger.shown(ShownRows, self.assignment, "rows", facts.only)
        self._saved = dict(self.shown)
        ids = None if facts.only is None else [facts.id_of(key) for key in facts.only]
        self.rows = self.gradebook.submissions(self.assignment, ids)
        self._edits = EditReader(facts, editor)
        # nbgrader keeps an extension as a length of time, which needs a deadline to count from.
        self._unread_extensions: set[str] = set()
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

    def shown_grading(self, key: str) -> Grading | None:
        return self.shown[key].graded if key in self.shown else None

    def show(self, gradings: dict[str, tuple[Grading, str]]) -> None:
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
                self.shown[standing.key] = as_shown(wanted, self.shown[standing.key])
                if standing.key in self._unread_extensions and not wanted.extension:
                    wanted = dataclasses.replace(wanted, extension=rows.extension)
                changes.append((rows, wanted))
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
        is_current = standing.result is result and standing.attempts.counting_work == work
        facts = self.facts
        scores = standing.scores if is_current else scores_of(result, work, facts.entries(standing.key), facts.rubrics)
        grades = dict.fromkeys(rows.grades, NO_GRADE)
        # A notebook with no scored cell has no question that could own its comments, so they are left alone.
        comments = dict(rows.comments) if result.status is Status.GRADED else dict.fromkeys(rows.comments)
        for scored in scores:
            question = scored.question
            if question.key in grades:
                is_held = is_current and question.key in standing.doubtful and not question.by_hand
                score = None if is_held else question.score
                grades[question.key] = Grade(
                    score, number(scored.mark), scored.extra_credit, scored.is_waiting or is_held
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
        if rows.extension != shown.extension:
            if self._due:
                self.facts.add(key, Extension(self._due + rows.extension if rows.extension else None), by=NBGRADER)
            else:
                self._unread_extensions.add(key)
        is_ours = self._edits.read_in(key, shown, rows)
        self.shown[key] = as_shown(rows, shown if is_ours else ShownRows())
