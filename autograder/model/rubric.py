"""The items from which a marker makes up the mark for a written answer."""

import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass

from autograder.model.result import clamped, text_fingerprint

MOST_ITEMS = 26
LONGEST_COMMENT = 10_000  # characters


@dataclass(frozen=True)
class Item:
    id: str  # stays the same when the item is changed, so that the marks that used it follow
    points: float  # below zero for a deduction
    comment: str  # Markdown, which the student reads
    is_level: bool = False  # a mark has at most one level, so choosing another replaces it


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...]
    out_of: float  # the question's points, for which the items' points are meant
    deducts: bool = False  # whether a mark starts from the question's points, and not from zero
    deleted: tuple[Item, ...] = ()  # they follow the points and the way of counting, so that they can come back

    @property
    def start(self) -> float:
        return self.out_of if self.deducts else 0

    def scaled_to(self, points: float) -> "Rubric":
        """The rubric for a question that is now worth these points. Each item keeps its share."""
        if points == self.out_of:
            return self
        factor = points / self.out_of if self.out_of else 1
        scaled = self.with_points(lambda item: item.points * factor)
        return dataclasses.replace(scaled, out_of=points)

    def with_points(self, points_of: Callable[[Item], float]) -> "Rubric":
        """The rubric with new points for every item, the deleted ones too."""

        def changed(items: tuple[Item, ...]) -> tuple[Item, ...]:
            return tuple(dataclasses.replace(item, points=points_of(item)) for item in items)

        return dataclasses.replace(self, items=changed(self.items), deleted=changed(self.deleted))

    def is_like(self, other: "Rubric") -> bool:
        """Have both the same items, each with the same points or the same share of the question?"""

        def listed(rubric: Rubric) -> list[tuple[float, str, bool]]:
            return [(round(item.points, 6), item.comment, item.is_level) for item in rubric.items]

        return listed(self) in (listed(other), listed(other.scaled_to(self.out_of)))

    def chosen(self, ids: Collection[str]) -> tuple[Item, ...]:
        """Those of the items that the rubric still has, in its order."""
        return tuple(item for item in self.items if item.id in ids)

    def can_score(self, ids: Collection[str]) -> bool:
        """Do enough of a mark's items remain? One that has lost its level says nothing of the answer's worth."""
        chosen = self.chosen(ids)
        if any(item.is_level and item.id in ids for item in self.deleted):
            return any(item.is_level for item in chosen)
        return bool(chosen) and set(ids) <= {item.id for item in (*self.items, *self.deleted)}

    def score(self, ids: Collection[str]) -> float:
        return clamped(self.start + sum(item.points for item in self.chosen(ids)), self.out_of)


def fault_in(rubric: Rubric) -> str:
    """Say why a rubric cannot be used, if it cannot."""
    comments = [text_fingerprint(item.comment) for item in rubric.items]
    if len(rubric.items) > MOST_ITEMS:
        return f"a rubric has at most {MOST_ITEMS} items. Delete one"
    if len(set(comments)) < len(comments):
        return "two items have the same comment. Reword one"
    for item in rubric.items:
        if not 0 < len(item.comment) <= LONGEST_COMMENT:
            return f"an item needs a comment of up to {LONGEST_COMMENT} characters, which the student reads"
        if not abs(item.points) <= rubric.out_of + 1e-9:
            return f"an item cannot be worth {item.points:g} of the question's {rubric.out_of:g} points"
    return ""
