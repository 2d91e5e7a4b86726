"""Commands that take work in and grade it: collect, grade, check and mark."""

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import AssignmentName, NoSandbox, command, course_and_gradebook, finish
from autograder.model.errors import Refusal

if TYPE_CHECKING:
    from autograder.grade.pool import Pool

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]


@command("collect gradient_descent ~/Downloads/submissions.zip")
def collect(
    assignment: AssignmentName,
    download: Annotated[
        Path | None, typer.Argument(metavar="[ZIP_OR_FOLDER]", help="An LMS download. Without it: the exchange.")
    ] = None,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's grading worksheet, for the times of handing in.")
    ] = None,
) -> None:
    """Take each student's latest submission into submitted/."""
    from autograder.cli.screen import count, listing, say
    from autograder.collect.download import collect_download
    from autograder.collect.exchange import collect_exchange

    with course_and_gradebook() as (course, gradebook):
        name = course.require(assignment)
        if download:
            collected = collect_download(course, gradebook, name, download, worksheet)
        else:
            collected = collect_exchange(course, name)
    if collected.enrolled:
        say(f"There was no roster, so the {count(len(collected.enrolled), 'sender')} in the download became it.")
    unchanged = f"; {len(collected.unchanged)} already in" if collected.unchanged else ""
    say(f"Collected {count(len(collected.new), 'new submission')}{unchanged}.")
    listing("Needs a person", collected.problems)
    finish(collected.problems)


@command("grade gradient_descent --jobs 4")
def grade(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Option(metavar="ID", help="This student alone.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Submissions at once. Default: what CPUs and memory allow.")
    ] = None,
    as_json: AsJson = False,
    force: Annotated[bool, typer.Option("--force", help="Grade even what has not changed.")] = False,
    no_sandbox: NoSandbox = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
) -> None:
    """Grade what is new or has changed, and record it in the gradebook and autograded/."""
    began = time.monotonic()
    with contextlib.closing(_pool(jobs, scheduler)) as pool, course_and_gradebook() as (course, gradebook):
        from autograder.cli import results, screen
        from autograder.grade.batch import Batch, is_stale
        from autograder.record.standing import needs_a_person, settle, standings

        name, sandbox = course.require(assignment), course.limits.sandbox and not no_sandbox
        submitters = [each for each in course.submitters(name) if student in (None, each)]
        if not submitters:
            whose = f"from {student!r} " if student else ""
            raise Refusal(f"There is no submission {whose}for {name}. Run `autograder collect {name}` first.")
        only = submitters if student else None
        found = standings(course, gradebook, name, only)
        before = {standing.person.id: standing.last_result and standing.last_result.score for standing in found}
        stale = submitters if force else [each.person.id for each in found if is_stale(each, sandbox)]
        warnings: list[str] = []
        if stale:
            del found  # a large class's results need not be held twice
            batch = Batch(course, name, pool, len(stale) + 1, sandbox)
            with screen.progress("Grading", len(stale)) as advance:
                batch.run(gradebook, stale, advance)
            warnings, found = batch.warnings, standings(course, gradebook, name, only)
        settle(gradebook, found)
    attention = [("the source notebook", warning) for warning in warnings] + needs_a_person(name, found)
    if as_json:
        results.print_class_json(name, found, set(stale), attention)
    else:
        results.print_summary(name, found, set(stale), before, time.monotonic() - began)
        screen.listing("Needs a person", attention)
    finish(attention)


def _pool(jobs: int | None, scheduler: str | None) -> "Pool":
    if scheduler:
        from autograder.grade.cluster import ClusterPool

        return ClusterPool(scheduler)
    from autograder.grade.pool import LocalPool

    return LocalPool(jobs)


@command("check submitted/s0042/gradient_descent/gradient_descent.ipynb")
def check(
    notebook: Annotated[Path, typer.Argument(metavar="NOTEBOOK", help="A student's notebook, or your own.")],
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the one that it fits.")] = None,
    as_json: AsJson = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Grade one file and print its feedback. Nothing is recorded."""
    with contextlib.closing(_pool(1, None)) as pool:
        from autograder.cli import results
        from autograder.course.course import Course
        from autograder.grade.single import check_file

        name, result = check_file(Course.open(), notebook, assignment, pool, not no_sandbox)
    (results.print_result_json if as_json else results.print_result)(name, result)
    finish(result.score is None)


@command("mark gradient_descent")
def mark(
    assignment: AssignmentName,
    question: Annotated[str | None, typer.Option(metavar="GRADE_ID", help="This question alone.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Show answers that are already marked too.")] = False,
) -> None:
    """Mark written answers, one question at a time, with names hidden."""
    from autograder.cli.marking import mark_pile
    from autograder.cli.screen import count, say, waiting
    from autograder.course.rubric import rubrics
    from autograder.course.source import load_assignment
    from autograder.mark.pile import Pile
    from autograder.record.standing import State, settle, standings

    with course_and_gradebook(lock=False) as (course, gradebook):
        name = course.require(assignment)
        found, guides = standings(course, gradebook, name), rubrics(course, load_assignment(course, name))
        if not any(standing.is_graded for standing in found):
            raise Refusal(f"Nothing is graded yet, or all has changed since. Run `autograder grade {name}` first.")
        known = [key.partition("/")[2] for key in guides]
        if question and question not in (*known, *guides):
            raise Refusal(f"{question!r} is not marked by hand. These are: {', '.join(known) or 'none'}.")
        pile = Pile(course, gradebook, name, waiting)
        pile.fill(found, question, again)
        if pile.inherited:
            say(f"{count(pile.inherited, 'answer')} got the mark of an identical one.")
        try:
            mark_pile(pile, guides)
        finally:
            settle(gradebook, found := standings(course, gradebook, name))
    left = sum(standing.state is State.UNMARKED for standing in found)
    say(
        f"Saved. {count(left, 'submission')} still to mark."
        if left
        else f"All marked. Next: autograder feedback {name}"
    )
    finish(left)
