"""Fills one column of an LMS's own sheet: finds the column and each student's row, and never guesses at either."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.formats.text import as_number, as_text
from autograder.lms.base import GradeColumn
from autograder.lms.class_list import ClassList
from autograder.model.directory import Directory, Disagreement, mailbox
from autograder.model.errors import Refusal
from autograder.model.names import names_agree, run_together
from autograder.model.person import Person, Sender


@dataclass(frozen=True)
class Matches:
    students: dict[int, str]  # by row
    unmatched: dict[int, str]  # why, by row


def find_column(listing: ClassList, assignment: str, title: str | None) -> GradeColumn:
    """The column with the given title, or else with the assignment's name. To hold the name is not enough."""
    columns, headings = listing.grade_columns(), listing.sheet.headings
    if listing.lms.has_sheet_per_assignment and columns and not title:
        return columns[0]
    wanted = run_together(title or assignment)
    named = [each for each in columns if headings[each.index] == title]
    named = named or [
        each for each in columns if wanted in (run_together(each.title), run_together(headings[each.index]))
    ]
    if len(named) != 1:
        offered = ", ".join(headings[column.index] for column in named or columns) or "none"
        raise Refusal(
            f"{listing.sheet.name} has {'several columns' if named else 'no column'} for {title or assignment}. "
            f"Name one with --column. You can choose from: {offered}."
        )
    return named[0]


def match_rows(listing: ClassList, directory: Directory) -> Matches:
    """Whose each row is. A name counts only where nothing better does, and never for a student whom another row has."""
    candidates: dict[int, set[str]] = {}
    unmatched = {}
    for row, person in listing.students.items():
        try:
            candidates[row] = directory.identify(person)
        except Disagreement as disagreement:
            unmatched[row] = str(disagreement)
    identified = {student for students in candidates.values() for student in students}
    for row, students in candidates.items():
        if not students:
            students |= _by_login_or_name(listing.students[row], directory, listing.lms.name) - identified
    uses = Counter(student for students in candidates.values() for student in students)
    matched = {}
    for row, students in candidates.items():
        if len(students) != 1:
            unmatched[row] = (
                f"the row could be {' or '.join(sorted(students))}" if students else "no such student is known"
            )
        elif uses[min(students)] > 1:
            unmatched[row] = f"this row and another row both look like {min(students)}"
        else:
            matched[row] = min(students)
    return Matches(matched, dict(sorted(unmatched.items())))


def is_excusal(cell: str) -> bool:
    return cell.upper() == "EX"


def filled_in(listing: ClassList, column: GradeColumn, scores: Mapping[int, float | str]) -> bytes:
    """The sheet with these scores in these rows, written with its own decimal mark, and with no other change."""
    cells = [cell for row in listing.sheet.body for cell in listing.sheet.rows[row] if as_number(cell) is not None]
    marks = Counter(mark for cell in cells for mark in ".," if mark in cell)
    usual = "," if listing.sheet.delimiter == ";" else "."
    decimal = marks.most_common(1)[0][0] if marks else usual
    changes = {}
    for row, score in scores.items():
        changes[row, column.index] = score if isinstance(score, str) else as_text(score).replace(".", decimal)
    return listing.sheet.rewritten(changes)


def _by_login_or_name(row: Person, directory: Directory, lms: str) -> set[str]:
    logins = {
        student for login in (row.id, *row.other_ids, mailbox(row.email)) for student in directory.by_login(login)
    }
    named = directory.match(
        Sender(lms, number=row.lms_user_id, is_lms_user_id=row.lms_user_id.isdigit(), name=row.name)
    )
    students = {student for student in logins if names_agree(directory.people[student].known_name, row.name)} or named
    # Two addresses that differ are two people's.
    return {student for student in students if not (row.email and directory.people[student].email)}
