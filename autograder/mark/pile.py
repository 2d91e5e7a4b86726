"""The answers that wait for a person, and the marks given to them. Each mark is in the gradebook at once."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.model.result import Question
from autograder.record.gradebook import COMMENT, GRADE, Gradebook, Mark, Remark
from autograder.record.standing import Standing


@dataclass(frozen=True)
class Answer:
    """One text, and the rows of all the students who wrote it. No name is kept."""

    question: Question
    rows: list[tuple[Mark, Remark | None]]
    outdated_mark: float | None


class Pile:
    def __init__(self, gradebook: Gradebook, found: list[Standing], only: str | None, again: bool) -> None:
        self.gradebook = gradebook
        self.answers: list[Answer] = []
        self.comments: dict[str, list[str]] = defaultdict(list)  # by question, for using again
        self.inherited = 0
        graded = [standing for standing in found if standing.is_graded]
        for column in zip(*(standing.scores for standing in graded), strict=True):
            key = column[0].question.key
            if only not in (None, key, column[0].question.id):
                continue
            waiting: dict[str, list[int]] = defaultdict(list)
            marked: dict[str, set[tuple[float | None, str | None]]] = defaultdict(set)
            rows = [(s.entry.marks[key], s.entry.remarks.get(key)) for s in graded if s.entry]
            for i, (scored, (mark, remark)) in enumerate(zip(column, rows, strict=True)):
                text = _identity(scored.question)
                if scored.score is None or scored.outdated_mark is not None or (again and scored.by_person):
                    waiting[text].append(i)
                elif scored.by_person and scored.question.by_hand:
                    marked[text].add((mark.manual, remark.text if remark else None))
            used = Counter(line for _, remark in rows if remark and remark.text for line in remark.text.splitlines())
            self.comments[key] = [line for line, _ in used.most_common() if line]
            # In an order that says nothing of who wrote them.
            for text in sorted(waiting, key=lambda text: hashlib.sha256(text.encode()).digest()):
                first = column[waiting[text][0]]
                answer = Answer(first.question, [rows[i] for i in waiting[text]], first.outdated_mark)
                if len(marked[text]) == 1:
                    self.give(answer, *marked[text].pop())
                    self.inherited += len(answer.rows)
                else:
                    self.answers.append(answer)

    def give(self, answer: Answer, score: float | None, comment: str | None) -> None:
        """With `comment` None, what each student already has stays."""
        self._write(
            [(mark.id, score, False) for mark, _ in answer.rows],
            [(remark.id, comment or None) for _, remark in answer.rows if remark and comment is not None],
        )

    def undo(self, answer: Answer) -> None:
        self._write(
            [(mark.id, mark.manual, mark.flagged) for mark, _ in answer.rows],
            [(remark.id, remark.text) for _, remark in answer.rows if remark],
        )

    def _write(self, marks: list[tuple[str, float | None, bool]], remarks: list[tuple[str, str | None]]) -> None:
        self.gradebook.update(GRADE, [{"id": i, "manual_score": s, "needs_manual_grade": f} for i, s, f in marks])
        self.gradebook.update(COMMENT, [{"id": row, "manual_comment": text} for row, text in remarks])
        self.gradebook.commit()


def _identity(question: Question) -> str:
    """Spacing at the ends of lines makes no difference. Indentation does, in code."""
    lines = [line.rstrip() for line in question.answer.strip().splitlines() if line.strip()]
    return "\n".join([*lines, str(question.score)])
