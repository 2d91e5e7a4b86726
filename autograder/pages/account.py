"""Explains a score as lines that add up to it, exactly as they are shown. Everything here is a pure function."""

from dataclasses import dataclass

from autograder.model.result import Question, Verdict
from autograder.record.judgements import Scored, number
from autograder.record.standing import Standing

ROUNDING = "Rounding, since the numbers on this page have two decimals"


@dataclass(frozen=True)
class Line:
    """One term of a sum."""

    label: str
    points: float  # as shown, with two decimals
    verdict: Verdict | None = None  # if the line is a check
    is_item: bool = False  # of the rubric; the label is then Markdown


def shown(points: float) -> float:
    return round(points, 2) + 0.0  # which turns -0.0 into 0.0


def question_lines(scored: Scored) -> list[Line]:
    """The lines that add up to a question's score; none while it has no score."""
    if scored.score is None:
        return []
    question, mark = scored.question, number(scored.mark)
    lines = [] if question.by_hand and scored.by_person else _automatic_lines(question)
    if mark is not None and scored.items:
        if lines:
            lines.append(Line("Staff replaced the automatic mark with the items below", shown(-_sum(lines))))
        lines += _rubric_lines(scored, mark)
    elif mark is not None and lines:
        label = f"Staff set this mark by hand to {shown(mark):g}, instead of the automatic {_sum(lines):g}"
        lines.append(Line(label, shown(shown(mark) - _sum(lines))))
    elif mark is not None:
        lines.append(Line("Given by your marker", shown(mark)))
    if extra := scored.extra_credit:
        lines.append(Line("Extra credit from staff" if extra > 0 else "Taken off by staff", shown(extra)))
    return lines + _rounding(_sum(lines), scored.score)


def total_lines(standing: Standing) -> list[Line]:
    """The lines that lead from the scores of the questions to the total."""
    so_far = sum(shown(scored.score or 0) for scored in standing.scores)
    if standing.override is not None:
        label = f"Staff set your final score by hand to {shown(standing.total):g}"
        return [Line(f"{label}, instead of {shown(so_far):g}", shown(shown(standing.total) - so_far))]
    lines = []
    if standing.penalty:
        share = f"{round(100 * standing.penalty / standing.earned, 1):g}% of the " if standing.earned > 0 else "on the "
        lines.append(Line(f"Late penalty, {share}{shown(standing.earned):g} that you earned", shown(-standing.penalty)))
    return lines + _rounding(so_far + _sum(lines), standing.total)


def _automatic_lines(question: Question) -> list[Line]:
    if question.verdicts:
        return [Line(verdict.sentence, shown(verdict.earned), verdict) for verdict in question.verdicts]
    label = "Given automatically" if question.by_hand else "The tests for this question"
    return [Line(label, shown(question.score or 0))]


def _rubric_lines(scored: Scored, mark: float) -> list[Line]:
    lines = [Line("The mark starts from full points", shown(scored.start))] if scored.start else []
    lines += [Line(item.comment, shown(item.points), is_item=True) for item in scored.items]
    excess = shown(scored.start + sum(item.points for item in scored.items) - mark)
    if excess:
        limit = f"above the question's {shown(mark):g} points" if excess > 0 else "below 0"
        lines.append(Line(f"The mark cannot go {limit}", shown(shown(mark) - _sum(lines))))
    return lines


def _rounding(so_far: float, score: float) -> list[Line]:
    rest = shown(shown(score) - so_far)
    return [Line(ROUNDING, rest)] if rest else []


def _sum(lines: list[Line]) -> float:
    return shown(sum(line.points for line in lines))
