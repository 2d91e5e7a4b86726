"""Pure functions for a student's own deadline, the slip days that they use, and their late penalty."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.formats.dates import days_later
from autograder.record.facts import Deadline, Extension
from autograder.record.judgements import Scored

Penalty = Callable[[str, float, datetime, datetime], float]  # points lost, by student, score, deadline and time


def own_deadline(deadline: Deadline | None, extension: Extension, extra_days: float, zone: ZoneInfo) -> datetime | None:
    """Return one student's deadline. Extra days count from the class's deadline, or from an extension in an LMS."""
    if deadline is None or deadline.due is None:
        return None
    if extension.due and extension.source:
        return days_later(max(deadline.due, extension.due), extra_days, zone)
    return max(days_later(deadline.due, extra_days, zone), extension.due or deadline.due)


def slip_days_used(due: datetime, handed_in: datetime, available: int, zone: ZoneInfo) -> int:
    """Return as many slip days as it takes to be on time, or else all that are available."""
    used = 0
    while used < available and handed_in > days_later(due, used, zone):
        used += 1
    return used


def late_penalties(
    student: str, scores: list[Scored], due: datetime, handed_in: datetime, penalty: Penalty
) -> dict[str, float]:
    """Return the points lost on each notebook. nbgrader's late plugins and its gradebook both work by notebook."""
    if handed_in <= due:
        return {}
    earned: dict[str, float] = defaultdict(float)
    for scored in scores:
        earned[scored.question.notebook] += scored.score or 0
    penalties = {}
    for notebook, score in earned.items():
        lost = penalty(student, score, due, handed_in)
        penalties[notebook] = round(max(min(lost, score), 0), 6)
    return penalties
