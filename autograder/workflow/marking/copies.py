"""Passes a mark on to an identical answer that came later or was kept apart, and has the copy follow that mark."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import msgspec

from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Kind, Retracted, Way
from autograder.record.judgements import Scored, is_for_answer, number, seen_in
from autograder.record.record import Record
from autograder.record.versions import answer_id
from autograder.workflow.marking.answers import Answer


def pass_marks_on(record: Record, assignment: str, answers: list[Answer]) -> int:
    """Give each unmarked one of these answers to a question the mark of an identical one. Returns how many got one.

    Only a mark that was given with names hidden passes on, and never a comment.
    """
    unmarked = {answer.id for answer in answers if answer.scored.score is None}
    shared = unmarked & {answer.id for answer in answers if _is_blind(answer.scored)}
    if not shared:
        return 0
    students = [key for answer in answers if answer.id in shared for key in answer.students]
    with record.assignment(assignment, students) as opened:
        return _pass_on(opened, answers[0].scored.question.key, opened.facts.keys)


def holders_of_copies(record: Record, assignment: str, question: str) -> set[str]:
    """The keys of the students to whom a mark for this question was ever passed on."""
    copies = record.entries_with(assignment, "copy_of")
    return {entry.student for entry in copies if isinstance(entry.fact, Judged) and entry.fact.cell == question}


def blind_marks(opened: AssignmentRecord, question: str, key: str) -> dict[int, Judged]:
    """The marks in force that the student got with names hidden, for any of their answers, by entry number."""
    return {
        entry.number: mark
        for entry in opened.facts.entries(key)
        if isinstance(mark := entry.fact, Judged)
        and (mark.kind, mark.cell, mark.way) == (Kind.MARK, question, Way.BLIND)
    }


def retract_copies(opened: AssignmentRecord, question: str, before: Mapping[str, dict[int, Judged]]) -> set[str]:
    """Take back every copy for an answer whose blind mark has changed, and return the keys of those who had one.

    `before` holds the `blind_marks` of the students who were marked. A copy goes too if it does not count just now, as
    beneath an override or while a resubmission waits to be graded, since it could count again.
    """
    changed = {key for key, marks in before.items() if marks and marks != blind_marks(opened, question, key)}
    answers = set()
    for key in changed:
        standing = opened.standing(key)
        if scored := standing.scored(question):
            now = seen_in(scored.question, question, standing.work)
            answers |= {now, *(mark.seen for mark in before[key].values() if is_for_answer(mark, now))}
    holders = set()
    for key in sorted(set(opened.facts.keys) - changed):
        for entry, mark in blind_marks(opened, question, key).items():
            if mark.copy_of and any(is_for_answer(mark, seen) for seen in answers):
                opened.facts.add(key, Retracted(entry), "the identical answer's mark has changed")
                holders.add(key)
    return holders


def renew_copies(record: Record, assignment: str, question: str, holders: Collection[str]) -> None:
    """Pass a mark on to these students again. The whole class is read, since all identical answers must agree."""
    if holders:
        with record.assignment(assignment) as opened:
            _pass_on(opened, question, holders)


def _pass_on(opened: AssignmentRecord, question: str, students: Collection[str]) -> int:
    column = [(standing, scored) for standing in opened.standings() if (scored := standing.scored(question))]
    originals: dict[str, dict[object, Scored]] = defaultdict(dict)  # by answer, and then by mark
    for _, scored in column:
        if _is_blind(scored) and scored.mark and not scored.mark.copy_of:
            originals[answer_id(scored.question)][scored.mark.value, scored.items] = scored
    passed = 0
    for standing, scored in column:
        candidates = list(originals[answer_id(scored.question)].values())
        is_unmarked = scored.score is None and not scored.outdated and standing.override is None
        if standing.key in students and is_unmarked and len(candidates) == 1:
            [original] = candidates
            judged = standing.judgement(scored, Kind.MARK, number(original.mark), Way.BLIND)
            copy = msgspec.structs.replace(
                judged, items=tuple(item.id for item in original.items), copy_of=original.mark_entry
            )
            opened.facts.add(standing.key, copy, "the mark of an identical answer", original.marker)
            passed += 1
    return passed


def _is_blind(scored: Scored) -> bool:
    return scored.mark is not None and scored.mark.way is Way.BLIND and scored.question.by_hand
