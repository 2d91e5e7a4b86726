"""The scores of a class in numbers, each with the students behind it. Nothing that waits or is held counts as 0."""

import statistics
from dataclasses import dataclass

from autograder.model.result import Question
from autograder.record.judgements import Scored
from autograder.record.standing import Standing, State

BINS = 10
StudentScore = tuple[Standing, Scored]  # a student, and their score on one question


@dataclass(frozen=True)
class Bin:
    low: float
    high: float  # belongs to the next bin, if there is one
    students: list[Standing]


@dataclass(frozen=True)
class Distribution:
    is_final: bool  # or else it is of the automatic questions alone, before any late penalty
    maximum: float
    scores: list[tuple[Standing, float]]

    @property
    def mean(self) -> float:
        return statistics.fmean(score for _, score in self.scores)

    @property
    def median(self) -> float:
        return statistics.median(score for _, score in self.scores)

    @property
    def bins(self) -> list[Bin]:
        """Extra credit can lift a score above the maximum. It then stands in the last bin."""
        bins = [Bin(self.maximum * i / BINS, self.maximum * (i + 1) / BINS, []) for i in range(BINS)]
        for standing, score in self.scores:
            place = int(round(BINS * score / (self.maximum or 1), 6))
            bins[max(0, min(place, BINS - 1))].students.append(standing)
        return bins


@dataclass(frozen=True)
class QuestionScores:
    """The answers to one question, without those of students who are excused or whose work is held."""

    question: Question  # any student's, for its key, title and points
    full: list[StudentScore]
    lost: list[StudentScore]
    waiting: list[StudentScore]

    @property
    def counted(self) -> list[StudentScore]:
        """What the mean is of. Blanks get their 0 at once, so they would drag it down while others wait."""
        marked = self.lost + self.full
        if self.question.by_hand and self.waiting:
            return [(standing, scored) for standing, scored in marked if scored.by_person]
        return marked

    @property
    def mean(self) -> float | None:
        scores = [scored.score or 0 for _, scored in self.counted]
        return statistics.fmean(scores) if scores else None


def settled(standings: list[Standing]) -> list[Standing]:
    """The students whose work is graded and is not held, and who are not excused."""
    return [standing for standing in standings if standing.is_graded and _counts(standing)]


def distribution(standings: list[Standing]) -> Distribution | None:
    """The final scores if most are known, and else the automatic ones. None if there are neither.

    The first scores to become final are of those who left the written answers blank, and say little of the class.
    """
    graded = settled(standings)
    if not graded:
        return None
    finals = [(standing, standing.total) for standing in standings if standing.state is State.FINAL]
    automatic = []
    for standing in graded:
        scores = [scored for scored in standing.scores if not scored.question.by_hand]
        if scores and not any(scored.is_waiting for scored in scores):
            automatic.append((standing, round(sum(scored.score or 0 for scored in scores), 6)))
    if automatic and 2 * sum(standing.state is State.FINAL for standing in graded) <= len(graded):
        maximum = sum(scored.question.points for scored in graded[0].scores if not scored.question.by_hand)
        return Distribution(False, maximum, automatic)
    return Distribution(True, graded[0].max_score, finals) if finals else None


def question_scores(standings: list[Standing]) -> list[QuestionScores]:
    """Each question, in the order of the assignment."""
    questions: dict[str, QuestionScores] = {}
    for standing in standings:
        for scored in standing.scores:
            key = scored.question.key
            if key not in questions:
                questions[key] = QuestionScores(scored.question, [], [], [])
            if not _counts(standing):
                continue
            if scored.is_waiting:
                questions[key].waiting.append((standing, scored))
            elif (scored.score or 0) < scored.question.points:
                questions[key].lost.append((standing, scored))
            else:
                questions[key].full.append((standing, scored))
    return list(questions.values())


def _counts(standing: Standing) -> bool:
    return not standing.holds and standing.state is not State.EXCUSED
