"""Changes a question's rubric. Marks name their items, so every mark that used an item follows it."""

import dataclasses
import uuid
from collections.abc import Callable

from autograder.course.rubric import Guide, guides
from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.model.rubric import Item, Rubric, fault_in
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import CLASS
from autograder.record.facts import Judged, RubricSet, facts_of
from autograder.record.record import Record
from autograder.workflow.typed_text import checked_comment


def rubric_in_use(opened: AssignmentRecord, question: str) -> Rubric:
    """The question's rubric as it was last set. From its first use the record holds it, and not rubric.toml."""
    if question not in opened.facts.rubrics:
        first = _guide(opened, question).first_rubric()
        opened.facts.add(CLASS, RubricSet(question, first, first))
    return opened.facts.rubrics[question].rubric


def new_item(points: float, comment: str, is_level: bool = False) -> Item:
    return Item(uuid.uuid4().hex[:12], points, checked_comment(comment), is_level)


def add_item(record: Record, assignment: str, question: str, item: Item, was_deleted: bool = False) -> None:
    """Add a new item, or bring a deleted one back, and with it the marks that had it.

    A deleted one comes back as the rubric has kept it, since the points may have changed after it was shown.
    """

    def change(rubric: Rubric) -> Rubric:
        if rubric.chosen([item.id]):
            return rubric
        deleted = {each.id: each for each in rubric.deleted}
        if was_deleted and item.id not in deleted:
            raise Refusal("This item cannot be brought back. Add it as a new item.")
        added = deleted.pop(item.id, item)
        return dataclasses.replace(rubric, items=(*rubric.items, added), deleted=tuple(deleted.values()))

    with record.assignment(assignment, None if was_deleted else []) as opened:
        _change(opened, question, change)


def change_item(record: Record, assignment: str, question: str, shown: Item, changed: Item | None) -> None:
    """Change an item, or with None delete it. A mark that is left with no item waits for a person again."""

    def change(rubric: Rubric) -> Rubric:
        if shown not in rubric.items:
            raise Refusal("Someone has changed or deleted this item in the meantime. Check the item, and try again.")
        items = (changed if item == shown else item for item in rubric.items)
        deleted = rubric.deleted if changed else (*rubric.deleted, shown)
        return dataclasses.replace(rubric, items=tuple(filter(None, items)), deleted=deleted)

    with record.assignment(assignment) as opened:  # the whole class, so that nbgrader's tables follow
        _change(opened, question, change)


def set_deducting(record: Record, assignment: str, question: str, deducts: bool) -> None:
    """Have marks start from the question's points, or from zero. A level gives the same score as before."""

    def change(rubric: Rubric) -> Rubric:
        shift = rubric.start - (rubric.out_of if deducts else 0)
        shifted = rubric.with_points(lambda item: item.points + shift if item.is_level else item.points)
        return dataclasses.replace(shifted, deducts=deducts)

    with record.assignment(assignment) as opened:
        judgements = (each for key in opened.facts.keys for each in facts_of(Judged, opened.facts.entries(key)))
        if any(judged.items and judged.cell == question for judged in judgements):
            raise Refusal(
                "This rubric has already been used, so you cannot switch between adding and deducting points. "
                "Change its items instead."
            )
        _change(opened, question, change)


def _change(opened: AssignmentRecord, question: str, change: Callable[[Rubric], Rubric]) -> None:
    before = rubric_in_use(opened, question).scaled_to(_guide(opened, question).written.out_of)
    after = change(before)
    if fault := fault_in(after):
        raise Refusal(f"The rubric was not changed: {fault}.")
    if after != before:
        opened.facts.add(CLASS, RubricSet(question, after, opened.facts.rubrics[question].origin))


def _guide(opened: AssignmentRecord, question: str) -> Guide:
    course = opened.facts.course
    guide = guides(course, load_assignment(course, opened.facts.assignment)).get(question)
    if guide is None:
        raise Refusal(f"{question} is not marked by hand, so it has no rubric.")
    return guide
