"""Commands for an assignment's author: new, release and gradescope."""

import contextlib
import shlex
from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, command, finish, open_record


@command("new homework_2")
def new(
    assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="The name for the new assignment.")],
) -> None:
    """Start an assignment from a small one that works."""
    from autograder.cli.screen import say
    from autograder.course.course import Course
    from autograder.workflow.new import write_skeleton

    course = Course.open()
    for path in write_skeleton(course, assignment):
        say(f"Wrote {course.shown(path)}")
    # pytest takes brackets in a path for the case of a test.
    checks = shlex.quote(f"reference/{assignment}") if "[" not in assignment else "reference"
    say(f"Try the checks with `pytest {checks}`, then run `autograder release {_as_argument(assignment)}`.")


@command("release gradient_descent")
def release(assignment: AssignmentName) -> None:
    """Test an assignment, and write the version for students.

    The command writes that version to release/, publishes it to the exchange, and zips it for an LMS. It keeps back the
    files that only hidden tests read.
    """
    from autograder.grade.pool import LocalPool

    with contextlib.closing(LocalPool()) as pool:
        from autograder.cli.screen import say, tell
        from autograder.workflow.release import release
        from autograder.workflow.summaries import of_release

        record = open_record()
        released = release(record, assignment, pool)
    course, name = record.course, released.assignment
    tell(of_release(released))
    say(f"Wrote {course.shown(released.folder)}/, and {course.shown(released.archive)} for an LMS.")
    if released.unpublished:
        say(f"Not published to the exchange: {released.unpublished}", "yellow")
    else:
        say(f"Published to the exchange. Students run: nbgrader fetch_assignment {_as_argument(name)}")
    finish(released.unpublished)


@command("gradescope gradient_descent")
def gradescope(
    assignment: AssignmentName,
    memory_mb: Annotated[
        int, typer.Option(min=768, metavar="MB", help="The memory that you chose in Gradescope, at least 768.")
    ] = 768,
    minutes: Annotated[
        int, typer.Option(min=2, max=40, metavar="N", help="The timeout that you chose in Gradescope, from 2 to 40.")
    ] = 10,
    package: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Let students use this installed package too. You may repeat the option."),
    ] = None,
) -> None:
    """Test an assignment, and write its zip for Gradescope.

    See docs/gradescope.md.
    """
    from autograder.grade.pool import LocalPool

    with contextlib.closing(LocalPool()) as pool:
        from autograder.cli.screen import tell
        from autograder.course.course import Course
        from autograder.workflow.gradescope import write_autograder

        tell(write_autograder(Course.open(), assignment, pool, memory_mb, minutes, package or ()))


def _as_argument(name: str) -> str:
    """Write a name as it has to be typed in a shell."""
    return f"-- {shlex.quote(name)}" if name.startswith("-") else shlex.quote(name)
