"""Which marks, extra credit and comments hold for an answer as it is now. Everything here is a pure function."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import msgspec

from autograder.model.result import Question, Result, text_fingerprint
from autograder.model.rubric import Item
from autograder.record.facts import Entry, Judged, Kind, RubricSet, Seen

History = list[tuple[Entry, Judged]]  # oldest first


@dataclass(frozen=True)
class Scored:
    """One question of a result, with what people have given it."""

    question: Question
    mark: Judged | None = None
    extra_credit: float | None = None
    comments: dict[str, Judged] = field(default_factory=dict)  # by cell
    outdated: tuple[Judged, ...] = ()  # given for another answer; they do not count until a person has looked
    items: tuple[Item, ...] = ()  # of the rubric, if the mark is made of them
    start: float = 0  # what those items are added to
    marker: str = ""  # who gave the mark
    mark_entry: int = 0  # the number of the entry that recorded it
    reason: str = ""  # for the mark, where one was given
    entries: tuple[int, ...] = ()  # the numbers of all its judgements, by which a change to any of them is noticed

    @property
    def by_person(self) -> bool:
        return self.mark is not None

    @property
    def comment(self) -> str:
        """The comment on the question's own cell, or nothing."""
        judged = self.comments.get(self.question.key)
        return str(judged.value) if judged else ""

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


def is_for_answer(judged: Judged, now: Seen) -> bool:
    """The same code in another attempt is another answer if it shows something else."""
    then = judged.seen
    return then.answer == now.answer and (then.work == now.work or then.output in (None, now.output))


def applies(judged: Judged, now: Seen) -> bool:
    """Was the judgement given for this answer?

    A mark also depends on the question's points, and on the automatic score that it replaces.
    """
    then = judged.seen
    is_same_scale = (then.points, then.automatic) == (now.points, now.automatic)
    return is_for_answer(judged, now) and (judged.kind is not Kind.MARK or is_same_scale)


def scores_of(result: Result, work: str, entries: list[Entry], rubrics: Mapping[str, RubricSet]) -> list[Scored]:
    judgements: dict[str, dict[Kind, History]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        if isinstance(entry.fact, Judged):
            judgements[entry.fact.cell][entry.fact.kind].append((entry, entry.fact))
    return [_scored(question, work, judgements, rubrics.get(question.key)) for question in result.questions]


def _scored(
    question: Question, work: str, judgements: dict[str, dict[Kind, History]], rubric_set: RubricSet | None
) -> Scored:
    given: dict[tuple[Kind, str], tuple[Entry, Judged]] = {}
    outdated: list[Judged] = []
    numbers: list[int] = []
    for cell in (*question.cells, question.key):
        for kind, history in judgements.get(cell, {}).items():
            numbers += [entry.number for entry, _ in history]
            if holding := _holding(history, seen_in(question, cell, work)):
                if holding[1].value is not None:
                    given[kind, cell] = holding
            elif history[-1][1].value is not None:
                outdated.append(history[-1][1])
    comments = {cell: judged for (kind, cell), (_, judged) in given.items() if kind is Kind.COMMENT}
    _, extra_credit = given.get((Kind.EXTRA_CREDIT, question.key), (None, None))
    scored = Scored(question, None, number(extra_credit), comments, tuple(outdated), entries=tuple(sorted(numbers)))
    if marked := given.get((Kind.MARK, question.key)):
        return _with_mark(scored, *marked, rubric_set)
    return scored


def _with_mark(scored: Scored, entry: Entry, mark: Judged, rubric_set: RubricSet | None) -> Scored:
    """A mark by the rubric gets its value from its items as they are now."""
    marked = replace(scored, mark=mark, marker=entry.by, mark_entry=entry.number, reason=entry.why)
    if not (mark.items and rubric_set):
        return marked
    rubric = rubric_set.rubric.scaled_to(scored.question.points)
    if not rubric.can_score(mark.items):
        return replace(scored, outdated=(*scored.outdated, mark))
    derived = msgspec.structs.replace(mark, value=rubric.score(mark.items))
    return replace(marked, mark=derived, items=rubric.chosen(mark.items), start=rubric.start)


def _holding(history: History, now: Seen) -> tuple[Entry, Judged] | None:
    """The judgement that holds now. A mark by the rubric outlasts a change of points, unless it was replaced."""
    if not history[-1][1].seen.answer:  # it may be for this answer, so no earlier one can be trusted
        return None
    for_answer = [(entry, judged) for entry, judged in history if is_for_answer(judged, now)]
    if for_answer and for_answer[-1][1].items and for_answer[-1][1].seen.automatic == now.automatic:
        return for_answer[-1]
    for entry, judged in reversed(for_answer):
        if applies(judged, now):
            return entry, judged
        if judged.supersedes and judged.value is not None:  # a person has thought again since the earlier ones
            break
    return None


def number(judged: Judged | None) -> float | None:
    """The value of a mark or of extra credit."""
    return None if judged is None or judged.value is None else float(judged.value)
