"""Keeps a form on an old page from acting on work that its user has not seen, or from undoing a colleague's change."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autograder.formats.dates import in_short
from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Retracted
from autograder.record.judgements import Scored
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.versions import version_of
from autograder.workflow.views.history import events_of


@dataclass(frozen=True)
class Shown:
    """How one student stood when a form was made."""

    key: str
    version: str  # of all but the marks
    questions: dict[str, str]  # the version of each question that the form bears on, by its key

    @classmethod
    def of(cls, standing: Standing, scores: Iterable[Scored] = ()) -> "Shown":
        return cls(standing.key, _version(standing), {scored.question.key: version_of(scored) for scored in scores})


@contextlib.contextmanager
def unless_changed(record: Record, assignment: str, shown: Sequence[Shown]) -> Iterator[list[Standing]]:
    """Refuse unless these students still stand as they were shown. No other command writes until the block ends."""
    with record.locks.writing():
        with record.roster() as roster:
            if not shown or any(each.key not in roster.people for each in shown):
                raise Refusal("Nothing was saved, because this student's record no longer exists. Reload the page.")
        with record.assignment(assignment, [each.key for each in shown]) as opened:
            standings = [opened.standing(each.key) for each in shown]
            changes = (_change(opened, *pair) for pair in zip(standings, shown, strict=True))
            change = next(filter(None, changes), "")
        if change:
            raise Refusal(f"Nothing was saved. {change} Reload the page, and look again.")
        yield standings


def _version(standing: Standing) -> str:
    attempts, result = standing.attempts, standing.result
    work = [list(attempts.by_work), attempts.counting_work, attempts.is_chosen, standing.holds]
    graded = result and [result.status, result.score, result.obstacles]
    parts = [work, graded, standing.override, standing.extension, standing.handed_in]
    return short_digest(*parts, standing.group, standing.is_excused)


def _change(opened: AssignmentRecord, standing: Standing, shown: Shown) -> str:
    """What is not as it was shown, and who changed it last; or nothing."""
    scores = [scored for scored in standing.scores if scored.question.key in shown.questions]
    if Shown.of(standing, scores) == shown:
        return ""
    entries = opened.facts.entries(standing.key)
    if _version(standing) == shown.version:
        changed = [scored for scored in scores if version_of(scored) != shown.questions[scored.question.key]]
        judgements = {number for scored in changed for number in scored.entries}
        numbers = {each.number for each in entries if each.number in judgements or isinstance(each.fact, Retracted)}
    else:
        numbers = {each.number for each in entries if not isinstance(each.fact, Judged | Retracted)}
    zone = opened.facts.course.zone
    change = f"The record of {standing.person.id} has changed since this page was loaded."
    for event in reversed(events_of(opened.roster, standing.key, {opened.facts.assignment: standing}, zone)):
        if event.number in numbers:
            return f"{change} The latest change was made by {event.by} at {in_short(event.at, zone)}: {event.what}."
    return change
