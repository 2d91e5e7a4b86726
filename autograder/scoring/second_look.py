"""Withholds a score whose lost points may come from a choice that the repair had to make."""

from collections.abc import Callable

from autograder.kernel.notebook import Unfinished
from autograder.model.result import Graded, Result
from autograder.scoring.repair.submission import Repaired


def require_certainty(result: Result, repaired: Repaired, grade: Callable[[Repaired], Graded]) -> None:
    """Raise Unreadable if the student may have earned more with something that was left aside.

    A rival is only tried, and never counts by itself: it may be an old copy, or a helper that was bent to pass.
    """
    score = result.score or 0
    if all(question.score == question.points for question in result.questions if not question.by_hand):
        return
    if repaired.damaged:
        raise repaired.damaged
    if repaired.unread and score == 0:
        raise repaired.unread
    for rival in repaired.rivals:
        try:
            other = grade(rival.submission).result
        except Unfinished:
            continue
        if (other.score or 0) > score:
            raise rival.doubt
