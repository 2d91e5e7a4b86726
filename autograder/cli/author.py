"""Commands for an assignment's author: new and release."""

import contextlib
from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, command, finish, open_record


@command("new homework_2")
def new(assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="Letters, digits, _ and -.")]) -> None:
    """Start an assignment from a small one that works."""
    from autograder.cli.screen import say
    from autograder.course.course import Course
    from autograder.workflow.new import write_skeleton

    course = Course.open()
    for path in write_skeleton(course, assignment):
        say(f"Wrote {course.shown(path)}")
    say(f"Try the checks with `pytest reference/{assignment}`, then run `autograder release {assignment}`.")


@command("release gradient_descent")
def release(assignment: AssignmentName) -> None:
    """Verify an assignment, then write the student version, publish it to the exchange and zip it."""
    from autograder.grade.pool import LocalPool

    with contextlib.closing(LocalPool()) as pool:
        from autograder.cli.screen import say
        from autograder.workflow.release import release

        record = open_record()
        released = release(record, assignment, pool)
    course, name = record.course, released.assignment
    say("Verified: the solution earns every automatic point, a blank earns none, and nothing hidden is handed out.")
    say(f"Wrote {course.shown(released.folder)}/, and {course.shown(released.archive)} for an LMS.")
    if released.unpublished:
        say(f"Not published to the exchange: {released.unpublished}", "yellow")
    else:
        say(f"Published to the exchange. Students run: nbgrader fetch_assignment {name}")
    finish(released.unpublished)
