"""Gives many students their own deadlines, or accommodations, at once."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from autograder.formats.dates import in_full, parse_moment
from autograder.formats.text import as_number
from autograder.lms.class_list import ClassList
from autograder.model.errors import Refusal
from autograder.model.names import run_together
from autograder.record.facts import Extension
from autograder.record.record import Record
from autograder.workflow.attention import Problem
from autograder.workflow.term.enrolment import checked_days, set_accommodations
from autograder.workflow.term.sheets import read_rows
from autograder.workflow.term.sources import record_stated

DUE_HEADINGS = ("due", "duedate", "newduedate", "deadline", "newdeadline", "extension", "until")


def set_extensions(
    record: Record, assignment: str, dues: Mapping[str, datetime | None], source: str = "", reason: str = ""
) -> list[Problem]:
    """Give students, by key, deadlines of their own. None takes one back."""

    def words(fact: Extension) -> str:
        return f"an extension until {in_full(fact.due, record.course.zone)}" if fact.due else "no extension"

    stated = {key: Extension(due, source) for key, due in dues.items()}
    return record_stated(record, assignment, stated, Extension(None), words, reason)[1]


def import_sheet(record: Record, path: Path, assignment: str | None = None) -> list[Problem]:
    """Take extensions and accommodations from a sheet. `assignment` is for the rows that name none."""
    course, listing = record.course, ClassList(path)
    sheet, names = listing.sheet, {run_together(name): name for name in course.assignments()}
    due_column, named = sheet.column(*DUE_HEADINGS), sheet.column("assignment")
    extra_column, slip_column = sheet.column("extradays"), sheet.column("slipdays", "extraslipdays")
    if due_column is None and extra_column is None and slip_column is None:
        raise Refusal(f"{path.name} has none of the columns Due, Extra days and Slip days. Add at least one of them.")
    dues: dict[str, dict[str, datetime | None]] = defaultdict(dict)
    days: dict[str, tuple[float | None, float | None]] = {}

    def read(key: str, row: int) -> None:
        title = sheet.cell(row, named)
        if typed := sheet.cell(row, due_column):
            if not (title or assignment):
                raise Refusal("the row has a date, but no assignment. Add a column named Assignment.")
            name = course.require(names.get(run_together(title), title) or assignment or "")
            due = None if typed.casefold() == "none" else parse_moment(typed, course.zone)
            if dues[name].setdefault(key, due) != due:
                raise Refusal(f"an earlier row gives this student another date for {name}. Remove one of the two rows.")
        own = _days(sheet.cell(row, extra_column), is_whole=False), _days(sheet.cell(row, slip_column), is_whole=True)
        if own != (None, None):
            if title:
                raise Refusal(
                    "extra days and slip days are for the whole term. "
                    "Remove the assignment from this row, or give a date instead."
                )
            if days.setdefault(key, own) != own:
                raise Refusal("an earlier row gives this student other days. Remove one of the two rows.")

    read_rows(record, listing, path, read)
    problems = []
    with record.locks.writing():
        set_accommodations(record, days, f"from {path.name}")
        for name, own_dues in dues.items():
            problems += set_extensions(record, name, own_dues, reason=f"from {path.name}")
            problems += _too_early(record, name, own_dues)
    return problems


def _days(typed: str, is_whole: bool) -> float | None:
    days = as_number(typed)
    if typed and (days is None or (is_whole and days != int(days))):
        raise Refusal(f"{typed!r} is not a {'whole ' if is_whole else ''}number of days. Give a number, such as 2.")
    return checked_days(days)


def _too_early(record: Record, assignment: str, dues: dict[str, datetime | None]) -> list[Problem]:
    with record.assignment(assignment, []) as opened:
        deadline = opened.facts.deadline
        early = [key for key, due in dues.items() if due and deadline and deadline.due and due < deadline.due]
        what = f"the extension for {assignment} is before the class's deadline, and so changes nothing. Check its date."
        return [(opened.facts.id_of(key), what) for key in early]
