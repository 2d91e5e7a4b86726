"""Commands that take work in and grade it: collect, grade, check and mark."""

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import NONE, AssignmentName, NoSandbox, command, finish, open_record

if TYPE_CHECKING:
    from autograder.grade.pool import Pool

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


@command("collect gradient_descent ~/Downloads/submissions.zip")
def collect(
    assignment: AssignmentName,
    download: Annotated[
        Path | None,
        typer.Argument(metavar="ZIP_OR_FOLDER", help="The submissions that you downloaded from the LMS."),
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read times, drafts, extensions and teams from Moodle's grading worksheet."),
    ] = None,
    worksheet_zone: Annotated[
        str, typer.Option(metavar="ZONE", help="The time zone of the person who downloaded the worksheet.")
    ] = "",
    left_out: Annotated[
        int | None,
        typer.Option(
            metavar="NUMBER", help="The number that `status` shows for a file that matched nobody. Add --student."
        ),
    ] = None,
    student: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help='The owner of the --left-out file, or "none" if it is from nobody in the class.'
        ),
    ] = None,
    exchange: Annotated[
        bool, typer.Option("--exchange", help="Collect from the exchange, even if an LMS is connected.")
    ] = False,
) -> None:
    """Take in the students' work.

    Each student's latest attempt goes to submitted/. If you name no download, the work comes from the connected LMS. If
    no LMS is connected, it comes from the exchange.
    """
    from autograder.cli.screen import needs_a_person, progress, tell
    from autograder.model.errors import Refusal
    from autograder.workflow.collecting.collect import collect_download, collect_exchange
    from autograder.workflow.remote.connection import linked_lms
    from autograder.workflow.remote.taking import collect_remote
    from autograder.workflow.summaries import of_collecting

    if left_out is not None or student is not None:
        if left_out is None or student is None or download or worksheet:
            raise Refusal("Use --left-out and --student together, and give no download with them.")
        _identify(assignment, left_out, student)
        return
    record = open_record()
    if download:
        collected = collect_download(record, assignment, download, worksheet, worksheet_zone)
    elif worksheet:
        raise Refusal("--worksheet needs Moodle's download too. Give the download's path after the assignment.")
    elif not exchange and linked_lms(record.course, record.course.require(assignment)):
        with progress("Downloading") as on_progress:
            collected = collect_remote(record, assignment, on_progress)
    else:
        collected = collect_exchange(record, assignment)
    tell(of_collecting(collected))
    needs_a_person(collected.for_terminal)


def _identify(assignment: str, number: int, student: str) -> None:
    from autograder.cli.corrections import conclude
    from autograder.cli.screen import say
    from autograder.workflow.collecting.left_out import identify

    record = open_record()
    name = record.course.require(assignment)
    if standing := identify(record, name, number, None if student.lower() == NONE else student):
        say(f"The file is from {standing.person}. Next: autograder grade {name}")
        conclude(name, standing)
    else:
        say("The file is not from a student of this class, so it will not be graded.")


@command("grade gradient_descent --jobs 4")
def grade(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Grade only this student.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Grade this many submissions at the same time.")
    ] = None,
    as_json: AsJson = False,
    force: Annotated[bool, typer.Option("--force", help="Also grade the work that has not changed.")] = False,
    no_sandbox: NoSandbox = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
    unencrypted: Annotated[
        bool, typer.Option("--unencrypted", help="Send the answers to the cluster's other machines without TLS.")
    ] = False,
) -> None:
    """Grade the work that is new or has changed.

    The results go to the gradebook and to autograded/. Written answers that only wait for marking do not cause exit
    status 1.

    By default, one job runs on each CPU that the process may use. There is at most one job for each `memory_mb` of free
    memory, and a container's limits count. To grade on several machines, see docs/cluster.md.
    """
    began = time.monotonic()
    with contextlib.closing(_pool(jobs, scheduler, unencrypted)) as pool:
        from autograder.cli import results, screen
        from autograder.workflow.grading.grade import grade

        record = open_record()
        with screen.progress("Grading") as on_progress:
            graded = grade(
                record, assignment, pool, student=student, force=force, sandbox=not no_sandbox, on_progress=on_progress
            )
    if as_json:
        results.print_class_json(graded)
        finish(graded.for_terminal)
    else:
        results.print_summary(graded, time.monotonic() - began)
        screen.needs_a_person(graded.for_terminal)


def _pool(jobs: int | None, scheduler: str | None, unencrypted: bool) -> "Pool":
    if scheduler:
        from autograder.grade.cluster import ClusterPool

        return ClusterPool(scheduler, unencrypted=unencrypted, warn=lambda message: typer.echo(message, err=True))
    if unencrypted:
        from autograder.model.errors import Refusal

        raise Refusal("--unencrypted works only with --scheduler. Add --scheduler, or remove --unencrypted.")
    from autograder.grade.pool import LocalPool

    return LocalPool(jobs)


@command("check submitted/s0042/gradient_descent/gradient_descent.ipynb")
def check(
    notebook: Annotated[Path, typer.Argument(metavar="NOTEBOOK", help="A student's notebook, or your own.")],
    assignment: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The notebook's assignment. Without it, the command finds the one that fits."
        ),
    ] = None,
    fail_under: Annotated[
        str | None,
        typer.Option(
            metavar="SCORE",
            help="Exit with 1 below these points, or below a percentage such as 80%. "
            "Points that a person marks do not count. A held score, or no score, never passes.",
        ),
    ] = None,
    as_json: AsJson = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Grade one file and print its feedback. Nothing is recorded."""
    from autograder.grade.pool import LocalPool

    with contextlib.closing(LocalPool(1)) as pool:
        from autograder.cli import results
        from autograder.course.course import Course
        from autograder.workflow.grading.check import check_file

        course = Course.open()
        checked = check_file(course, notebook, assignment, pool, not no_sandbox, fail_under)
    if as_json:
        results.print_result_json(checked)
    else:
        is_source = any(map(notebook.samefile, course.notebooks(checked.assignment)))
        results.print_result(checked.assignment, checked.result, is_source)
        results.print_threshold(checked)
    finish(checked.needs_a_person)


@command("mark gradient_descent")
def mark(
    assignment: AssignmentName,
    question: Annotated[str | None, typer.Option(metavar="GRADE_ID", help="Mark only this question.")] = None,
    section: Annotated[str, typer.Option(metavar="NAME", help="Mark only the students of this section.")] = "",
    again: Annotated[bool, typer.Option("--again", help="Also show the answers that are already marked.")] = False,
) -> None:
    """Mark written answers in the terminal.

    You mark one question at a time, and the students' names are hidden.
    """
    from autograder.cli.marking import MarkingScreen
    from autograder.cli.screen import say
    from autograder.formats.text import count
    from autograder.workflow.marking.answers import Selection
    from autograder.workflow.marking.board import Board
    from autograder.workflow.marking.claims import Claims
    from autograder.workflow.marking.copies import pass_marks_on

    record = open_record()
    board = Board(record, assignment)
    keys, section = board.find(question) if question else board.questions, board.find_section(section)
    inherited = sum(pass_marks_on(record, board.assignment, board.answers(key)) for key in keys)
    with contextlib.closing(Claims(record, board.assignment)) as claims:
        notes = MarkingScreen(board, claims, [Selection(key, section, again) for key in keys]).run()
    if inherited:
        say(f"{count(inherited, 'answer')} got the mark of an identical answer.")
    for note in notes:
        say(note, "yellow")
    board.refresh(record)
    if left := board.submissions_left():
        say(f"Your marks are saved. There is still something to mark in {count(left, 'submission')}.")
    else:
        say(f"All answers are marked. Next: autograder feedback {board.assignment}")
    finish(left or notes)
