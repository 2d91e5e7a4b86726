"""What feedback, the report and the export share: the graded class, and a note of what has gone out."""

import hashlib

from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import CLASS, ClassFacts
from autograder.record.facts import Sent, facts_of
from autograder.record.record import Record
from autograder.record.standing import Standing

FEEDBACK, EXPORT = "feedback", "export"


def graded_standings(opened: AssignmentRecord) -> list[Standing]:
    """The class's standings. Refuses if there is nothing to return yet."""
    standings, name = opened.standings(), opened.facts.assignment
    if opened.terms.fault:
        raise Refusal(opened.terms.fault)
    if not any(standing.result for standing in standings):
        raise Refusal(f"Nothing is graded yet, or {name} has changed since. Run `autograder grade {name}` first.")
    return standings


def note_sent(record: Record, assignment: str, step: str, standings: list[Standing]) -> None:
    with record.assignment(assignment, []) as opened:
        if not is_sent(opened.facts, step, standings):
            opened.facts.add(CLASS, Sent(step, _digest(standings)))


def is_sent(facts: ClassFacts, step: str, standings: list[Standing]) -> bool:
    """Was the step last run on these very standings?"""
    digests = [each.digest for each in facts_of(Sent, facts.entries(CLASS)) if each.step == step]
    return digests[-1:] == [_digest(standings)]


def _digest(standings: list[Standing]) -> str:
    digest = hashlib.sha256()
    for each in standings:
        scores = [(scored.score, [judged.value for judged in scored.comments.values()]) for scored in each.scores]
        digest.update(ascii([each.person.id, str(each.status), each.total, each.handed_in, scores]).encode())
    return digest.hexdigest()
