"""The `autograder` command. Each command imports what it needs when it runs, so that --help is quick."""

import gc
import sys
from typing import TYPE_CHECKING

from autograder import skip_slow_imports

if TYPE_CHECKING:
    from typer import Typer


def main() -> None:
    skip_slow_imports()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    from autograder.formats.tokens import withdraw_token
    from autograder.model.errors import Refusal, explained

    withdraw_token()
    try:
        load_app()(prog_name="autograder")
    except (Refusal, OSError) as error:
        _fail(explained(error))
    finally:
        gc.freeze()  # taking nbgrader's and SQLAlchemy's objects apart would add a quarter of a second


def load_app() -> "Typer":
    """Return the Typer application, with every command registered."""
    from autograder.cli import author, corrections, course, grading, returning, students, term, watch  # noqa: F401 - they register commands
    from autograder.cli.app import app

    return app


def _fail(message: str) -> None:
    from autograder.cli.screen import complain

    complain(message)
    sys.exit(2)
