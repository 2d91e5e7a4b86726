"""Changing the rubric from the marking page."""

import msgspec

from autograder.formats.text import as_number, signed
from autograder.model.errors import Refusal
from autograder.model.rubric import Item
from autograder.web.routes import Reply, action
from autograder.web.screens.marking import refreshed_state
from autograder.web.visit import Visit
from autograder.workflow.marking.rubrics import add_item, change_item, new_item, set_deducting


class Edit(msgspec.Struct):
    shown: Item | None = None  # None for a new item
    points: str = ""  # as typed
    comment: str = ""
    is_level: bool = False
    deducts: bool = False  # how the rubric on screen counts


@action("rubric/item")
def save_item(visit: Visit) -> Reply:
    edit, question = visit.message(Edit), visit.text("question")
    if edit.shown is None:
        item = new_item(_points(edit), edit.comment, edit.is_level)
        add_item(visit.record, visit.assignment, question, item)
    else:
        item = Item(edit.shown.id, _points(edit), edit.comment.strip(), edit.is_level)
        change_item(visit.record, visit.assignment, question, edit.shown, item)
    return refreshed_state(visit) | {"item": item.id}


@action("rubric/delete")
def delete_item(visit: Visit) -> Reply:
    change_item(visit.record, visit.assignment, visit.text("question"), visit.message(Item), None)
    return refreshed_state(visit)


@action("rubric/restore")
def restore_item(visit: Visit) -> Reply:
    add_item(visit.record, visit.assignment, visit.text("question"), visit.message(Item), was_deleted=True)
    return refreshed_state(visit)


@action("rubric/counting")
def change_counting(visit: Visit) -> Reply:
    set_deducting(visit.record, visit.assignment, visit.text("question"), visit.message(bool))
    return refreshed_state(visit)


def _points(edit: Edit) -> float:
    """A number without a sign goes the rubric's way: it is a deduction in one that deducts."""
    typed = edit.points.replace(" ", "").replace("−", "-")
    if edit.shown and typed == signed(edit.shown.points):
        return edit.shown.points  # with all its digits
    sign = typed[:1] if typed[:1] in ("+", "-") else ""
    size = as_number(typed.removeprefix(sign))
    if size is None:
        raise Refusal(f"{edit.points!r} is not a number of points. Type a number such as 1, 0.5 or -1.")
    return 0.0 - size if sign == "-" or (edit.deducts and not sign) else size
