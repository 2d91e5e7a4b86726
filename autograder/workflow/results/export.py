"""Makes an assignment's grade sheet, and saves it without replacing anything of a person's."""

import csv
import hashlib
import io
import itertools
from collections.abc import Collection
from pathlib import Path

from autograder.formats.folder import replace_file
from autograder.formats.sheet import LARGEST_MB, as_cell
from autograder.formats.text import as_text, some
from autograder.lms.canvas import CANVAS
from autograder.lms.class_list import ClassList
from autograder.model.errors import Refusal
from autograder.model.limits import MB
from autograder.model.result import labels
from autograder.model.zero import Zero
from autograder.record import facts
from autograder.record.class_facts import CLASS
from autograder.record.ledger import Ledger
from autograder.record.record import Record
from autograder.workflow.results.returning import EXPORT, note_sent
from autograder.workflow.results.sheet_filling import fill_in
from autograder.workflow.results.sheet_scores import GradeSheet, note_score, score_file
from autograder.workflow.term.excusals import set_excused


def make_sheet(
    record: Record,
    assignment: str,
    into: Path | None = None,
    column: str | None = None,
    zero: Collection[Zero] = (),
    scale: str = "",
) -> GradeSheet:
    """A plain CSV, or a copy of an LMS's sheet with one column filled in.

    The kinds of work in `zero` count as 0, and are otherwise left blank.
    """
    name = record.course.require(assignment)
    if column and not into:
        raise Refusal("--column names a column of the sheet that --into gives. Add --into, or remove --column.")
    if scale and not into:
        raise Refusal("--scale is for the sheet that --into gives. Add --into, or remove --scale.")
    listing = ClassList(into) if into else None
    with record.assignment(name) as opened:
        sheet = score_file(opened, zero)
    sheet.into = into
    if listing:
        fill_in(record, sheet, listing, column, scale)
    else:
        _write_plain(sheet)
    return sheet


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
            what = (
                "the excusal gives slip days back, which may raise a later score. Export the later assignments again."
            )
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
                    f"{path} is not a sheet that `{command}` wrote, or it has been changed since. "
                    "It was not replaced. Move it away, or name another file. To fill in an LMS's sheet, use --into."
                )
            sheet.notes.append(
                f"Someone may have edited the earlier file of this name, so it is kept as {_set_aside(path).name}."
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
    zero: Collection[Zero],
    seen: str,
    scale: str = "",
) -> tuple[GradeSheet, Path | None]:
    """Make the sheet, and save it only if `seen` is its version. Nothing can change between the two."""
    with record.locks.writing():
        sheet = make_sheet(record, assignment, into, column, zero, scale)
        return sheet, save_sheet(record, sheet) if seen == sheet.version else None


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


def _write_plain(sheet: GradeSheet) -> None:
    questions = next((each.result.questions for each in sheet.standings if each.result and each.scores), ())
    columns, maximum = labels(questions), sum(question.points for question in questions)
    text = io.StringIO()
    writer = csv.writer(text)
    head = ["student_id", "last_name", "first_name", "email", "status", "score", "max_score", "late_penalty"]
    writer.writerow([*head, *map(as_cell, columns.values())])
    for standing in sheet.standings:
        person, score = standing.person, sheet.scores[standing.person.id]
        note_score(sheet, person.id)
        by_question = {scored.question.key: scored.score for scored in standing.scores if not scored.is_waiting}
        numbers = [score, maximum or None, None if score is None else standing.penalty, *map(by_question.get, columns)]
        about = map(as_cell, (person.id, person.last_name, person.first_name, person.email))
        writer.writerow([*about, standing.status, *map(as_text, numbers)])
    sheet.content = text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
