"""Checks the comments and the reasons that staff type."""

from autograder.model.errors import Refusal
from autograder.model.rubric import LONGEST_COMMENT

LONGEST_REASON = 1000  # characters


def checked_comment(text: str) -> str:
    return _checked(text, "comment", LONGEST_COMMENT)


def checked_reason(text: str) -> str:
    return _checked(text, "reason", LONGEST_REASON)


def _checked(text: str, noun: str, longest: int) -> str:
    """The text as the record will give it back."""
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > longest:
        raise Refusal(f"A {noun} may have {longest:,} characters, and this one has {len(text):,}. Shorten it.")
    return text
