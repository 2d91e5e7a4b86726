"""The Typer application, and what its commands share."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from autograder.course.course import Course
    from autograder.record.gradebook import Gradebook

Command = TypeVar("Command", bound=Callable[..., None])
AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="Its folder's name in source/.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run student code unconfined, with all your rights.")]
ORDER = "demo init new doctor roster release due collect received grade check mark feedback report export status"


class InOrderOfWork(typer.core.TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        return ORDER.split()


app = typer.Typer(
    cls=InOrderOfWork,
    help="Release, grade and return Jupyter assignments. Run it in a course's folder.",
    epilog="Exit status: 0 done; 1 done, but something needs a person; 2 could not start.\n\nExample: autograder demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def command(example: str) -> Callable[[Command], Command]:
    return app.command(epilog=f"Example: autograder {example}")


def finish(needs_a_person: object) -> None:
    if needs_a_person:
        raise typer.Exit(1)


@contextlib.contextmanager
def course_and_gradebook(lock: bool = True) -> Iterator[tuple["Course", "Gradebook"]]:
    from autograder.cli.screen import waiting
    from autograder.course.course import Course
    from autograder.record.gradebook import open_gradebook

    course = Course.open()
    with course.lock(waiting) if lock else contextlib.nullcontext(), open_gradebook(course) as gradebook:
        yield course, gradebook
