"""The hidden field in which a form says whom it is for, and how they stood when it was made."""

import itertools
from collections.abc import Sequence
from typing import Any

import msgspec

from autograder.formats.text import as_text
from autograder.model.errors import Refusal
from autograder.record.judgements import Scored
from autograder.record.standing import Standing
from autograder.web.visit import Visit
from autograder.workflow.term.deadlines import deadline_version
from autograder.workflow.views.shown import Shown


def form_helpers() -> dict[str, Any]:
    """What the macros of forms.html need, for one page."""
    numbers = itertools.count()
    return {
        "shown_field": shown_field,
        "deadline_version": deadline_version,
        "as_text": as_text,
        "unique_id": lambda: f"dialog-{next(numbers)}",
    }


def shown_field(standings: Sequence[Standing], scores: Sequence[Scored] = ()) -> str:
    """`scores` are the questions that a form for one student bears on."""
    return msgspec.json.encode([Shown.of(standing, scores) for standing in standings]).decode()


def shown_in(visit: Visit) -> list[Shown]:
    try:
        return msgspec.json.decode(visit.text("shown"), type=list[Shown])
    except msgspec.DecodeError:
        raise Refusal("The form does not say which student it is for. Reload the page.") from None
