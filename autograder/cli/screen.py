"""Everything reaches the terminal through here, so that no student's text can act on it."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MOST_LISTED = 12

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def safe(text: object, style: str = "") -> Text:
    return Text(CONTROL.sub("\ufffd", str(text)), style)


def say(text: object = "", style: str = "") -> None:
    out.print(safe(text, style))


def complain(text: object) -> None:
    err.print(safe(text, "red"))


def waiting() -> None:
    err.print("Another autograder command is at work in this course. Waiting for it ...")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more


def listing(title: str, items: Iterable[tuple[str, str]], style: str = "yellow") -> None:
    if items := list(items):
        say(title, f"bold {style}")
        for name, text in items:
            say(f"  {name}: {text}".replace("\n", " "))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        say("  ".join(map(str.ljust, line, widths)).rstrip(), "" if number else "bold")


@contextlib.contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, refresh_per_second=4) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
