"""Sets one student's score by hand, with a reason: for one question, or for the whole assignment."""

from autograder.course.source import load_assignment
from autograder.model.cells import is_scored, points_of
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Kind, Overridden, Retracted, Seen, Way
from autograder.record.judgements import Scored, applies, dismissals, number, seen_in
from autograder.record.record import Record
from autograder.record.standing import Cause, Standing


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
            opened.facts.add(key, Overridden(standing.attempts.counting_work, score), reason)
        return opened.standing(key)


def override_question(
    record: Record, assignment: str, student: str, question: str, score: float | None, reason: str
) -> Standing:
    """Set the score of one question; None takes that back. It is for the present answer."""
    name = record.course.require(assignment)
    key = record.find(student, name)
    with record.assignment(name, [key]) as opened:
        standing = opened.standing(key)
        if not (standing.attempt and standing.is_graded):
            raise Refusal(
                f"{standing.person.id} has no graded answers ({standing.status}). Run `autograder grade {name}` first, "
                "or leave --question out to set the whole score."
            )
        scored = _find(standing, question)
        require_fitting(score, scored.question.points, reason)
        record_override(opened, standing, scored, score, reason)
        return opened.standing(key)


def record_override(
    opened: AssignmentRecord, standing: Standing, scored: Scored, score: float | None, reason: str, batch: str = ""
) -> None:
    """Record the override of one graded answer, within the caller's transaction."""
    assert standing.attempt
    key, cell, work = standing.key, scored.question.key, standing.attempt.work
    for dismissal in dismissals(scored, work):
        opened.facts.add(key, dismissal, reason)
    seen = seen_in(scored.question, cell, work)
    if score is None:
        _take_back(opened, key, cell, seen, reason)
    elif not (scored.mark and scored.mark.way is Way.OVERRIDE and number(scored.mark) == score):
        opened.facts.add(key, Judged(Kind.MARK, cell, seen, score, Way.OVERRIDE, batch=batch), reason)


def _take_back(opened: AssignmentRecord, key: str, cell: str, seen: Seen, reason: str) -> None:
    """Undo the overrides of one answer, so that the mark or the automatic score beneath them counts again."""
    for entry in opened.facts.entries(key):
        fact = entry.fact
        if isinstance(fact, Judged) and (fact.way, fact.cell) == (Way.OVERRIDE, cell) and applies(fact, seen):
            opened.facts.add(key, Retracted(entry.number), reason)


def _find(standing: Standing, question: str) -> Scored:
    named = [scored for scored in standing.scores if question in (scored.question.id, scored.question.key)]
    if len(named) != 1:
        offered = [scored.question.key if named else scored.question.id for scored in named or standing.scores]
        raise Refusal(f"{question!r} does not name one question. Use one of: {', '.join(offered)}.")
    return named[0]


def require_fitting(score: float | None, points: float, reason: str) -> None:
    if not reason.strip():
        raise Refusal('An override needs a reason, such as --reason "regrade request".')
    if score is not None and not 0 <= score <= points + 1e-9:
        raise Refusal(f"{score:g} is not between 0 and the {points:g} points. For extra credit, use Formgrader.")
