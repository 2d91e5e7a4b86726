"""Accepts scores that are held because the grader's surroundings may have cost points."""

from collections.abc import Collection

from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Accepted
from autograder.record.groups import team_of, with_same_work
from autograder.record.record import Record
from autograder.record.standing import Standing


def accept(record: Record, assignment: str, student: str | None, cause: str | None, reason: str) -> list[Standing]:
    """Accept one student's held score, or that of everyone whose only causes contain the text `cause`."""
    name = record.course.require(assignment)
    if not (student or cause):
        raise Refusal(
            "Say whose score to accept. "
            "Use --student ID for one student, or --cause TEXT for all who are held for one cause."
        )
    key = record.find(student, name) if student else None
    with record.assignment(name, team_of(record, name, key) if key else None) as opened:
        candidates = with_same_work(opened, [key]) if key else opened.standings()
        chosen = [each for each in candidates if each.obstacles and _is_only_about(each, cause or "")]
        if not chosen:
            whose = f"of {student} " if student else ""
            why = f"only because of {cause!r}" if cause else "because of something that the grader lacks"
            raise Refusal(f"No score {whose}is held {why}. Run `autograder status` to see what is held, and why.")
        return _accept(opened, chosen, reason)


def accept_students(record: Record, assignment: str, keys: Collection[str], reason: str) -> list[Standing]:
    """Accept the held scores of the students with these keys, and of their groups, whatever the causes."""
    name = record.course.require(assignment)
    with record.assignment(name, team_of(record, name, *keys)) as opened:
        return _accept(opened, [standing for standing in with_same_work(opened, keys) if standing.obstacles], reason)


def _accept(opened: AssignmentRecord, chosen: list[Standing], reason: str) -> list[Standing]:
    for standing in chosen:
        assert standing.attempt and standing.result
        opened.facts.add(standing.key, Accepted.of(standing.attempt.work, standing.result), reason)
    keys = {standing.key for standing in chosen}
    return [standing for standing in opened.standings() if standing.key in keys]


def _is_only_about(standing: Standing, cause: str) -> bool:
    return all(cause.casefold() in obstacle.need.casefold() for obstacle in standing.obstacles)
