"""What feedback, the report and the export share: the graded class, and a note of what has gone out."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

import msgspec

from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Sent
from autograder.record.record import Record
from autograder.record.standing import Standing

FEEDBACK, EXPORT = "feedback", "export"


@dataclass(frozen=True)
class Sending:
    """The last time that feedback or a sheet went out."""

    at: datetime
    by: str
    is_current: bool  # whether all that it told is still so


def graded_standings(opened: AssignmentRecord) -> list[Standing]:
    """The class's standings. Refuses if there is nothing to return yet."""
    standings, name = opened.standings(), opened.facts.assignment
    if opened.terms.fault:
        raise Refusal(opened.terms.fault)
    if not any(standing.result for standing in standings):
        raise Refusal(
            f"Nothing is graded yet, or {name} has changed since it was graded. Run `autograder grade {name}` first."
        )
    return standings


def note_sent(record: Record, assignment: str, step: str, standings: list[Standing]) -> None:
    with record.assignment(assignment, []) as opened:
        last = last_sending(opened.facts, step, standings)
        if not (last and last.is_current):
            opened.facts.add(CLASS, Sent(step, _digest(step, standings)))


def last_sending(facts: ClassFacts, step: str, standings: list[Standing]) -> Sending | None:
    for entry in reversed(facts.entries(CLASS)):
        if isinstance(entry.fact, Sent) and entry.fact.step == step:
            return Sending(entry.at, entry.by, entry.fact.digest == _digest(step, standings))
    return None


def _digest(step: str, standings: list[Standing]) -> str:
    digest = hashlib.sha256()
    for each in standings:
        scores = [(scored.score, [judged.value for judged in scored.comments.values()]) for scored in each.scores]
        digest.update(ascii([each.person.id, str(each.status), each.total, each.handed_in, scores]).encode())
        if step == FEEDBACK:  # a page can change while every number stays
            digest.update(msgspec.json.encode([each.result, each.due, [scored.items for scored in each.scores]]))
            if each.group or each.slip_days_left is not None:
                digest.update(msgspec.json.encode([each.group, each.slip_days, each.slip_days_left]))
    return digest.hexdigest()
