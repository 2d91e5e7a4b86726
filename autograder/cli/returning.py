"""Commands that give results back: feedback, report and export."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import AssignmentName, command, course_and_gradebook, finish
from autograder.model.errors import Refusal

if TYPE_CHECKING:
    from autograder.course.course import Course
    from autograder.record.gradebook import Gradebook
    from autograder.record.standing import Standing


class Zero(StrEnum):
    MISSING = "missing"
    UNREADABLE = "unreadable"
    UNMARKED = "unmarked"


def _graded(course: "Course", gradebook: "Gradebook", assignment: str) -> tuple[str, list["Standing"]]:
    from autograder.record.standing import settle, standings

    found = standings(course, gradebook, name := course.require(assignment))
    if not any(standing.result for standing in found):
        raise Refusal(f"Nothing is graded yet, or {name} has changed since. Run `autograder grade {name}` first.")
    settle(gradebook, found)
    return name, found


@command("feedback gradient_descent")
def feedback(assignment: AssignmentName) -> None:
    """Write a page for each student, and return it through the exchange or as a zip for the LMS."""
    from autograder.cli.screen import count, listing, progress, say, some
    from autograder.publish.feedback import return_feedback
    from autograder.publish.progress import note_done
    from autograder.record.standing import State

    with course_and_gradebook() as (course, gradebook):
        name, found = _graded(course, gradebook, assignment)
        with progress("Writing", len(found)) as advance:
            returned = return_feedback(course, name, found, advance)
        note_done(course, name, "feedback", found)
    say(f"Wrote {count(returned.pages, 'page')} in {course.shown(course.feedback(name, '<student>'))}/.")
    if returned.through_exchange:
        say(f"Returned {returned.through_exchange} through the exchange. Students run: nbgrader fetch_feedback {name}")
    if returned.archive:
        say(f"To upload to the LMS: {course.shown(returned.archive)}")
    if unmarked := sum(standing.state is State.UNMARKED for standing in found):
        say(f"Marks are missing on {count(unmarked, 'page')}. Run this again after `autograder mark {name}`.")
    problems = [
        (status, f"no page for {some(students)}. Run `autograder grade {name}`.")
        for status, students in returned.skipped.items()
    ]
    problems += [("the exchange", returned.problem)] if returned.problem else []
    listing("Needs a person", problems)
    finish(problems)


@command("report gradient_descent")
def report(assignment: AssignmentName) -> None:
    """Write the class report: scores, common mistakes, what needs a person, and similarity leads."""
    from autograder.cli.screen import say
    from autograder.course.source import load_assignment
    from autograder.formats.folder import replace_file
    from autograder.publish.report import report

    with course_and_gradebook() as (course, gradebook):
        name, found = _graded(course, gradebook, assignment)
    replace_file(path := course.outbox / f"{name}-report.html", report(load_assignment(course, name), found))
    say(f"Wrote {course.shown(path)}.")


@command("export gradient_descent --into canvas-grades.csv")
def export(
    assignment: AssignmentName,
    into: Annotated[
        Path | None, typer.Option(metavar="LMS_SHEET", help="Fill in a copy of the LMS's own sheet.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: in outbox/. - for the terminal.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The sheet's column, if it is named otherwise.")
    ] = None,
    zero: Annotated[list[Zero] | None, typer.Option(help="Count such work as 0. May be repeated.")] = None,
) -> None:
    """Write the final grades as CSV. Work with no final score is left blank."""
    from autograder.cli import screen
    from autograder.formats.folder import replace_file
    from autograder.publish.export import lms_sheet, plain_sheet
    from autograder.publish.progress import note_done
    from autograder.record.standing import State

    with course_and_gradebook() as (course, gradebook):
        name, found = _graded(course, gradebook, assignment)
    sheet = lms_sheet(found, zero or (), into, name, column) if into else plain_sheet(found, zero or ())
    blank = {cause: students for cause, students in sheet.left_out.items() if cause != State.MISSING}
    if output == Path("-"):
        text = sheet.content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        sys.stdout.write(screen.safe(text).plain)
        return finish(blank)
    path = output or course.outbox / f"{name}-grades{into.suffix if into else '.csv'}"
    if output:
        _require_fitting(output, into, sheet.content)
    if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
        path.write_bytes(sheet.content)
    else:
        replace_file(path, sheet.content)
    note_done(course, name, "export", found)
    screen.say(f"Wrote {screen.count(sheet.filled, 'grade')} to {course.shown(path)}.")
    for note in sheet.notes:
        screen.say(note)
    screen.listing("Left blank", ((cause, screen.some(students)) for cause, students in sheet.left_out.items()))
    if sheet.left_out:
        screen.say("`autograder status` says what is to do. --zero counts missing, unreadable or unmarked work as 0.")
    return finish(blank)


def _require_fitting(output: Path, into: Path | None, content: bytes) -> None:
    suffix = into.suffix if into else ".csv"
    if output.suffix.lower() in (".xlsx", ".xls") and output.suffix.lower() != suffix.lower():
        raise Refusal(f"The grades are written as {suffix}. Name the file {output.with_suffix(suffix).name}.")
    if output.is_file() and output.stat().st_size:
        with output.open("rb") as file:
            length = 4 if content.startswith(b"PK") else 30  # the first headings, or a workbook's signature
            if file.read(length) != content[:length]:
                raise Refusal(f"{output} holds something else, and stays. To fill in an LMS's sheet, use --into.")
