"""Turns a score into what one column of an LMS's sheet takes, and says what was changed for that."""

import re

from autograder.formats.text import as_number, as_text
from autograder.lms.base import GradeColumn, Lms
from autograder.model.errors import Refusal


class GradeCells:
    """`maximum` is the assignment's own. `scale` gives the lowest score for each word, as in "Fail=0, Pass=5"."""

    def __init__(self, lms: Lms, column: GradeColumn, maximum: float, scale: str = "") -> None:
        self.lms, self.column = lms, column
        self.notes: list[str] = []
        self.factor = column.points / maximum if column.points and maximum else 1
        self.words = _read_scale(scale, column, maximum) if scale or column.scale else {}
        if self.words:
            steps = ", ".join(f"{word} from {as_text(lowest)}" for lowest, word in sorted(self.words.items()))
            self.notes.append(f"Scores out of {maximum:g} were written as words: {steps}.")
        elif lms.name and not column.points:
            self.notes.append(f"The sheet gives no maximum for {column.title}. The scores are out of {maximum:g}.")
        elif self.factor != 1:
            self.notes.append(f"{column.title} is out of {column.points:g}, so scores out of {maximum:g} were scaled.")

    def value(self, student: str, score: float) -> float | str:
        if self.words:
            return self.words[max((lowest for lowest in self.words if lowest <= score), default=0)]
        most = None if self.lms.takes_extra_credit else self.column.points
        points, notes = as_points(student, score, self.factor, most, self.lms.name)
        self.notes += notes
        return points


def as_points(student: str, score: float, factor: float, most: float | None, lms: str) -> tuple[float, list[str]]:
    """A score as the LMS takes it: scaled, rounded, and cut to `most` if there is one. Also a note, if it was cut."""
    scaled = round(score * factor, 2 if factor >= 1 else 4)
    if most and scaled > most:
        return most, [
            f"{student}'s {as_text(scaled)} was cut to {as_text(most)}, which is the highest grade that {lms} accepts."
        ]
    return scaled, []


def _read_scale(scale: str, column: GradeColumn, maximum: float) -> dict[float, str]:
    """Each word by its lowest score."""
    if not column.scale:
        raise Refusal(f"{column.title} takes points, and not the words of a scale. Remove --scale.")
    step = (
        f"{column.title} takes the words of a scale: {column.scale}. Give the lowest score out of {maximum:g} for "
        'each word with --scale, such as "Fail=0, Pass=5". One word must begin at 0.'
    )
    words = {}
    for part in re.split(r"[,;](?!\d+\s*(?:[,;]|$))", scale):
        word, _, number = (text.strip() for text in part.rpartition("="))
        lowest = as_number(number)
        if not word or lowest is None or lowest > maximum or lowest in words or f" {word} " not in f" {column.scale} ":
            raise Refusal(f"{part.strip()[:80]!r} cannot be used. {step}" if scale else step)
        words[lowest] = word
    # The sheet does not show where a word of several parts ends, so all of its text must be accounted for.
    if 0 not in words or sorted(" ".join(words.values()).split()) != sorted(column.scale.split()):
        raise Refusal(step)
    return words
