"""Numbers and lists as they stand in sheets and in messages."""

import re
from collections.abc import Sequence

MOST_LISTED = 12
# How a word in another encoding shows when it is read as Western.
GARBLED = [
    re.compile(r"[\x80-\xbf×÷ƒˆ˜‚„…†‡‰‹›“”•™€]"),  # a sign that no name has
    re.compile(r"[a-z][À-ÞŠŒŽŸ]|[A-Z][À-ÞŠŒŽŸ][a-z]"),  # an accented capital in its middle
    re.compile(r"[^\x00-\x7f]{4}|^[^\x00-\x7f]{2,}$"),  # a run of accented letters, or nothing else
]


def looks_garbled(name: str) -> bool:
    """Does a name that was read as Western text seem to have been written in another encoding?"""
    return any(pattern.search(word) for word in name.split() for pattern in GARBLED)


def as_number(text: str) -> float | None:
    """A number of zero or more, with a decimal point or comma; None for any other text."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+|\d*[.,]\d+", text) else None


def as_text(number: float | None) -> str:
    """A score with up to four decimals; nothing for None."""
    return "" if number is None else f"{number:.4f}".rstrip("0").rstrip(".")


def signed(points: float) -> str:
    """Points that are given or taken, such as "+1", "-0.5" or "0"."""
    return f"+{as_text(points)}" if points > 0 else as_text(points)


def in_words(value: float | str | None) -> str:
    """A score, a quoted comment or "none", for a message."""
    if value is None:
        return "none"
    return f"'{value}'" if isinstance(value, str) else f"{value:g}"


def count(number: int, noun: str) -> str:
    """For example "1 page" or "2 pages"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
