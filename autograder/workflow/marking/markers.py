"""How far the marking of a question has come, who has marked what, and who marks harder than the rest."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.record.facts import Way
from autograder.record.judgements import number
from autograder.workflow.marking.answers import Answer, Column, waits

FEWEST_TO_COMPARE = 8  # distinct answers, of the marker and of the others
SMALLEST_GAP = 0.1  # of the question's points
STANDARD_ERRORS = 2.5


@dataclass(frozen=True)
class Progress:
    """How many students' answers are marked, and how many wait. Those that need no marker are left out."""

    marked: int = 0
    waiting: int = 0

    @property
    def total(self) -> int:
        return self.marked + self.waiting


@dataclass(frozen=True)
class Marker:
    name: str
    answers: int  # distinct ones
    mean: float
    others: float | None  # the mean of everyone else
    is_harder: bool


def progress_of(column: Column, section: str = "") -> Progress:
    marked, waiting = 0, 0
    for standing, scored in column:
        if section and standing.person.section != section:
            continue
        if waits(standing, scored):
            waiting += 1
        elif scored.by_person:
            marked += 1
    return Progress(marked, waiting)


def markers_of(answers: list[Answer]) -> list[Marker]:
    """Compare the markers of one question. Identical answers count once, and overrides do not count."""
    marks: dict[str, dict[str, float]] = defaultdict(dict)
    for answer in answers:
        mark = answer.scored.mark
        if mark and mark.way is not Way.OVERRIDE:
            marks[answer.scored.marker][answer.id] = number(mark) or 0
    markers = []
    for name in sorted(marks):
        own = list(marks[name].values())
        others = [score for other in marks if other != name for score in marks[other].values()]
        is_harder = _is_harder(own, others, answers[0].scored.question.points)
        markers.append(
            Marker(name, len(own), statistics.fmean(own), statistics.fmean(others) if others else None, is_harder)
        )
    return markers


def _is_harder(own: list[float], others: list[float], points: float) -> bool:
    """Is the gap between the means both large enough to matter, and too large to be chance?"""
    if min(len(own), len(others)) < FEWEST_TO_COMPARE:
        return False
    gap = statistics.fmean(others) - statistics.fmean(own)
    error = math.sqrt(statistics.variance(own) / len(own) + statistics.variance(others) / len(others))
    return gap > SMALLEST_GAP * points and gap > STANDARD_ERRORS * error


def uses_of_items(column: Column) -> Counter[str]:
    """How many students have each item of the rubric, by its id."""
    return Counter(item.id for _, scored in column for item in scored.items)
