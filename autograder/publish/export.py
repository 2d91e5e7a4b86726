"""Grades as a sheet. Only a final score is ever written, unless the user asks for zeros."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder.collect.directory import Directory
from autograder.formats.class_list import ClassList, GradeColumn, as_number
from autograder.formats.sheet import Changes, as_cell
from autograder.model.errors import Refusal
from autograder.model.person import words
from autograder.model.result import Question, Status
from autograder.record.standing import Standing, State


@dataclass
class Exported:
    content: bytes = b""
    filled: int = 0
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # students, by cause
    notes: list[str] = field(default_factory=list)


def final_score(standing: Standing, zero: Collection[str]) -> float | None:
    """`zero` may hold "missing", "unreadable" and "unmarked". A grader error is never a zero."""
    if standing.state is State.FINAL:
        return standing.total
    if standing.state is State.UNMARKED and "unmarked" in zero and not standing.untimed:
        return standing.total
    return 0 if standing.status in (State.MISSING, Status.UNREADABLE) and standing.status in zero else None


def labels(questions: Collection[Question]) -> dict[str, str]:
    """By key: the grade id, with the notebook's name only where two notebooks use one id."""
    uses = Counter(question.id for question in questions)
    return {question.key: question.id if uses[question.id] == 1 else question.key for question in questions}


def as_text(number: float | None) -> str:
    return "" if number is None else f"{number:.4f}".rstrip("0").rstrip(".")


def plain_sheet(found: list[Standing], zero: Collection[str]) -> Exported:
    questions = next((standing.result.questions for standing in found if standing.result and standing.scores), ())
    columns, exported = labels(questions), Exported()
    writer = csv.writer(text := io.StringIO())
    head = ["student_id", "last_name", "first_name", "email", "status", "score", "max_score", "late_penalty"]
    writer.writerow([*head, *map(as_cell, columns.values())])
    for standing in found:
        person, score = standing.person, _counted(standing, zero, exported)
        by_key = {scored.question.key: scored.score for scored in standing.scores if scored.outdated_mark is None}
        numbers = [score, sum(q.points for q in questions) or None, None if score is None else standing.penalty]
        about = map(as_cell, (person.id, person.last_name, person.first_name, person.email))
        writer.writerow([*about, standing.status, *map(as_text, [*numbers, *map(by_key.get, columns)])])
    exported.content = text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
    return exported


def lms_sheet(found: list[Standing], zero: Collection[str], path: Path, assignment: str, title: str | None) -> Exported:
    listing, exported = ClassList(path), Exported()
    column = _column(listing, title or assignment, exact=bool(title))
    maximum = max((standing.max_score for standing in found), default=0)
    scale = column.points / maximum if column.points and maximum else 1
    if listing.lms and not column.points:
        exported.notes.append(f"The sheet gives no maximum for {column.title}. The scores are out of {maximum:g}.")
    if scale != 1:
        exported.notes.append(f"{column.title} is out of {column.points:g}, so scores out of {maximum:g} were scaled.")
    standings = {standing.person.id: standing for standing in found}
    decimal, changes, listed = _decimal_mark(listing), Changes(), set()
    for row, name, student in _rows(listing, Directory(standing.person for standing in found)):
        listed.add(student)
        if student is None:
            exported.left_out["not matched to exactly one student"].append(f"{name} (row {row + 1})")
        elif listing.cell(row, column.index).upper() == "EX":
            exported.notes.append(f"{student} is excused, and stays so.")
        elif (score := _counted(standings[student], zero, exported)) is not None:
            changes[row, column.index] = as_text(round(score * scale, 2 if scale >= 1 else 4)).replace(".", decimal)
        elif listing.cell(row, column.index):
            exported.notes.append(f"{student} has no final score; the sheet's {listing.cell(row, column.index)} stays.")
    for student, standing in standings.items():
        if student not in listed and standing.state is not State.MISSING:
            exported.left_out["not in the sheet"].append(student)
    exported.content = listing.sheet.rewritten(changes)
    return exported


def _counted(standing: Standing, zero: Collection[str], exported: Exported) -> float | None:
    if (score := final_score(standing, zero)) is None:
        exported.left_out[standing.status].append(standing.person.id)
    else:
        exported.filled += 1
    return score


def _rows(listing: ClassList, directory: Directory) -> list[tuple[int, str, str | None]]:
    """A name counts only where nothing better does, and never for a student whom another row has too."""
    sure = {each.row: directory.identify(each) for each in listing.students}
    taken = {student for students in sure.values() for student in students}
    guessed = {}
    for each in listing.students:
        person = each.person
        logins = {s for key in (*each.ids, person.email.partition("@")[0]) for s in directory.by_login(key)}
        logins = {student for student in logins if directory.may_be_called(student, person.name)}
        named = {
            student
            for student in directory.by_name(person.name, person.lms_user_id)
            if not (person.email and directory.people[student].email)  # two addresses, so two people
        }
        guessed[each.row] = sure[each.row] or (logins or named) - taken
    uses = Counter(student for students in guessed.values() for student in students)
    only = {row: min(found) for row, found in guessed.items() if len(found) == 1 and uses[min(found)] == 1}
    return [(each.row, each.person.name or each.person.id, only.get(each.row)) for each in listing.students]


def _column(listing: ClassList, title: str, exact: bool) -> GradeColumn:
    columns, wanted = listing.grade_columns(), words(title)
    if listing.lms == "Moodle" and columns and not exact:
        return columns[0]
    found = [c for c in columns if "".join(wanted) in map(_run_together, (c.title, listing.headings[c.index]))]
    if not found and not exact:  # as in "Homework 2: Gradient Descent"
        found = [column for column in columns if f" {' '.join(wanted)} " in f" {' '.join(words(column.title))} "]
    if len(found) != 1:
        offered = ", ".join(listing.headings[column.index] for column in found or columns) or "none"
        raise Refusal(
            f"{listing.sheet.name} has {'several columns' if found else 'no column'} for {title}. "
            f"Name one with --column. Its columns: {offered}."
        )
    return found[0]


def _run_together(title: str) -> str:
    return "".join(words(title))


def _decimal_mark(listing: ClassList) -> str:
    rows = listing.sheet.rows[listing.sheet.header + 1 :]
    marks = Counter(
        mark for row in rows for cell in row if as_number(cell) is not None for mark in ".," if mark in cell
    )
    return marks.most_common(1)[0][0] if marks else "," if listing.sheet.delimiter == ";" else "."
