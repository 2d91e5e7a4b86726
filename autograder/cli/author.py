"""Commands for an assignment's author: new, release, solutions and gradescope."""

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
    from autograder.workflow.starting.new import write_skeleton

    course = Course.open()
    for path in write_skeleton(course, assignment):
        say(f"Wrote {course.shown(path)}")
    # pytest takes brackets in a path for the case of a test.
    checks = shlex.quote(f"reference/{assignment}") if "[" not in assignment else "reference"
    say(f"Try the checks with `pytest {checks}`, then run `autograder release {_as_argument(assignment)}`.")


@command("release gradient_descent")
def release(
    assignment: AssignmentName,
    no_publish: Annotated[
        bool, typer.Option("--no-publish", help="Make every test and write release/, but leave the exchange as it is.")
    ] = False,
) -> None:
    """Test an assignment, and write the version for students.

    The command writes that version to release/, publishes it to the exchange, and zips it for an LMS. If the notebooks
    need other files, it also writes a copy of each notebook that runs by itself, as in Colab. It keeps back the files
    that only hidden tests read.
    """
    from autograder.grade.pool import LocalPool

    with contextlib.closing(LocalPool()) as pool:
        from autograder.cli.screen import say, tell
        from autograder.workflow.handing_out.release import release
        from autograder.workflow.summaries import of_release

        record = open_record()
        released = release(record, assignment, pool, publish=not no_publish)
    course, name = record.course, released.assignment
    tell(of_release(released))
    say(f"Wrote {course.shown(released.folder)}/, and {course.shown(released.archive)} for an LMS.")
    for path in released.one_file_notebooks:
        say(f"Wrote {course.shown(path)}, which runs by itself in Colab or in an empty folder.")
    if released.unpublished:
        say(f"Not published to the exchange: {released.unpublished}", "yellow")
    else:
        say(f"Published to the exchange. Students run: nbgrader fetch_assignment {_as_argument(name)}")
    finish(released.unpublished and not no_publish)


@command("solutions gradient_descent")
def solutions(assignment: AssignmentName) -> None:
    """Test an assignment, and write a clean notebook with its solutions.

    The notebook shows its outputs, and runs by itself. It holds no hidden tests or mark schemes. The command saves it
    in outbox/, and sends it to nobody.
    """
    from autograder.grade.pool import LocalPool

    with contextlib.closing(LocalPool()) as pool:
        from autograder.cli.screen import needs_a_person, say
        from autograder.course.course import Course
        from autograder.workflow.handing_out.solutions import write_solutions

        course = Course.open()
        written = write_solutions(course, assignment, pool)
    for path in written.paths:
        say(f"Wrote {course.shown(path)}", "bold")
    for note in written.notes:
        say(note, "yellow")
    say("Students do not have the solutions until you share them. Wait until the last extension has ended.")
    needs_a_person(written.errors)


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
        from autograder.workflow.handing_out.gradescope import write_autograder

        tell(write_autograder(Course.open(), assignment, pool, memory_mb, minutes, package or ()))


def _as_argument(name: str) -> str:
    """Write a name as it has to be typed in a shell."""
    return f"-- {shlex.quote(name)}" if name.startswith("-") else shlex.quote(name)
