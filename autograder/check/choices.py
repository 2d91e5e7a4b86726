"""Multiple-choice questions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.check.compare import describe
from autograder.check.failure import Failure, require


@dataclass(frozen=True)
class Option:
    """A wrong option: the name of its misconception for the class report, and the reply to it."""

    name: str
    reply: str


def choice(answer: Any, *, right: str, wrong: Mapping[str, Option], neutral: str = "") -> None:
    """Mark chosen letters. `right` holds all that are to be chosen; `neutral` ones neither earn nor cost.

    Each right letter earns an equal share and each wrong one takes a share away. Ticking all earns nothing.
    """
    chosen = _letters(answer)
    require(chosen, "No option is chosen.", "not-answered")
    offered = {*right, *neutral, *wrong}
    require(chosen <= offered, f"{describe(answer)} is not among the options, {', '.join(sorted(offered))}.")
    hits, errors = chosen & set(right), [wrong[letter] for letter in sorted(chosen) if letter in wrong]
    if len(hits) == len(right) and not errors:
        return
    replies = [error.reply for error in errors]
    if len(hits) < len(right) and (len(right) > 1 or not errors):
        replies.append("An option that is right is not chosen.")
    credit = 0 if chosen >= set(wrong) and hits else max(len(hits) - len(errors), 0) / len(right)
    raise Failure(" ".join(replies), *(error.name for error in errors), credit=credit)


def _letters(answer: Any) -> set[str]:
    """ "b", "B)", "a, c", "a and c", "ac" and ["a", "c"] all do."""
    if isinstance(answer, list | tuple | set):
        return {letter for item in answer for letter in _letters(item)}
    if not isinstance(answer, str):
        return set() if answer is None or repr(answer) == "<ellipsis>" else {"?"}
    labelled = re.match(r"\W*([a-z])[.):]\s+[a-z]{2,}\s", re.sub(r"(?i)\band\b", ",", answer.lower()) + " ")
    return {labelled[1]} if labelled else set(re.sub(r"\b(?:and|options?)\b|[\W_]", "", answer.lower()))
