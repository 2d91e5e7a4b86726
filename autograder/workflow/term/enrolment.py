"""What holds for one student in every assignment: dropping, a section, and an accommodation."""

import dataclasses

from autograder.model.errors import Refusal
from autograder.record.facts import Accommodated, Dropped
from autograder.record.record import Record

MOST_DAYS = 365


def set_dropped(record: Record, key: str, is_dropped: bool, reason: str = "") -> None:
    """A dropped student is left out of grading, marking, feedback and sheets. All their work and marks stay."""
    with record.roster() as roster:
        if (key in roster.dropped) != is_dropped:
            roster.add(key, Dropped(is_dropped), reason)


def set_section(record: Record, key: str, section: str, reason: str = "") -> None:
    with record.roster() as roster:
        roster.enrol(dataclasses.replace(roster.people[key], section=" ".join(section.split())), key, reason)


def accommodate(record: Record, key: str, extra_days: float | None, slip_days: int | None, reason: str = "") -> None:
    """Move all the student's deadlines by some days, and give them more slip days. None leaves a number as it is."""
    set_accommodations(record, {key: (checked_days(extra_days), checked_days(slip_days))}, reason)


def set_accommodations(record: Record, days: dict[str, tuple[float | None, float | None]], reason: str) -> None:
    with record.roster() as roster:
        for key, (extra_days, slip_days) in days.items():
            old = roster.accommodations.get(key, Accommodated())
            new = Accommodated(
                old.extra_days if extra_days is None else extra_days,
                old.slip_days if slip_days is None else int(slip_days),
            )
            if new != old:
                roster.add(key, new, reason)


def checked_days(days: float | None) -> float | None:
    if days is not None and not 0 <= days <= MOST_DAYS:
        raise Refusal(f"The number of days must be between 0 and {MOST_DAYS}, but it is {days:g}. Correct it.")
    return days
