"""The rules of one comparison, and the difference that it finds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from autograder.check.descriptions import describe
from autograder.check.tolerance import Tolerance

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def part_name(position: int) -> str:
    """Name one of the results in a tuple, as in "the first result"."""
    return f"the {ORDINALS[position]} result" if position < len(ORDINALS) else f"result number {position + 1}"


def capitalized(text: str) -> str:
    """Return the text with a capital first letter. Unlike `str.capitalize`, it leaves the rest alone."""
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Rules:
    """How strictly to compare."""

    tolerance: Tolerance
    any_order: bool = False
    ignore_index: bool = False
    is_inside_item: bool = False  # of a list, tuple or array

    @property
    def any_item_order(self) -> bool:
        """Whether a list, tuple or array here may be in any order. Only the outermost may, so pairs keep theirs."""
        return self.any_order and not self.is_inside_item

    def for_items(self) -> "Rules":
        """Return the rules for the items of a list, tuple or array."""
        return replace(self, is_inside_item=True) if self.any_item_order else self


@dataclass(frozen=True)
class Difference:
    """The first part of a result that is wrong. Of its fields, only `expected` must be kept from the student."""

    got: Any
    expected: Any
    problem: str = ""  # such as "has no column 'city'"; empty if a value is simply wrong
    symptom: str = ""  # the problem's name in the class report
    place: tuple[str, ...] = ()  # where in the part, from the outside in, such as ("key 'a'", "index 2")
    found: Any = None  # what the result holds at that place
    path: tuple[int, ...] = ()  # the part's position in nested tuples
    right_items: int = 0  # of the part, before the wrong one

    @property
    def progress(self) -> tuple[tuple[int, ...], bool, int]:
        """A key that is greater the further the comparison got: more right parts, the right form, more right items."""
        return self.path, not self.symptom or bool(self.place), self.right_items

    def within(self, got: Any, expected: Any, step: str, right_items: int = 0) -> "Difference":
        """Restate the difference of an item as that of its container. `step` says which item it is."""
        place = (step, *(f"index {i}" for i in self.path), *self.place)
        found = self.found if self.place else self.got
        return Difference(got, expected, self.problem, self.symptom, place, found, right_items=right_items)

    @property
    def part(self) -> str:
        """The name of the wrong part, to begin a sentence."""
        if not self.path:
            return "The result"
        inner = [f"index {i}" for i in reversed(self.path[1:])]
        return capitalized(" of ".join([*inner, part_name(self.path[0])]))

    def sentence(self, is_close: bool = False) -> str:
        """Say what is wrong and where, with no expected value."""
        if self.problem:
            return f"{self._subject()} {self.problem}."
        verdict = f"{self.part} is not right{', though it is close' if is_close else ''}"
        if not self.place:
            return f"{verdict}."
        return f"{verdict}; it first goes wrong at {', '.join(self.place)}, where it has {describe(self.found)}."

    def _subject(self) -> str:
        if not self.place:
            return self.part
        subject = " of ".join(reversed(self.place))
        if self.path:
            subject += f" of {self.part.lower()}"
        return capitalized(subject)


# Compares any two values. It is handed to the modules that compare one kind, for the values inside that kind.
Compare = Callable[[Any, Any, Rules], Difference | None]
