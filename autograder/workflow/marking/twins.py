"""Passes a mark on to an identical answer that came later or was kept apart, and has the copy follow that mark."""

from collections import defaultdict
from collections.abc import Collection

import msgspec

from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Kind, Retracted, Way
from autograder.record.judgements import Scored, number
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
        return _pass_on(opened, answers[0].scored.question.key)


def holders_of_copies(record: Record, entries: Collection[int]) -> set[str]:
    """The keys of the students to whom a mark among these entries was passed on."""
    later = record.entries_after(min(entries)) if entries else []
    return {entry.student for entry in later if isinstance(entry.fact, Judged) and entry.fact.copy_of in entries}


def renew_copies(opened: AssignmentRecord, question: str, replaced: Collection[int]) -> None:
    """Take back the copies of the marks in these entries, and pass on the marks that now stand in their place."""
    is_any_retracted = False
    for standing in opened.standings():
        scored = standing.scored(question)
        if scored and scored.mark and scored.mark.copy_of in replaced:
            opened.facts.add(standing.key, Retracted(scored.mark_entry), "the identical answer's mark has changed")
            is_any_retracted = True
    if is_any_retracted:
        _pass_on(opened, question)


def _pass_on(opened: AssignmentRecord, question: str) -> int:
    column = [(standing, scored) for standing in opened.standings() if (scored := standing.scored(question))]
    originals: dict[str, dict[object, Scored]] = defaultdict(dict)  # by answer, and then by mark
    for _, scored in column:
        if _is_blind(scored) and scored.mark and not scored.mark.copy_of:
            originals[answer_id(scored.question)][scored.mark.value, scored.items] = scored
    passed = 0
    for standing, scored in column:
        twins = list(originals[answer_id(scored.question)].values())
        if scored.score is None and not scored.outdated and standing.override is None and len(twins) == 1:
            [twin] = twins
            judged = standing.judgement(scored, Kind.MARK, number(twin.mark), Way.BLIND)
            copy = msgspec.structs.replace(judged, items=tuple(item.id for item in twin.items), copy_of=twin.mark_entry)
            opened.facts.add(standing.key, copy, "the mark of an identical answer", twin.marker)
            passed += 1
    return passed


def _is_blind(scored: Scored) -> bool:
    return scored.mark is not None and scored.mark.way is Way.BLIND and scored.question.by_hand
