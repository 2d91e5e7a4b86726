"""Prints to the terminal. Control characters are replaced, so that a student's text cannot act on the terminal."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.cli.app import finish
from autograder.model.progress import OnProgress

if TYPE_CHECKING:
    from autograder.workflow.summaries import Summary

CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def safe(text: object, style: str = "") -> Text:
    return Text(CONTROL.sub("\ufffd", str(text)), style)


def say(text: object = "", style: str = "") -> None:
    out.print(safe(text, style))


def complain(text: object) -> None:
    err.print(safe(text, "red"))


def waiting() -> None:
    err.print("Another autograder command is running in this course. Waiting for it to finish ...")


def listing(title: str, items: Iterable[tuple[str, str]]) -> None:
    """Print a title and a line for each name and text, or nothing if there are none."""
    if items := list(items):
        say(title, "bold yellow")
        for name, text in items:
            say(f"  {name}: {text}".replace("\n", " "))


def tell(summary: "Summary") -> None:
    say(summary.message, "bold")
    for note in summary.notes:
        say(note)
    for title, lines in summary.lists.items():
        if lines:
            say(title, "bold")
        for line in lines:
            say(f"  {line}".replace("\n", " "))


def needs_a_person(problems: Sequence[tuple[str, str]]) -> None:
    """List what needs a person, and if anything does, end the command with exit status 1."""
    listing("Needs a person", problems)
    finish(problems)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    shown = Table(box=None, pad_edge=False)
    for heading in headings:
        shown.add_column(heading, overflow="fold")
    for row in rows:
        shown.add_row(*map(safe, row))
    console = out if out.is_terminal else Console(width=10_000)  # in a file, each row is one line
    console.print(shown, soft_wrap=False)


@contextlib.contextmanager
def progress(title: str) -> Iterator[OnProgress]:
    """A bar, and the function that tells it how many of how many are done."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, refresh_per_second=4) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
