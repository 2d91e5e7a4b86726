"""Multiple-choice questions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.check.compare import describe
from autograder.check.failure import Failure, require

LETTER_AND_WORD = re.compile(r"\W*([a-z])[.):]\s+[a-z]{2,}\s")
NOT_LETTERS = re.compile(r"\b(?:and|options?)\b|[\W_]")


@dataclass(frozen=True)
class Option:
    """This describes a wrong option of a question that `choice` grades.

    Example:
        Option("variance-shifts", "The mean moves too.")
    """

    name: str
    """The class report counts the misunderstanding under this name."""
    reply: str
    """A student who chooses the option reads this text."""


def choice(answer: Any, *, right: str, wrong: Mapping[str, Option], neutral: str = "") -> None:
    """Grade the answer to a multiple-choice question.

    The check fails unless the answer names exactly the `right` letters. Each right letter earns an equal share of the
    points. Each `wrong` letter takes one share away, and the student reads its reply. A `neutral` letter earns nothing
    and costs nothing. A student who chooses all the letters earns nothing.

    Example:
        choice(student["shift"], right="b", wrong={"a": Option("variance-shifts", "The mean moves too.")})
    """
    chosen = _letters(answer)
    require(chosen, "No option is chosen.", "not-answered")
    offered = {*right, *neutral, *wrong}
    require(chosen <= offered, f"{describe(answer)} is not among the options, {', '.join(sorted(offered))}.")
    hits = chosen & set(right)
    errors = [wrong[letter] for letter in sorted(chosen) if letter in wrong]
    if len(hits) == len(right) and not errors:
        return
    replies = [error.reply for error in errors]
    # With one right letter, a wrong choice already says that the right one is missing.
    if len(hits) < len(right) and (len(right) > 1 or not errors):
        replies.append("An option that is right is not chosen.")
    has_every_wrong_letter = chosen >= set(wrong)
    credit = 0 if hits and has_every_wrong_letter else max(len(hits) - len(errors), 0) / len(right)
    raise Failure(" ".join(replies), *(error.name for error in errors), credit=credit)


def _letters(answer: Any) -> set[str]:
    """Read the chosen letters from "b", "B)", "a, c", "a and c", "ac", ["a", "c"] or "b. It stays the same"."""
    if isinstance(answer, list | tuple | set):
        return {letter for item in answer for letter in _letters(item)}
    if answer is None or answer is ...:
        return set()
    if not isinstance(answer, str):
        return {"?"}
    text = answer.lower()
    copied_option = LETTER_AND_WORD.match(re.sub(r"\band\b", ",", text) + " ")
    if copied_option:
        return {copied_option[1]}
    return set(NOT_LETTERS.sub("", text))
