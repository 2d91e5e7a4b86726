"""Writes the grades as a sheet. Only a final score is ever written, unless staff ask for zeros."""

import csv
import hashlib
import io
import itertools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from autograder.formats.dates import now
from autograder.formats.folder import replace_file
from autograder.formats.sheet import LARGEST_MB, as_cell
from autograder.formats.text import as_number, as_text, count, some
from autograder.lms.base import GradeColumn, Lms
from autograder.lms.canvas import CANVAS
from autograder.lms.class_list import ClassList
from autograder.lms.grade_cells import GradeCells
from autograder.lms.grade_sheet import filled_in, find_column, is_excusal, match_rows
from autograder.model.digests import short_digest
from autograder.model.directory import Directory
from autograder.model.errors import Refusal
from autograder.model.limits import MB
from autograder.model.names import run_together
from autograder.model.person import Person
from autograder.model.result import Status, labels
from autograder.record import facts
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.class_facts import CLASS
from autograder.record.ledger import Ledger
from autograder.record.left_out import unsettled
from autograder.record.record import Record
from autograder.record.standing import Standing, State
from autograder.workflow.advice import Findings
from autograder.workflow.attention import (
    deadline_concerns,
    held_by_obstacles,
    unknown_senders,
    unlikely_marks,
    why_held,
)
from autograder.workflow.collect import waiting_in_exchange
from autograder.workflow.download_terms import doubts_of_missing
from autograder.workflow.remote.connection import linked_lms
from autograder.workflow.returning import EXPORT, graded_standings, note_sent
from autograder.workflow.term.excusals import set_excused


@dataclass
class GradeSheet(Findings):
    standings: list[Standing]
    into: Path | None
    content: bytes = b""
    column: str = ""  # the heading of the one that was filled in an LMS's sheet
    filled: int = 0
    left_blank: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # students, by cause
    notes: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)  # to write, by the student's id
    dropped: list[Person] = field(default_factory=list)  # an LMS's sheet may still have their rows
    excused_in_sheet: list[str] = field(default_factory=list)  # the keys of those whom only the LMS's sheet excused

    @property
    def is_complete(self) -> bool:
        """Is all that is blank merely missing or excused?"""
        return not (self.problems or self.concerns) and set(self.left_blank) <= {State.MISSING, State.EXCUSED}

    @property
    def version(self) -> str:
        """A digest of the scores and of all that is told of them. A workbook's bytes also hold the time."""
        scores = [(each.person.id, each.total, [scored.score for scored in each.scores]) for each in self.standings]
        return short_digest(scores, self.column, self.filled, dict(self.left_blank), self.notes, self.for_terminal)


def make_sheet(
    record: Record,
    assignment: str,
    into: Path | None = None,
    column: str | None = None,
    zero: Collection[str] = (),
    scale: str = "",
) -> GradeSheet:
    """A plain CSV, or a copy of an LMS's sheet with one column filled in.

    `zero` may hold "missing", "unreadable" and "unmarked", to count such work as 0. A grader error is never a zero.
    """
    name = record.course.require(assignment)
    if column and not into:
        raise Refusal("--column names a column of the sheet that --into gives. Add --into, or leave it out.")
    if scale and not into:
        raise Refusal("--scale is for the sheet that --into gives. Add --into, or leave it out.")
    listing = ClassList(into) if into else None
    with record.assignment(name) as opened:
        sheet = score_file(opened, zero)
    sheet.into = into
    if listing:
        fill_in(record, sheet, listing, column, scale)
    else:
        _write_plain(sheet, sheet.scores)
    return sheet


def score_file(opened: AssignmentRecord, zero: Collection[str]) -> GradeSheet:
    """As `score_sheet`, for a file. Unlike sending, that does not ask a connected LMS whether work waits there."""
    sheet, lms = score_sheet(opened, zero), linked_lms(opened.facts.course, opened.facts.assignment)
    zeros = [each.person.id for each in sheet.standings if not each.attempt and sheet.scores[each.person.id] == 0]
    if lms and zeros and "missing" in zero:
        what = f"written as 0, but {lms} was not asked whether their work has come. Collect first, or send the grades."
        sheet.problems.append((some(zeros), what))
    return sheet


def score_sheet(opened: AssignmentRecord, zero: Collection[str]) -> GradeSheet:
    """A sheet with the score to write for each student, and with no content yet."""
    sheet = GradeSheet(graded_standings(opened), None, assignment=opened.facts.assignment)
    sheet.dropped = [person for key, person in opened.roster.people.items() if key in opened.roster.dropped]
    sheet.concerns += unknown_senders(unsettled(opened.facts))
    if sheet.concerns and "missing" in zero:
        zero = set(zero) - {"missing"}
        sheet.notes.append("Missing work does not count as 0 until you have said whose each left-out file is.")
    is_anyone_missing = any(standing.state is State.MISSING for standing in sheet.standings)
    if "missing" in zero and is_anyone_missing and (doubts := doubts_of_missing(sheet.assignment, sheet.standings)):
        zero = set(zero) - {"missing"}
        sheet.problems += doubts
        sheet.notes.append("Missing work does not count as 0 until it is known who has a part in the work that came.")
    sheet.concerns += deadline_concerns(opened.terms, sheet.standings)
    sheet.concerns += unlikely_marks(sheet.standings) + held_by_obstacles(sheet.standings)
    sheet.scores = {standing.person.id: _score(opened, standing, zero, sheet) for standing in sheet.standings}
    if "missing" in zero and (early := [each.person.id for each in sheet.standings if is_not_yet_due(each)]):
        sheet.notes.append(f"These get no 0 yet, since their deadline is still to come: {some(early)}.")
    if waiting := with_teammates(waiting_in_exchange(opened), sheet.standings):
        sheet.scores |= dict.fromkeys(waiting)
        sheet.problems.append((some(waiting), "left blank, since newer work is in the exchange. Collect it first."))
    return sheet


def fill_in(record: Record, sheet: GradeSheet, listing: ClassList, column: str | None = None, scale: str = "") -> None:
    """Make the content a copy of an LMS's sheet with the scores in it. Only students in `scores` are touched."""
    _fill_in(sheet, listing, _safe_column(record, sheet, listing, column), scale)


def save_sheet(record: Record, sheet: GradeSheet, output: Path | None = None) -> Path:
    """Write an assignment's sheet to a file, and note that its grades have gone out."""
    with record.locks.writing():
        path = write_sheet(record, sheet, sheet.assignment, output)
        note_exported(record, sheet)
    return path


def note_exported(record: Record, sheet: GradeSheet) -> None:
    """Note that the sheet's grades have gone out, and record as excused those who have EX in it."""
    standings = sheet.standings
    if sheet.excused_in_sheet:
        if freed := [each.person.id for each in standings if each.key in sheet.excused_in_sheet and each.slip_days]:
            what = "the excusal gives slip days back, which may raise a later score. Export the later ones again."
            sheet.problems.append((some(freed), what))
        sheet.problems += set_excused(record, sheet.assignment, dict.fromkeys(sheet.excused_in_sheet, True), CANVAS)
        with record.assignment(sheet.assignment) as opened:
            standings = opened.standings()
    note_sent(record, sheet.assignment, EXPORT, standings)


def write_sheet(record: Record, sheet: GradeSheet, stem: str, output: Path | None) -> Path:
    """Write the sheet to a file, by default in outbox/. The only file that it replaces is an unchanged export."""
    suffix = sheet.into.suffix if sheet.into else ".csv"
    path = output or record.course.outbox / f"{stem}-grades{suffix}"
    if path.suffix.lower() in (".xlsx", ".xls") and path.suffix.lower() != suffix.lower():
        raise Refusal(f"The grades are written as {suffix}. Name the file {path.with_suffix(suffix).name}.")
    with record.roster() as roster:
        if not _may_replace(roster.ledger, sheet, path):
            if output:
                command = f"export {sheet.assignment}".strip()
                raise Refusal(
                    f"{path} is not a sheet that `{command}` wrote, or it was changed since, "
                    "so it stays. Move it away, or name another file. To fill in an LMS's sheet, use --into."
                )
            sheet.notes.append(
                f"The file that was there may have been changed, and is kept as {_set_aside(path).name}."
            )
        exported = facts.facts_of(facts.Exported, roster.ledger.entries(sheet.assignment, [CLASS]))
        if _digest(sheet.content) not in exported:
            roster.ledger.append(sheet.assignment, CLASS, _digest(sheet.content), "", "")
    if path.exists() and not path.is_file():  # such as a pipe
        path.write_bytes(sheet.content)
    else:
        replace_file(path.resolve(), sheet.content)
    return path


def save_if_unchanged(
    record: Record,
    assignment: str,
    into: Path | None,
    column: str | None,
    zero: Collection[str],
    seen: str,
    scale: str = "",
) -> tuple[GradeSheet, Path | None]:
    """Make the sheet, and save it only if `seen` is its version. Nothing can change between the two."""
    with record.locks.writing():
        sheet = make_sheet(record, assignment, into, column, zero, scale)
        return sheet, save_sheet(record, sheet) if seen == sheet.version else None


def grade_columns(path: Path) -> list[str]:
    """The headings of the columns that can be filled in an LMS's sheet."""
    listing = ClassList(path)
    return [listing.sheet.headings[column.index] for column in listing.grade_columns()]


def _may_replace(ledger: Ledger, sheet: GradeSheet, path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return True
    entries = ledger.entries(sheet.assignment, [CLASS])
    if sheet.into and path.samefile(sheet.into):  # any assignment's export will do, since its other columns are kept
        entries = ledger.entries(None, [CLASS])
    return _digest_of(path) in (*facts.facts_of(facts.Exported, entries), _digest(sheet.content))


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _digest(content: bytes) -> facts.Exported:
    return facts.Exported(hashlib.sha256(content).hexdigest())


def _digest_of(path: Path) -> facts.Exported:
    with path.open("rb") as file:
        return _digest(file.read(2 * LARGEST_MB * MB))


def _score(opened: AssignmentRecord, standing: Standing, zero: Collection[str], sheet: GradeSheet) -> float | None:
    if standing.state is State.EXCUSED:
        return None
    sheet.concerns += why_held(standing, standing.holds)
    if standing.state is State.UNMARKED and "unmarked" in zero and not standing.is_untimed:
        return standing.total
    if standing.status == Status.UNREADABLE and "unreadable" in zero:
        return 0
    if standing.state is State.MISSING and "missing" in zero:
        if is_not_yet_due(standing):
            return None
        doubts = opened.may_be_work_of(standing.key)
        sheet.concerns += why_held(standing, doubts)
        return None if doubts else 0
    return standing.final_score


def with_teammates(students: Collection[str], standings: list[Standing]) -> list[str]:
    """These ids, and those of everyone who is in a group with one of them."""
    groups = {each.group for each in standings if each.person.id in students} - {""}
    return sorted({*students, *(each.person.id for each in standings if each.group in groups)})


def is_not_yet_due(standing: Standing) -> bool:
    """Has the student handed in nothing, with their own deadline or some of their slip days still to come?"""
    if standing.state is not State.MISSING or standing.due is None:
        return False
    return standing.due > now() - timedelta(days=standing.slip_days_left or 0)


def _note(sheet: GradeSheet, standing: Standing, score: float | None) -> None:
    if score is None:
        sheet.left_blank[standing.status].append(standing.person.id)
    else:
        sheet.filled += 1


def _write_plain(sheet: GradeSheet, scores: dict[str, float | None]) -> None:
    questions = next((each.result.questions for each in sheet.standings if each.result and each.scores), ())
    columns, maximum = labels(questions), sum(question.points for question in questions)
    text = io.StringIO()
    writer = csv.writer(text)
    head = ["student_id", "last_name", "first_name", "email", "status", "score", "max_score", "late_penalty"]
    writer.writerow([*head, *map(as_cell, columns.values())])
    for standing in sheet.standings:
        person, score = standing.person, scores[standing.person.id]
        _note(sheet, standing, score)
        by_question = {scored.question.key: scored.score for scored in standing.scores if not scored.is_waiting}
        numbers = [score, maximum or None, None if score is None else standing.penalty, *map(by_question.get, columns)]
        about = map(as_cell, (person.id, person.last_name, person.first_name, person.email))
        writer.writerow([*about, standing.status, *map(as_text, numbers)])
    sheet.content = text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _safe_column(record: Record, sheet: GradeSheet, listing: ClassList, title: str | None) -> GradeColumn:
    """The column to fill, after making sure that it holds no other item's marks."""
    name, column = sheet.assignment, find_column(listing, sheet.assignment, title)
    has_marks = any(as_number(listing.sheet.cell(row, column.index)) is not None for row in listing.students)
    others = [
        other
        for other in record.course.assignments()
        if other != name and run_together(other) == run_together(column.title)
    ]
    if others and has_marks:
        raise Refusal(
            f"The column {column.title} holds the marks of {others[0]}. Name the column of {name} with --column."
        )
    if listing.lms.has_sheet_per_assignment:
        arrivals = [arrival for standing in sheet.standings for arrival in standing.attempts.arrivals()]
        ours = {arrival.sender.number for arrival in arrivals if arrival.sender.source == listing.lms.name} - {""}
        if ours and ours.isdisjoint(map(listing.lms.sender_number, listing.students.values())):
            raise Refusal(
                f"{listing.sheet.name} has none of the participants of {name}, "
                f"so it is another assignment's worksheet. Download the right one."
            )
        if not ours and has_marks and not title:
            raise Refusal(
                f"{listing.sheet.name} holds grades, and does not say of which assignment. "
                f"If it is the worksheet of {name}, name the column {column.title!r} with --column."
            )
    return column


def _fill_in(sheet: GradeSheet, listing: ClassList, column: GradeColumn, scale: str) -> None:
    standings = {standing.person.id: standing for standing in sheet.standings}
    cells = GradeCells(listing.lms, column, max(standing.max_score for standing in sheet.standings), scale)
    people = [*(_as_known_to(listing.lms, standing) for standing in sheet.standings), *sheet.dropped]
    matches = match_rows(listing, Directory(people))
    written: dict[int, float | str] = {}
    replaced, scored, notes = [], [], []
    for row, student in matches.students.items():
        if student not in sheet.scores:
            continue
        before, score, standing = listing.sheet.cell(row, column.index), sheet.scores[student], standings[student]
        if is_excusal(before):
            notes.append(f"{student} is excused, and stays so.")
            if standing.state is not State.EXCUSED:
                sheet.excused_in_sheet.append(standing.key)
        elif standing.state is State.EXCUSED and listing.lms.excused_mark:
            written[row] = listing.lms.excused_mark
            notes.append(f"{student} is excused, and is written as {written[row]}.")
        elif score is None:
            _note(sheet, standing, score)
            if before:
                notes.append(f"{student} has no final score; the sheet's {before} stays.")
        elif listing.lms.is_locked(listing.sheet, row):
            sheet.left_blank[f"{listing.lms.name} has locked the grade, and would drop a new one"].append(student)
        else:
            _note(sheet, standing, score)
            written[row] = cells.value(student, score)
            scored.append(standing)
        if row in written and as_number(before) not in (None, value := written[row]):
            replaced.append(f"{student} ({before} -> {value if isinstance(value, str) else as_text(value)})")
    sheet.notes += cells.notes + notes + _upload_warnings(listing.lms, sheet, scored)
    if replaced:
        sheet.notes.append(
            f"The column already held {count(len(replaced), 'other score')}, now replaced: {some(replaced)}."
        )
    for row, why in matches.unmatched.items():
        sheet.left_blank["not matched to exactly one student"].append(f"row {row + 1}, {listing.students[row]}: {why}")
    for student in sorted((standings.keys() & sheet.scores.keys()) - set(matches.students.values())):
        if standings[student].state not in (State.MISSING, State.EXCUSED):
            sheet.left_blank["no row of the sheet is surely theirs"].append(student)
    sheet.column, sheet.content = listing.sheet.headings[column.index], filled_in(listing, column, written)


def _as_known_to(lms: Lms, standing: Standing) -> Person:
    """The student, with the number under which they handed in. An anonymous worksheet has nothing else."""
    if not lms.has_sheet_per_assignment or standing.group:
        return standing.person
    numbers = [each.sender.number for each in standing.attempts.arrivals() if each.sender.source == lms.name]
    return replace(standing.person, other_ids=(*standing.person.other_ids, *numbers))


def _upload_warnings(lms: Lms, sheet: GradeSheet, scored: list[Standing]) -> list[str]:
    """Say where the LMS may change the scores of these students once they are uploaded."""
    warnings = []
    charged = [standing.person.id for standing in scored if standing.penalty]
    if charged and lms.has_own_late_policy:
        warnings.append(
            f"The late penalty is already taken from {some(charged)}. If {lms.name} has a late policy too, it will "
            f"charge them again. Turn that policy off before you upload, or leave lateness to {lms.name} with "
            f"`autograder due {sheet.assignment} none`, and export again."
        )
    by_group = defaultdict(set)
    for standing in scored:
        by_group[standing.group].add(sheet.scores[standing.person.id])
    uneven = [group for group, scores in by_group.items() if group and len(scores) > 1]
    if uneven and lms.shares_group_grades:
        warnings.append(
            f"The members of {some(uneven)} have different scores, and {lms.name} gives one member's grade to all. "
            "Before you upload, set the assignment to assign grades to each student individually."
        )
    return warnings
