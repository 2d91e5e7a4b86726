"""The command that connects to an LMS, and the sending that `export` and `feedback` do through it."""

import sys
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from autograder.cli.app import NONE, command, open_record
from autograder.model.zero import Zero

if TYPE_CHECKING:
    from autograder.workflow.remote.plan import Plan

SomePlan = TypeVar("SomePlan", bound="Plan")
Send = Annotated[
    bool, typer.Option("--send", help="Send to the connected LMS. You first see what will change, and must agree.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask before --send sends.")]
Overwrite = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ID", help="Let --send replace this student's grade, whatever the LMS has. You may repeat the option."
    ),
]


@command("connect https://canvas.example.edu/courses/123")
def connect(
    address: Annotated[
        str | None,
        typer.Argument(
            metavar="ADDRESS", help="The address of the course's page. Leave it out to link new assignments."
        ),
    ] = None,
    link: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ASSIGNMENT=ID",
            help='Link an assignment to its id or name in the LMS, or to "none". You may repeat the option.',
        ),
    ] = None,
) -> None:
    """Connect to Canvas or Moodle, and link the assignments.

    After this, you need not download or upload files by hand. See docs/connecting.md.
    """
    from autograder.cli.screen import tell
    from autograder.course.course import Course
    from autograder.model.errors import Refusal
    from autograder.workflow.remote import connection

    links = {}
    for each in link or ():
        ours, _, theirs = each.partition("=")
        if not theirs:
            raise Refusal("--link needs an assignment's name here and its id in the LMS, as in --link hw1=4567.")
        links[ours] = "" if theirs.lower() == NONE else theirs
    tell(connection.connect(Course.open(), address, links, _ask_token))


def send_grades(assignment: str, zero: Collection[Zero], overwrite: Collection[str], is_agreed: bool) -> None:
    from autograder.cli import screen
    from autograder.workflow.remote import connection, grades

    record = open_record()
    with connection.open_assignment(record.course, assignment) as linked:
        plan = _reviewed(lambda: grades.plan_grades(record, linked, zero, overwrite), is_agreed)
        with screen.progress("Sending") as on_progress:
            summary = grades.send_grades(record, linked, plan, on_progress)
    screen.tell(summary)
    screen.needs_a_person(plan.for_terminal)


def send_pages(assignment: str, is_agreed: bool) -> None:
    from autograder.cli import screen
    from autograder.workflow.remote import connection, pages

    record = open_record()
    with connection.open_assignment(record.course, assignment) as linked:
        plan = _reviewed(lambda: pages.plan_pages(record, linked), is_agreed)
        with screen.progress("Sending") as on_progress:
            summary = pages.send_pages(record, linked, plan, on_progress)
    screen.tell(summary)
    screen.needs_a_person(plan.for_terminal)


def _reviewed(make_plan: Callable[[], SomePlan], is_agreed: bool) -> SomePlan:
    """Show the plan, and ask. The answer may take long, so the plan is then made again, and must be the same."""
    from autograder.cli import screen
    from autograder.model.errors import Refusal

    plan = make_plan()
    screen.tell(plan.review)
    if is_agreed or not plan.changes:
        return plan
    screen.listing("Needs a person", plan.for_terminal)
    if not sys.stdin.isatty():
        raise Refusal("Nothing was sent, because there is no terminal in which you could confirm. Add --yes to send.")
    if not typer.confirm("Send?"):
        raise Refusal("Nothing was sent.")
    fresh = make_plan()
    fresh.require_seen(plan.version)
    return fresh


def _ask_token(has_one: bool) -> str:
    if not sys.stdin.isatty():
        return ""
    question = "Type a new token, or press Enter to keep yours" if has_one else "Type your token (it is not shown)"
    return str(typer.prompt(question, default="", show_default=False, hide_input=True)).strip()
