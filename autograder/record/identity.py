"""Changes who is who: gives students new ids, and merges two records of one person."""

import contextlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from autograder.formats.folder import move_folder, remove
from autograder.model.person import Person
from autograder.record.attempts import Attempts
from autograder.record.class_facts import ClassFacts
from autograder.record.edits import ShownRows
from autograder.record.facts import Chosen, Contested, Extension, latest
from autograder.record.groups import share_work
from autograder.record.record import Record
from autograder.record.roster import Roster


def change_identities(
    record: Record, updated: Mapping[str, Person], new: list[Person], merges: Mapping[str, str], why: str
) -> None:
    """In one transaction: update students by key, enrol new ones, and merge each key of `merges` into its value.

    No id that anyone has before may be given to another. Work and marks follow their student.
    """
    with record.locks.writing():
        with record.roster() as roster:
            renamed = {key: roster.people[key].id for key in updated if roster.people[key].id != updated[key].id}
            # A folder may still lie under an old id that is now given to someone else.
            given = [person.id for person in (*updated.values(), *new) if person.id not in roster.keys]
            former = {roster.keys[student] for each in given for student in roster.directory.by_id(each)}
        affected = {*renamed, *merges, *merges.values(), *former}
        assignments = record.assignments() if affected else []
        _bring_into_step(record, assignments, affected)
        with record.roster() as roster:
            moves = _autograded_moves(record, assignments, renamed, updated)
            for key, person in updated.items():
                roster.enrol(person, key, why)
            for person in new:
                roster.enrol(person, why=why)
            roster.write_view()
            for key, into in merges.items():
                for name in assignments:
                    moves += _merge_assignment(record, roster, name, key, into)
                roster.merge(key, into, why)
        for folder, target in moves:
            _move(folder, target)
        _bring_into_step(record, assignments, affected)
        if merges:
            for name in assignments:
                share_work(record, name)


def _bring_into_step(record: Record, assignments: list[str], keys: set[str]) -> None:
    for name in assignments:
        record.read_in(name, keys)


def _autograded_moves(
    record: Record, assignments: list[str], old_ids: Mapping[str, str], updated: Mapping[str, Person]
) -> list[tuple[Path, Path | None]]:
    moves: list[tuple[Path, Path | None]] = []
    for name in assignments:
        for key, old in old_ids.items():
            moves.append((record.course.autograded(name, old), record.course.autograded(name, updated[key].id)))
            moves.append((record.course.feedback(name, old), None))
    return moves


def _merge_assignment(record: Record, roster: Roster, name: str, key: str, into: str) -> list[tuple[Path, Path | None]]:
    """Settle what the two records disagree on, and keep one set of nbgrader's rows. Returns the folders to move."""
    facts = ClassFacts(record.course, name, roster, [key, into])
    _settle_attempts(facts, into, facts.attempts(key), facts.attempts(into))
    one, other = latest(Extension, facts.entries(key)), latest(Extension, facts.entries(into))
    if one and other:
        later = max(one, other, key=lambda extension: extension.due or datetime.min)
        facts.add(into, later, "the later extension of two merged records")
    old_id, kept_id = facts.id_of(key), facts.id_of(into)
    rows = facts.gradebook.submissions(name, [old_id, kept_id])
    shown = facts.ledger.shown(ShownRows, name, "rows", [key, into])
    is_kept_graded = kept_id in rows and any(grade.auto_score is not None for grade in rows[kept_id].grades.values())
    is_kept_graded |= into in shown and shown[into].graded is not None
    takes_rows = old_id in rows and not is_kept_graded
    if dropped := rows.get(kept_id if takes_rows else old_id):
        facts.gradebook.delete_submission(dropped)
    facts.ledger.note_shown(name, "rows", {key: None, into: shown.get(key if takes_rows else into)})
    facts.ledger.note_shown(name, "folder", {key: None})
    target = record.course.autograded(name, kept_id) if takes_rows else None
    return [(record.course.autograded(name, old_id), target), (record.course.feedback(name, old_id), None)]


def _settle_attempts(facts: ClassFacts, into: str, one: Attempts, other: Attempts) -> None:
    """Record which attempt counts after a merge in which both records have attempts, or that a person must choose."""
    if Attempts() in (one, other):
        return
    counting = [attempts.counting for attempts in (one, other) if attempts.counting]
    is_disputed = one.is_undecided or other.is_undecided
    if len({attempt.work for attempt in counting}) <= 1 and not is_disputed:
        facts.add(
            into,
            Chosen(counting[0].work if counting else None, one.is_chosen or other.is_chosen),
            "the one attempt that counted before the merge",
        )
        return
    is_timed = all(arrival.time for arrival in (*one.arrivals(), *other.arrivals()))
    if is_disputed or one.is_chosen or other.is_chosen or not is_timed:
        facts.add(into, Contested())


def _move(folder: Path, target: Path | None) -> None:
    """Move a folder that can be rebuilt, or with no target delete it."""
    if target and folder.exists():
        if not (target.exists() and folder.samefile(target)):
            move_folder(folder, target)
    else:
        remove(folder)
    with contextlib.suppress(OSError):  # it may hold other assignments
        folder.parent.rmdir()
