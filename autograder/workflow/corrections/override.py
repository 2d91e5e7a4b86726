"""Corrects one student's marks by name: a score with a reason, extra credit, or a personal comment."""

import contextlib
from collections.abc import Iterator

from autograder.course.source import load_assignment
from autograder.model.cells import is_scored, points_of
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Kind, Overridden, Retracted, Seen, Way
from autograder.record.groups import team_of, with_same_work
from autograder.record.judgements import Scored, dismissals, is_for_answer, seen_in
from autograder.record.record import Record
from autograder.record.standing import Cause, Standing
from autograder.workflow.typed_text import checked_comment, checked_reason


def override_total(record: Record, assignment: str, student: str, score: float | None, reason: str) -> Standing:
    """Set the final score, which no late penalty then changes; None takes it back. It is for the present attempt."""
    name = record.course.require(assignment)
    masters = load_assignment(record.course, name).masters
    require_fitting(
        score, sum(points_of(cell) for master in masters for cell in master.cells if is_scored(cell)), reason
    )
    key = record.find(student, name)
    with record.assignment(name, [key]) as opened:
        standing = opened.standing(key)
        if standing.override != score or any(hold.cause is Cause.OUTDATED_OVERRIDE for hold in standing.holds):
            opened.facts.add(key, Overridden(standing.attempts.counting_work, score, opened.terms.points), reason)
        return opened.standing(key)


def override_question(
    record: Record, assignment: str, student: str, question: str, score: float | None, reason: str
) -> Standing:
    """Set the score of one question; None takes that back. It is for the present answer, and the whole group."""
    with _answer(record, assignment, student, question) as (opened, standing, scored):
        require_fitting(score, scored.question.points, reason)
        for member in with_same_work(opened, [standing.key]):
            if theirs := member.scored(scored.question.key):
                record_override(opened, member, theirs, score, reason)
        return opened.standing(standing.key)


def give_extra_credit(
    record: Record, assignment: str, student: str, question: str, points: float | None, reason: str
) -> Standing:
    """Add points to one question's score, in the place of any earlier extra credit. None takes it back."""
    with _answer(record, assignment, student, question) as (opened, standing, scored):
        if not checked_reason(reason):
            raise Refusal("Extra credit needs a reason. Give one.")
        if points is not None and not 0 <= points <= standing.max_score:
            raise Refusal(f"Extra credit must be between 0 and the assignment's {standing.max_score:g} points.")
        _judge(opened, standing, scored, Kind.EXTRA_CREDIT, points or None, reason)
        return opened.standing(standing.key)


def give_comment(record: Record, assignment: str, student: str, question: str, text: str) -> Standing:
    """Write the comment that this student alone reads on one question, in the place of any earlier one."""
    text = checked_comment(text)
    with _answer(record, assignment, student, question) as (opened, standing, scored):
        _judge(opened, standing, scored, Kind.COMMENT, text or None, "")
        return opened.standing(standing.key)


def drop_set_aside(record: Record, assignment: str, student: str, question: str) -> Standing:
    """Say that nothing which was given for an earlier answer to this question carries over to the present one."""
    with _answer(record, assignment, student, question) as (opened, standing, scored):
        for dismissal in dismissals(scored, standing.work):
            opened.facts.add(standing.key, dismissal, "it was given for an earlier answer")
        return opened.standing(standing.key)


@contextlib.contextmanager
def _answer(
    record: Record, assignment: str, student: str, question: str
) -> Iterator[tuple[AssignmentRecord, Standing, Scored]]:
    """A transaction on one student's graded answer to one question."""
    name = record.course.require(assignment)
    key = record.find(student, name)
    with record.assignment(name, team_of(record, name, key)) as opened:
        standing = opened.standing(key)
        if not standing.is_graded:
            raise Refusal(
                f"{standing.person.id} has no graded answers ({standing.status}). Run `autograder grade {name}` first, "
                "or remove --question to set the whole score."
            )
        yield opened, standing, _find(standing, question)


def _judge(
    opened: AssignmentRecord, standing: Standing, scored: Scored, kind: Kind, value: float | str | None, reason: str
) -> None:
    """Record extra credit or a comment by name, unless it is already so."""
    cell = scored.question.key
    present = (scored.comment or None) if kind is Kind.COMMENT else scored.extra_credit
    if value != present or any((old.kind, old.cell) == (kind, cell) for old in scored.outdated):
        opened.facts.add(standing.key, standing.judgement(scored, kind, value), reason)


def record_override(
    opened: AssignmentRecord, standing: Standing, scored: Scored, score: float | None, reason: str, batch: str = ""
) -> None:
    """Record the override of one graded answer, within the caller's transaction."""
    key, cell, work = standing.key, scored.question.key, standing.work
    for dismissal in dismissals(scored, work):
        opened.facts.add(key, dismissal, reason)
    seen = seen_in(scored.question, cell, work)
    if score is None:
        _take_back(opened, key, cell, seen, reason)
        return
    override = standing.judgement(scored, Kind.MARK, score, Way.OVERRIDE, batch)
    if (scored.mark, scored.marker) != (override, opened.facts.ledger.user):  # or else a command was merely repeated
        opened.facts.add(key, override, reason)


def _take_back(opened: AssignmentRecord, key: str, cell: str, seen: Seen, reason: str) -> None:
    """Undo the overrides of one answer, so that the mark or the automatic score beneath them counts again."""
    for entry in opened.facts.entries(key):
        fact = entry.fact
        if isinstance(fact, Judged) and (fact.way, fact.cell) == (Way.OVERRIDE, cell) and is_for_answer(fact, seen):
            opened.facts.add(key, Retracted(entry.number), reason)


def _find(standing: Standing, question: str) -> Scored:
    named = [scored for scored in standing.scores if question in (scored.question.id, scored.question.key)]
    if len(named) != 1:
        offered = [scored.question.key if named else scored.question.id for scored in named or standing.scores]
        raise Refusal(f"{question!r} does not name one question. Use one of: {', '.join(offered)}.")
    return named[0]


def require_fitting(score: float | None, points: float, reason: str) -> None:
    if not checked_reason(reason):
        raise Refusal('An override needs a reason, such as "regrade request".')
    if score is not None and not 0 <= score <= points + 1e-9:
        step = "To give more, add extra credit to a question on the student's page in the staff app."
        raise Refusal(f"{score:g} is not between 0 and the maximum of {points:g} points. {step}")
