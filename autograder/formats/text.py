"""Numbers and lists as they stand in sheets and in messages."""

import re
from collections.abc import Sequence

MOST_LISTED = 12


def as_number(text: str) -> float | None:
    """A number of zero or more, with a decimal point or comma; None for any other text."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def as_text(number: float | None) -> str:
    """A score with up to four decimals; nothing for None."""
    return "" if number is None else f"{number:.4f}".rstrip("0").rstrip(".")


def count(number: int, noun: str) -> str:
    """For example "1 page" or "2 pages"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
