"""Marks a finding that is a dict or a tuple part by part, so that a slip costs little and guessing earns nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.check.compare import describe, plain, same
from autograder.check.descriptions import joined
from autograder.check.values import is_series

Agrees = Callable[[Any, Any], object]
MOST_NAMED = 6
MOST_COMPARISONS = 2500  # in trying each measured value as the answer to every part


@dataclass(frozen=True)
class Tally:
    """How the parts of an answer fare. Each list holds names such as "'sgd'" or "index 2"."""

    wrong: list[str]
    missing: list[str]
    extra: list[str]
    right: int
    guessed: int  # the most parts that one value, given for all of them, gets right; 0 if that is no strategy

    @property
    def is_right(self) -> bool:
        return not (self.wrong or self.missing or self.extra)

    @property
    def credit(self) -> float:
        earned = max(self.right - self.guessed, 0)
        return earned / (earned + len(self.wrong) + len(self.missing) + len(self.extra))

    def faults(self) -> str:
        """Say which parts are at fault, in words that follow the name of the variable."""
        kinds = {"is not right for": self.wrong, "has no value for": self.missing, "should not have": self.extra}
        return ", and ".join(f"{words} {_listed(names)}" for words, names in kinds.items() if names)


def is_blank(answer: Any) -> bool:
    """Tell whether an answer is still the placeholder of the released notebook."""
    return answer is None or (isinstance(answer, str) and answer.strip() in ("", "?"))


def tally(answer: Any, measured: Any, each: Agrees | None, key: Callable[[Any], Any] | None) -> Tally | None:
    """Compare an answer with the measured parts. Return None if there are none, or if the answer has another form."""
    extra = []
    if isinstance(measured, tuple) and isinstance(answer, tuple | list) and len(answer) == len(measured):
        given, wanted = dict(enumerate(answer)), dict(enumerate(measured))
        names = {i: f"index {i}" for i in wanted}
    elif isinstance(measured, Mapping) and (isinstance(answer, Mapping) or is_series(answer)):
        tidy = key or (lambda name: name)
        given = {tidy(name): value for name, value in answer.items()}
        wanted = {tidy(name): value for name, value in measured.items()}
        names = {tidy(name): describe(name) for name in measured}
        if not each and not key:
            extra = [f"the key {describe(name)}" for name in given if name not in wanted]
    else:
        return None
    if not wanted or (not each and not key and len(given) != len(answer)):
        return None
    agrees = each or same
    right = [name for name in wanted if name in given and agrees(given[name], wanted[name])]
    missing = [name for name in wanted if name not in right and is_blank(given.get(name))]
    wrong = [name for name in wanted if name not in right and name not in missing]
    guessed = _guessed([given[name] for name in right + wrong], list(wanted.values()), agrees)
    return Tally([names[name] for name in wrong], [names[name] for name in missing], extra, len(right), guessed)


def _guessed(given: list[Any], wanted: list[Any], agrees: Agrees) -> int:
    """Count the parts that a blanket answer gets right. If all parts differ, only such an answer pays for its one."""
    guesses = wanted[: max(MOST_COMPARISONS // len(wanted), 1)]
    most = max(sum(bool(agrees(plain(guess), part)) for part in wanted) for guess in guesses)
    if most > 1:
        return most
    is_blanket = len(given) > 1 and any(all(agrees(value, part) for value in given) for part in wanted)
    return 1 if is_blanket else 0


def _listed(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        return joined([*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"])
    return joined(names)
