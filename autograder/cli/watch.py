"""The command that gives practice feedback: watch."""

import contextlib
import signal
from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, NoSandbox, command, open_record
from autograder.model.detail import Detail


@command("watch gradient_descent --tries 5")
def watch(
    assignment: AssignmentName,
    tries: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Give each student this many tries, in the place of c.Practice.tries."),
    ] = None,
    show: Annotated[
        Detail | None,
        typer.Option(metavar="DETAIL", help="Show verdicts, findings or points, in the place of c.Practice.show."),
    ] = None,
    exchange: Annotated[
        bool, typer.Option("--exchange", help="Watch nbgrader's exchange, even if an LMS is connected.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Check this many submissions at once. The default suits the machine."),
    ] = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Return a practice page for each new submission, until you press Ctrl-C.

    The command watches the connected LMS, or else the exchange. It collects nothing, and it changes no grade.
    See docs/practice.md.
    """
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    from autograder.cli import screen

    with contextlib.suppress(KeyboardInterrupt):
        from autograder.workflow.practice.watch import Options, watch

        options = Options(tries, show, exchange, jobs, not no_sandbox)
        watch(open_record(), assignment, options, screen.tell, lambda who, what: screen.say(f"{who}: {what}"))
    screen.say("Stopped. When you start it again, it goes on with the submissions that are waiting.")
