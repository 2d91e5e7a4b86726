"""The kinds of work that staff may count as 0 in a grade sheet."""

from enum import StrEnum


class Zero(StrEnum):
    """Work that is left blank unless staff ask for a 0. A fault of the grader is never among it."""

    MISSING = "missing"
    UNREADABLE = "unreadable"
    UNMARKED = "unmarked"  # only the answers that wait for a mark count as 0
