"""Marking by hand, one question at a time and with names hidden. Each mark is in the record at once."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from filelock import BaseFileLock

from autograder.course.rubric import Guide, guides
from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.model.result import text_fingerprint
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Kind, Retracted, Way
from autograder.record.judgements import Scored, dismissals, number, seen_in
from autograder.record.record import Record
from autograder.record.standing import Standing


@dataclass
class Answer:
    """One answer to one question, and the students who gave it. They all have the same marks and comments on it."""

    scored: Scored
    students: dict[str, Scored]  # by key: how each stood when the answer was shown
    entries: dict[str, list[int]] = field(default_factory=dict)  # by key: what marking it recorded, for undoing that

    @property
    def comment(self) -> str:
        judged = self.scored.comments.get(self.scored.question.key)
        return str(judged.value) if judged else ""


class MarkingSession:
    """The answers that wait for a person. Several people may mark at once: each claims an answer before seeing it."""

    def __init__(self, record: Record, assignment: str, question: str | None = None, again: bool = False) -> None:
        self.record, self.assignment = record, record.course.require(assignment)
        self.guides: dict[str, Guide] = guides(record.course, load_assignment(record.course, self.assignment))
        self.answers: list[Answer] = []
        self.comments: dict[str, list[str]] = {}  # by question: those that were given here before, for using again
        self.inherited = 0  # how many students got the mark of an identical answer
        self._claim: BaseFileLock | None = None
        with record.assignment(self.assignment) as opened:
            for key, column in self._columns(opened.standings(), question).items():
                self.comments[key] = _usual_comments(column)
                self._add_answers(opened, column, again)

    def claim(self, answer: Answer) -> bool:
        """Take an answer for this session. False if someone else has it, or has dealt with it meanwhile."""
        self.close()
        self._claim = self.record.locks.claim(f"marking {self.assignment} {_identity(answer.scored)}")
        if self._claim is None:
            return False
        with self.record.assignment(self.assignment, answer.students) as opened:
            answer.students = {each.key: answer.students[key] for key, each in _unchanged(opened, answer).items()}
        return bool(answer.students)

    def give(self, answer: Answer, score: float | None, comment: str | None = None) -> int:
        """Mark an answer. A score of None accepts the automatic one, and a comment of None leaves the comment be.

        Returns how many of its students were left alone, because their answer or their mark has changed meanwhile.
        """
        question = answer.scored.question
        if (question.score if score is None else score) is None or not 0 <= (score or 0) <= question.points:
            raise Refusal(f"The score must be between 0 and the {question.points:g} points.")
        with self.record.assignment(self.assignment, answer.students) as opened:
            unchanged = _unchanged(opened, answer)
            for key, standing in unchanged.items():
                values: dict[Kind, float | str | None] = {Kind.MARK: score}
                if comment is not None and comment != answer.comment:
                    values[Kind.COMMENT] = comment.replace("\0", "") or None
                answer.entries[standing.key] = _judge(opened, standing, answer.students[key], values)
        return len(answer.students) - len(unchanged)

    def undo(self, answer: Answer) -> None:
        """Take back what `give` recorded."""
        with self.record.assignment(self.assignment, answer.entries) as opened:
            for key, numbers in answer.entries.items():
                for entry in numbers:
                    opened.facts.add(opened.roster.current_key(key), Retracted(entry))
        answer.entries = {}

    def close(self) -> None:
        """Let go of the answer that was claimed."""
        if self._claim:
            self._claim.release()
            self._claim = None

    def left(self) -> int:
        """How many submissions still have something for a person to look at."""
        with self.record.assignment(self.assignment) as opened:
            return sum(any(_waits(each, scored) for scored in each.scores) for each in opened.standings())

    def _columns(self, standings: list[Standing], question: str | None) -> dict[str, list[tuple[Standing, Scored]]]:
        """Everyone's answers to each question, or to the one that was named."""
        columns = defaultdict(list)
        for standing in standings:
            for scored in standing.scores:
                columns[scored.question.key].append((standing, scored))
        if not columns:
            raise Refusal(
                f"Nothing is graded yet, or all has changed since. Run `autograder grade {self.assignment}` first."
            )
        named = {key: column for key, column in columns.items() if question in (None, key, key.partition("/")[2])}
        if not named:
            known = ", ".join(key.partition("/")[2] for key in self.guides) or "none"
            raise Refusal(f"There is no question {question!r}. These are marked by hand: {known}.")
        return named

    def _add_answers(self, opened: AssignmentRecord, column: list[tuple[Standing, Scored]], again: bool) -> None:
        """Only a mark that was given with names hidden passes to an identical answer, and never a comment."""
        blind_marks = defaultdict(set)
        for _, scored in column:
            if scored.mark and scored.mark.way is Way.BLIND and scored.question.by_hand:
                blind_marks[_identity(scored)].add(number(scored.mark))
        answers: dict[tuple[str, str], Answer] = {}
        for standing, scored in column:
            if not (_waits(standing, scored) or (again and scored.by_person)):
                continue
            marks = blind_marks[_identity(scored)]
            if scored.score is None and not scored.outdated and len(marks) == 1:
                _judge(opened, standing, scored, {Kind.MARK: next(iter(marks))}, "the mark of an identical answer")
                self.inherited += 1
            else:
                group = _identity(scored), _judgements(scored, standing.key)
                answers.setdefault(group, Answer(scored, {})).students[standing.key] = scored
        self.answers += [answers[group] for group in sorted(answers)]  # an order that says nothing of who wrote them


def _waits(standing: Standing, scored: Scored) -> bool:
    if standing.override is not None:
        return any(old.kind is Kind.COMMENT for old in scored.outdated)
    return scored.is_waiting or bool(scored.outdated) or scored.is_out_of_range


def _identity(scored: Scored) -> str:
    """Equal for identical answers to one question."""
    question = scored.question
    parts = [question.key, text_fingerprint(question.answer), question.output, question.points, question.score]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _judgements(scored: Scored, student: str) -> str:
    """Equal for students who may be marked together. Whatever was given to one by name keeps them apart."""
    given = [*filter(None, [scored.mark]), *scored.comments.values(), *scored.outdated]
    if not all(judged.way is Way.BLIND for judged in given):
        return student
    return repr([(judged.kind, judged.cell, judged.value) for judged in given])


def _usual_comments(column: list[tuple[Standing, Scored]]) -> list[str]:
    given = [judged for _, scored in column for judged in scored.comments.values() if judged.way is Way.BLIND]
    lines = Counter(line for judged in given for line in str(judged.value).splitlines() if line)
    return [line for line, _ in lines.most_common()]


def _unchanged(opened: AssignmentRecord, answer: Answer) -> dict[str, Standing]:
    """The answer's students for whom nothing has changed: a resubmission or a mark may come while it is on screen."""
    standings = {key: opened.standing(key) for key in answer.students}
    return {key: standing for key, standing in standings.items() if answer.students[key] in standing.scores}


def _judge(
    opened: AssignmentRecord, standing: Standing, scored: Scored, values: dict[Kind, float | str | None], why: str = ""
) -> list[int]:
    """Record one student's mark and comment. Returns the numbers of the entries."""
    assert standing.attempt, "there are no scores without an attempt"
    cell, work = scored.question.key, standing.attempt.work
    entries = [opened.facts.add(standing.key, dismissal).number for dismissal in dismissals(scored, work)]
    # A comment that grew from a personal one stays personal, so that it is offered for nobody else.
    is_personal = cell in scored.comments and scored.comments[cell].way is not Way.BLIND
    for kind, value in values.items():
        way = Way.BY_NAME if kind is Kind.COMMENT and is_personal else Way.BLIND
        judged = Judged(kind, cell, seen_in(scored.question, cell, work), value, way)
        entries.append(opened.facts.add(standing.key, judged, why).number)
    return entries
