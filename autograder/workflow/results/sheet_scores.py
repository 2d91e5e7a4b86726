"""Chooses the score that goes out for each student. Only a final one does, unless staff ask for zeros."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from autograder.formats.dates import now
from autograder.formats.text import some
from autograder.model.digests import short_digest
from autograder.model.person import Person
from autograder.model.result import Status
from autograder.model.zero import Zero
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.left_out import unsettled
from autograder.record.standing import Standing, State
from autograder.workflow.advice import Findings
from autograder.workflow.attention import (
    deadline_concerns,
    held_by_obstacles,
    unknown_senders,
    unlikely_marks,
    why_held,
)
from autograder.workflow.collecting.collect import waiting_in_exchange
from autograder.workflow.collecting.download_terms import doubts_of_missing
from autograder.workflow.remote.connection import linked_lms
from autograder.workflow.results.returning import graded_standings

# Why a score is blank, where the student's status does not say it.
NOT_DUE, NEWER_WORK = "not yet due", "newer work to collect"
NEEDS_NOBODY = {State.MISSING, State.EXCUSED, NOT_DUE}  # the causes of a blank that staff need not act on


@dataclass
class GradeSheet(Findings):
    """One assignment's scores for a sheet, and then the sheet's content and what it lacks."""

    standings: list[Standing]
    into: Path | None
    content: bytes = b""
    column: str = ""  # the heading of the one that was filled in an LMS's sheet
    filled: int = 0
    left_blank: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # students, by cause
    notes: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)  # to write, by the student's id
    why_blank: dict[str, str] = field(default_factory=dict)  # for each score that is None, by the student's id
    dropped: list[Person] = field(default_factory=list)  # an LMS's sheet may still have their rows
    excused_in_sheet: list[str] = field(default_factory=list)  # the keys of those whom only the LMS's sheet excused

    @property
    def is_complete(self) -> bool:
        """Is there nothing left for staff to do? Work that is missing, excused or not yet due may be blank."""
        return not (self.problems or self.concerns) and set(self.left_blank) <= NEEDS_NOBODY

    @property
    def version(self) -> str:
        """A digest of the scores and of all that is told of them. A workbook's bytes also hold the time."""
        scores = [(each.person.id, each.total, [scored.score for scored in each.scores]) for each in self.standings]
        return short_digest(scores, self.column, self.filled, dict(self.left_blank), self.notes, self.for_terminal)


def score_file(opened: AssignmentRecord, zero: Collection[Zero]) -> GradeSheet:
    """As `score_sheet`, for a file. Unlike sending, that does not ask a connected LMS whether work waits there."""
    sheet, lms = score_sheet(opened, zero), linked_lms(opened.facts.course, opened.facts.assignment)
    zeros = [each.person.id for each in sheet.standings if not each.attempt and sheet.scores[each.person.id] == 0]
    if lms and zeros and Zero.MISSING in zero:
        what = (
            f"they were written as 0, but their work may be waiting in {lms}. "
            f"Collect first, or send the grades to {lms} instead."
        )
        sheet.problems.append((some(zeros), what))
    return sheet


def score_sheet(opened: AssignmentRecord, zero: Collection[Zero]) -> GradeSheet:
    """A sheet with the score to write for each student, and with no content yet."""
    sheet = GradeSheet(graded_standings(opened), None, assignment=opened.facts.assignment)
    sheet.dropped = [person for key, person in opened.roster.people.items() if key in opened.roster.dropped]
    sheet.concerns += unknown_senders(unsettled(opened.facts))
    if sheet.concerns and Zero.MISSING in zero:
        zero = set(zero) - {Zero.MISSING}
        sheet.notes.append("Missing work does not count as 0 until you have said whose each left-out file is.")
    is_anyone_missing = any(standing.state is State.MISSING for standing in sheet.standings)
    if Zero.MISSING in zero and is_anyone_missing and (doubts := doubts_of_missing(sheet.assignment, sheet.standings)):
        zero = set(zero) - {Zero.MISSING}
        sheet.problems += doubts
        sheet.notes.append(
            "Missing work does not count as 0 until it is known which students the collected work belongs to."
        )
    sheet.concerns += deadline_concerns(opened.terms, sheet.standings)
    sheet.concerns += unlikely_marks(sheet.standings) + held_by_obstacles(sheet.standings)
    sheet.scores = {standing.person.id: _score(opened, standing, zero, sheet) for standing in sheet.standings}
    if Zero.MISSING in zero and (early := [each.person.id for each in sheet.standings if _is_not_yet_due(each)]):
        sheet.notes.append(f"These students get no 0 yet, because their deadline has not passed: {some(early)}.")
    if waiting := _with_teammates(waiting_in_exchange(opened), sheet.standings):
        sheet.scores |= dict.fromkeys(sheet.scores.keys() & set(waiting))  # a login may be on no roster
        sheet.problems.append(
            (some(waiting), "the score is left blank, because newer work is in the exchange. Collect it first.")
        )
    _explain_blanks(sheet, NEWER_WORK)
    return sheet


def blank_sheet(assignment: str, standings: list[Standing]) -> GradeSheet:
    """A sheet with no scores, for an assignment that is not graded."""
    scores = dict.fromkeys(standing.person.id for standing in standings)
    sheet = GradeSheet(standings, None, scores=scores, assignment=assignment)
    _explain_blanks(sheet, State.UNGRADED)
    return sheet


def _explain_blanks(sheet: GradeSheet, if_final: str) -> None:
    """Note why each blank score is blank: the student's status, or `if_final` for one who has a final score."""
    for standing in sheet.standings:
        student = standing.person.id
        if sheet.scores[student] is not None:
            continue
        if _is_not_yet_due(standing):
            sheet.why_blank[student] = NOT_DUE
        elif standing.state is State.FINAL:
            sheet.why_blank[student] = str(if_final)
        else:
            sheet.why_blank[student] = str(standing.status)


def _score(opened: AssignmentRecord, standing: Standing, zero: Collection[Zero], sheet: GradeSheet) -> float | None:
    if standing.state is State.EXCUSED:
        return None
    sheet.concerns += why_held(standing, standing.holds)
    if standing.state is State.UNMARKED and Zero.UNMARKED in zero and not standing.is_untimed:
        return standing.total
    if standing.status == Status.UNREADABLE and Zero.UNREADABLE in zero:
        return 0
    if standing.state is State.MISSING and Zero.MISSING in zero:
        if _is_not_yet_due(standing):
            return None
        doubts = opened.may_be_work_of(standing.key)
        sheet.concerns += why_held(standing, doubts)
        return None if doubts else 0
    return standing.final_score


def _with_teammates(students: Collection[str], standings: list[Standing]) -> list[str]:
    """These ids, and those of everyone who is in a group with one of them."""
    groups = {each.group for each in standings if each.person.id in students} - {""}
    return sorted({*students, *(each.person.id for each in standings if each.group in groups)})


def _is_not_yet_due(standing: Standing) -> bool:
    """Has the student handed in nothing, with their own deadline or some of their slip days still to come?"""
    if standing.state is not State.MISSING or standing.due is None:
        return False
    return standing.due > now() - timedelta(days=standing.slip_days_left or 0)


def note_score(sheet: GradeSheet, student: str) -> None:
    """Count the student's score as written, or list them as left blank."""
    if sheet.scores[student] is None:
        sheet.left_blank[sheet.why_blank[student]].append(student)
    else:
        sheet.filled += 1
