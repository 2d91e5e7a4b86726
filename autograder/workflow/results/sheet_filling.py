"""Puts the scores into a copy of an LMS's own sheet, and says where the LMS may change them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from autograder.formats.text import as_number, as_text, count, some
from autograder.lms.base import GradeColumn, Lms
from autograder.lms.class_list import ClassList
from autograder.lms.grade_cells import GradeCells
from autograder.lms.grade_sheet import filled_in, find_column, is_excusal, match_rows
from autograder.model.directory import Directory
from autograder.model.errors import Refusal
from autograder.model.names import run_together
from autograder.model.person import Person
from autograder.record.record import Record
from autograder.record.standing import Standing, State
from autograder.workflow.results.sheet_scores import GradeSheet, note_score


def grade_columns(path: Path) -> dict[str, GradeColumn]:
    """The columns that can be filled in an LMS's sheet, by heading."""
    listing = ClassList(path)
    return {listing.sheet.headings[column.index]: column for column in listing.grade_columns()}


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
                f"{listing.sheet.name} holds grades, and does not say which assignment they are for. "
                f"If it is the worksheet of {name}, name the column {column.title!r} with --column."
            )
    return column


def fill_in(record: Record, sheet: GradeSheet, listing: ClassList, title: str | None = None, scale: str = "") -> None:
    """Make the content a copy of an LMS's sheet with the scores in it. Only students in `scores` are touched."""
    column = _safe_column(record, sheet, listing, title)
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
            notes.append(f"{student} is excused in the sheet, so that cell was not changed.")
            if standing.state is not State.EXCUSED:
                sheet.excused_in_sheet.append(standing.key)
        elif standing.state is State.EXCUSED and listing.lms.excused_mark:
            written[row] = listing.lms.excused_mark
            notes.append(f"{student} is excused, and is written as {written[row]}.")
        elif score is None:
            note_score(sheet, student)
            if before:
                notes.append(f"{student} has no final score, so the {before} in the sheet was not changed.")
        elif listing.lms.is_locked(listing.sheet, row):
            sheet.left_blank[f"{listing.lms.name} has locked the grade, and would ignore a new one"].append(student)
        else:
            note_score(sheet, student)
            written[row] = cells.value(student, score)
            scored.append(standing)
        value, old_score = written.get(row), as_number(before)
        if value is not None and old_score is not None and old_score != value:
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
            sheet.left_blank["no row of the sheet clearly matches them"].append(student)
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
