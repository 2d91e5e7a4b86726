"""Which marks, extra credit and comments hold for an answer as it is now. Everything here is a pure function."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.model.result import Question, Result, text_fingerprint
from autograder.record.facts import Entry, Judged, Kind, Seen, facts_of


@dataclass(frozen=True)
class Scored:
    """One question of a result, with what people have given it."""

    question: Question
    mark: Judged | None = None
    extra_credit: float | None = None
    comments: dict[str, Judged] = field(default_factory=dict)  # by cell
    outdated: tuple[Judged, ...] = ()  # given for another answer; they do not count until a person has looked

    @property
    def by_person(self) -> bool:
        return self.mark is not None

    @property
    def score(self) -> float | None:
        """None while the question waits for a person."""
        base = number(self.mark) if self.mark else self.question.score
        return None if base is None else base + (self.extra_credit or 0)

    @property
    def is_out_of_range(self) -> bool:
        """Is the mark below 0 or above the points? nbgrader's API takes any number."""
        return not 0 <= (number(self.mark) or 0) <= self.question.points

    @property
    def is_waiting(self) -> bool:
        """Must a person look before the score is final? An outdated comment alone does not hold it up."""
        return self.score is None or any(judged.kind is not Kind.COMMENT for judged in self.outdated)


def seen_in(question: Question, cell: str, work: str) -> Seen:
    """What a person sees of a question, or of one of the answer cells that lead up to it."""
    if cell in question.cells:
        return Seen(question.cells[cell], work)
    answer, output = text_fingerprint(question.answer), text_fingerprint(question.output)
    return Seen(answer, work, output, question.points, question.score)


def owners_of_cells(questions: Iterable[Question]) -> dict[str, Question]:
    """The question that each cell belongs to, by the cell's key."""
    return {cell: question for question in questions for cell in (question.key, *question.cells)}


def dismissals(scored: Scored, work: str) -> list[Judged]:
    """What to record when a person has looked at the new answer, and carries over nothing that was set aside."""
    return [Judged(old.kind, old.cell, seen_in(scored.question, old.cell, work), None) for old in scored.outdated]


def applies(judged: Judged, now: Seen) -> bool:
    """Was the judgement given for this answer?

    The same code in another attempt is another answer if it shows something else. A mark also depends on the
    question's points, and on the automatic score that it replaces.
    """
    then = judged.seen
    if then.answer != now.answer or (then.work != now.work and then.output not in (None, now.output)):
        return False
    return judged.kind is not Kind.MARK or (then.points, then.automatic) == (now.points, now.automatic)


def scores_of(result: Result, work: str, entries: list[Entry]) -> list[Scored]:
    judgements: dict[str, dict[Kind, list[Judged]]] = defaultdict(lambda: defaultdict(list))
    for judged in facts_of(Judged, entries):
        judgements[judged.cell][judged.kind].append(judged)
    return [_scored(question, work, judgements) for question in result.questions]


def _scored(question: Question, work: str, judgements: dict[str, dict[Kind, list[Judged]]]) -> Scored:
    given: dict[tuple[Kind, str], Judged] = {}
    outdated = []
    for cell in (*question.cells, question.key):
        for kind, history in judgements.get(cell, {}).items():
            now = seen_in(question, cell, work)
            last = next((judged for judged in reversed(history) if applies(judged, now)), None)
            if not history[-1].seen.answer:  # it may be for this answer, so no earlier one can be trusted
                last = None
            if last is None and history[-1].value is not None:
                outdated.append(history[-1])
            elif last is not None and last.value is not None:
                given[kind, cell] = last
    comments = {cell: judged for (kind, cell), judged in given.items() if kind is Kind.COMMENT}
    extra_credit = number(given.get((Kind.EXTRA_CREDIT, question.key)))
    return Scored(question, given.get((Kind.MARK, question.key)), extra_credit, comments, tuple(outdated))


def number(judged: Judged | None) -> float | None:
    """The value of a mark or of extra credit."""
    return None if judged is None or judged.value is None else float(judged.value)
