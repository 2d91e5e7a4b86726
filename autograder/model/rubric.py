"""The items from which a marker makes up the mark for a written answer."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass

from autograder.model.result import clamped


@dataclass(frozen=True)
class Item:
    id: str  # stays the same when the item is changed, so that the marks that used it follow
    points: float  # below zero for a deduction
    comment: str  # Markdown, which the student reads


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...]
    out_of: float  # the question's points, for which the items' points are meant
    deducts: bool = False  # whether a mark starts from the question's points, and not from zero

    @property
    def start(self) -> float:
        return self.out_of if self.deducts else 0

    def scaled_to(self, points: float) -> "Rubric":
        """The rubric for a question that is now worth these points. Each item keeps its share."""
        if points == self.out_of:
            return self
        factor = points / self.out_of if self.out_of else 1
        items = tuple(dataclasses.replace(item, points=item.points * factor) for item in self.items)
        return Rubric(items, points, self.deducts)

    def chosen(self, ids: Collection[str]) -> tuple[Item, ...]:
        """Those of the items that the rubric still has, in its order."""
        return tuple(item for item in self.items if item.id in ids)

    def score(self, ids: Collection[str]) -> float:
        return clamped(self.start + sum(item.points for item in self.chosen(ids)), self.out_of)
