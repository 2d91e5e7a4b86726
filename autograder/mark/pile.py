"""The answers that wait for a person, and the marks given to them. Each mark is in the gradebook at once."""

import contextlib
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.course.course import Course
from autograder.model.result import Question
from autograder.record.gradebook import COMMENT, GRADE, Gradebook, Mark, Remark
from autograder.record.receipt import basis, read_receipt
from autograder.record.standing import Scored, Standing


@dataclass(frozen=True)
class Row:
    student: str
    basis: str
    mark: Mark
    remark: Remark | None


@dataclass(frozen=True)
class Answer:
    """One text, and the rows of all the students who wrote it."""

    question: Question
    rows: list[Row]
    outdated_mark: float | None


class Pile:
    def __init__(self, course: Course, gradebook: Gradebook, assignment: str, on_wait: Callable[[], None]) -> None:
        self.course, self.gradebook, self.assignment, self.on_wait = course, gradebook, assignment, on_wait
        self.answers: list[Answer] = []
        self.comments: dict[str, list[str]] = {}  # by question, for using again
        self.inherited = 0  # how many answers got the mark of an identical one

    def fill(self, found: list[Standing], only: str | None, again: bool) -> None:
        questions: dict[str, list[tuple[Scored, Row]]] = defaultdict(list)
        for standing in found:
            for scored in standing.scores:
                key, entry = scored.question.key, standing.entry
                if (
                    entry
                    and only in (None, key, scored.question.id)
                    and (scored.question.by_hand or entry.marks[key].manual is not None)
                ):
                    row = Row(standing.person.id, basis(scored.question), entry.marks[key], entry.remarks.get(key))
                    questions[key].append((scored, row))
        for key, column in questions.items():
            used = Counter(line for _, row in column if row.remark for line in (row.remark.text or "").splitlines())
            self.comments[key] = [line for line, _ in used.most_common() if line]
            self._add_question(column, again)

    def _add_question(self, column: list[tuple[Scored, Row]], again: bool) -> None:
        waiting: dict[bytes, Answer] = {}
        marked: dict[bytes, set[tuple[float | None, str | None]]] = defaultdict(set)
        for scored, row in column:
            same = hashlib.sha256((row.basis + scored.question.output).encode()).digest()
            if scored.score is None or scored.outdated_mark is not None or (again and scored.by_person):
                waiting.setdefault(same, Answer(scored.question, [], scored.outdated_mark)).rows.append(row)
            elif scored.by_person and scored.question.by_hand:
                marked[same].add((row.mark.manual, row.remark.text if row.remark else None))
        for same in sorted(waiting):  # an order that says nothing of who wrote them
            if len(marked[same]) == 1:
                self.give(waiting[same], *marked[same].pop())
                self.inherited += len(waiting[same].rows)
            else:
                self.answers.append(waiting[same])

    def give(self, answer: Answer, score: float | None, comment: str | None) -> None:
        """With `comment` None, what each student already has stays."""
        with self._current(answer) as rows:
            marks = [(row.mark.id, score, False) for row in rows]
            self._write(marks, [(row.remark.id, comment or None) for row in rows if row.remark and comment is not None])

    def undo(self, answer: Answer) -> None:
        with self._current(answer) as rows:
            marks = [(row.mark.id, row.mark.manual, row.mark.flagged) for row in rows]
            self._write(marks, [(row.remark.id, row.remark.text) for row in rows if row.remark])

    @contextlib.contextmanager
    def _current(self, answer: Answer) -> Iterator[list[Row]]:
        """The rows of those who still have this answer: a resubmission may be graded while it is on the screen."""
        with self.course.lock(self.on_wait):
            receipts = {row: read_receipt(self.course, self.assignment, row.student) for row in answer.rows}
            yield [row for row, now in receipts.items() if now and now.bases.get(answer.question.key) == row.basis]

    def _write(self, marks: list[tuple[str, float | None, bool]], remarks: list[tuple[str, str | None]]) -> None:
        self.gradebook.update(GRADE, [{"id": i, "manual_score": s, "needs_manual_grade": f} for i, s, f in marks])
        self.gradebook.update(COMMENT, [{"id": row, "manual_comment": text} for row, text in remarks])
        self.gradebook.commit()
