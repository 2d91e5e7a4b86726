"""Commands that give results back: feedback, report and export."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import remote
from autograder.cli.app import AssignmentName, command, finish, open_record
from autograder.model.zero import Zero


@command("feedback gradient_descent")
def feedback(assignment: AssignmentName, send: remote.Send = False, yes: remote.Yes = False) -> None:
    """Write a feedback page for each student, and return it.

    The pages go back through the exchange, or into a zip that you upload to the LMS.
    """
    from autograder.cli.screen import needs_a_person, progress, say, tell
    from autograder.model.errors import Refusal
    from autograder.workflow.results.feedback import return_feedback
    from autograder.workflow.summaries import of_feedback

    if yes and not send:
        raise Refusal("--yes works only with --send. Add --send, or remove --yes.")
    if send:
        remote.send_pages(assignment, yes)
        return
    record = open_record()
    with progress("Writing") as on_progress:
        returned = return_feedback(record, assignment, on_progress)
    course = record.course
    tell(of_feedback(returned))
    say(f"The pages are in {course.shown(course.feedback(returned.assignment, '<student>'))}/.")
    if returned.archive:
        say(f"Upload this zip to the LMS: {course.shown(returned.archive)}")
    needs_a_person(returned.for_terminal)


@command("report gradient_descent")
def report(assignment: AssignmentName) -> None:
    """Write the class report.

    It shows the scores, the common mistakes, the work that needs a person, and answers that are similar.
    """
    from autograder.cli.screen import say
    from autograder.workflow.results.report import write_report

    record = open_record()
    say(f"Wrote {record.course.shown(write_report(record, assignment))}.")


@command("export gradient_descent --into canvas-grades.csv")
def export(
    assignment: Annotated[
        str | None,
        typer.Argument(metavar="ASSIGNMENT", help="The assignment. Leave it out to export all assignments."),
    ] = None,
    into: Annotated[
        Path | None, typer.Option(metavar="LMS_SHEET", help="Fill in a copy of the LMS's own sheet.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write this file instead of one in outbox/. Give - to print the sheet."),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="TITLE", help="Fill in this column, if its title is not the assignment's name."),
    ] = None,
    zero: Annotated[
        list[Zero] | None,
        typer.Option(metavar="KIND", help="Count missing, unreadable or unmarked work as 0. Repeat it for each kind."),
    ] = None,
    send: remote.Send = False,
    yes: remote.Yes = False,
    overwrite: remote.Overwrite = None,
    section: Annotated[
        str, typer.Option(metavar="NAME", help="List only this section. It works only when you export all assignments.")
    ] = "",
    scale: Annotated[
        str,
        typer.Option(
            metavar="WORDS", help='Give the lowest score for each word of a Moodle scale, as in "Fail=0, Pass=5".'
        ),
    ] = "",
) -> None:
    """Write the final grades as a CSV file, or send them to the LMS.

    You can export one assignment or all of them. Work that has no final score is left blank.
    """
    from autograder.cli import screen
    from autograder.formats.text import count, some
    from autograder.model.errors import Refusal
    from autograder.workflow.results.export import make_sheet, save_sheet
    from autograder.workflow.results.sheet_scores import GradeSheet
    from autograder.workflow.results.term_export import TermSheet, make_term_sheet, save_term_sheet

    if send or yes or overwrite:
        if not send:
            raise Refusal("--yes and --overwrite work only with --send. Add --send, or remove them.")
        if not assignment:
            raise Refusal("--send sends the grades of one assignment. Name that assignment.")
        if into or output or column or section or scale:
            raise Refusal("--send writes no sheet. Remove --into, --output, --column, --section and --scale.")
        remote.send_grades(assignment, zero or (), overwrite or (), yes)
        return
    record = open_record()
    sheet: GradeSheet | TermSheet
    if assignment is None:
        if column or scale:
            raise Refusal("--column and --scale are for one assignment. Name that assignment, or remove them.")
        sheet = make_term_sheet(record, into, zero or (), section)
    elif section:
        raise Refusal(
            "--section is for the sheet of all assignments. Remove either the assignment's name or --section."
        )
    else:
        sheet = make_sheet(record, assignment, into, column, zero or (), scale)
    is_piped = output == Path("-")
    if is_piped:
        text = sheet.content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        sys.stdout.write(screen.safe(text).plain)
        target = "standard output"
    elif isinstance(sheet, TermSheet):
        target = record.course.shown(save_term_sheet(record, sheet, output))
    else:
        target = record.course.shown(save_sheet(record, sheet, output))
    if is_piped and sheet.is_complete and not into:
        return
    with contextlib.redirect_stdout(sys.stderr if is_piped else sys.stdout):
        place = f", in the column {sheet.column!r}" if into and isinstance(sheet, GradeSheet) else ""
        screen.say(f"Wrote {count(sheet.filled, 'grade')} to {target}{place}.")
        for note in sheet.notes:
            screen.say(note)
        screen.listing("Left blank", ((cause, some(students)) for cause, students in sheet.left_blank.items()))
        if sheet.left_blank:
            screen.say(
                "Run `autograder status` to see what to do next. "
                "To count missing, unreadable or unmarked work as 0, use --zero."
            )
        screen.listing("Needs a person", sheet.for_terminal)
    finish(not sheet.is_complete)
