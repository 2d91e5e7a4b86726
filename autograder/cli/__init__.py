"""The `autograder` command. Each command imports what it needs when it runs, so that --help is quick."""

import gc
import sys

from autograder import skip_slow_imports


def main() -> None:
    skip_slow_imports()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    from autograder.cli import author, corrections, course, grading, returning, students, term  # noqa: F401 - they register commands
    from autograder.cli.app import app
    from autograder.formats.tokens import withdraw_token
    from autograder.model.errors import Refusal, explained

    withdraw_token()
    try:
        app(prog_name="autograder")
    except (Refusal, OSError) as error:
        _fail(explained(error))
    finally:
        gc.freeze()  # taking nbgrader's and SQLAlchemy's objects apart would add a quarter of a second


def _fail(message: str) -> None:
    from autograder.cli.screen import complain

    complain(message)
    sys.exit(2)
