"""How much a practice page shows."""

from enum import StrEnum


class Detail(StrEnum):
    """What a practice page shows of each question that it checks."""

    VERDICTS = "verdicts"  # only whether it passes
    FINDINGS = "findings"  # also each check, with its hint and the faulty line
    POINTS = "points"  # also the points that it would earn
