"""The Typer application, and what its commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from autograder import __version__

if TYPE_CHECKING:
    from autograder.record.record import Record

Command = TypeVar("Command", bound=Callable[..., None])
AssignmentName = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="The name of the assignment's folder in source/.")
]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run student code with no sandbox, so with all your rights.")
]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Say why, for the history. Students do not see it.")]
StudentId = Annotated[str, typer.Argument(metavar="ID", help="The student's id.")]
Student = Annotated[str, typer.Option(metavar="ID", help="The student's id.")]
NONE = "none"  # typed in the place of a date, a score or an attempt
ORDER = """demo init new doctor connect roster merge rename student groups release solutions gradescope due extensions
    watch collect received attempt grade check accept mark override feedback report export status history serve"""


class InOrderOfWork(typer.core.TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        return ORDER.split()


app = typer.Typer(
    cls=InOrderOfWork,
    help="Release, grade and return Jupyter assignments. "
    "Run every command in the course's folder, except demo, init and doctor, which work anywhere.",
    epilog="The exit status is 0 when a command is done. It is 1 when the command is done but something needs a "
    "person. It is 2 when the command could not start or could not write.\n\nExample: autograder demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"autograder {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def command(example: str) -> Callable[[Command], Command]:
    return app.command(epilog=f"Example: autograder {example}")


def finish(needs_a_person: object) -> None:
    """End with exit status 1 if anything needs a person."""
    if needs_a_person:
        raise typer.Exit(1)


def open_record() -> "Record":
    """The record of the course in the working directory."""
    from autograder.cli.screen import waiting
    from autograder.course.course import Course
    from autograder.record.record import Record

    return Record(Course.open(), on_wait=waiting)
