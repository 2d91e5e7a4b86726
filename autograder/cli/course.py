"""Commands that set a course up: demo, init, doctor, status and serve."""

import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import app, command, finish, open_record


@command("demo /tmp/demo")
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the demo.")] = Path("demo"),
) -> None:
    """Release, grade and return an assignment for a generated class.

    The demo has a folder of its own. It replaces an earlier demo there, but never any other files.
    """
    import contextlib

    from autograder import sandbox
    from autograder.cli.screen import say
    from autograder.course.course import Course
    from autograder.workflow.starting import demo

    def run(*words: str) -> None:
        say(f"\n$ autograder {' '.join(words)}", "bold cyan")
        app(list(words), standalone_mode=False)

    folder = folder.resolve()
    name = demo.prepare(folder)
    with contextlib.chdir(folder):
        students = demo.write_roster(folder, name)
        run("roster", "roster.csv")
        run("release", name)
        handed_in = demo.hand_in(Course.open(folder), name, students)
        say(f"\n{handed_in} generated students fetch, solve and submit through nbgrader.")
        run("collect", name)
        run("grade", name, *(["--no-sandbox"] if sandbox.missing() else []))  # the notebooks are our own
        run("feedback", name)
        run("export", name, "--zero", "unmarked")
        run("report", name)
    say(f"\nThe demo course is in {folder}.", "bold")
    say(f"  Feedback pages  {folder}/feedback/<student>/{name}/{name}.html")
    say(f"  Grades          {folder}/outbox/{name}-grades.csv")
    say(f"  Class report    {folder}/outbox/{name}-report.html")
    say("\nTo open it in your browser, run:", "bold")
    say(f"  cd {shlex.quote(str(folder))} && {_own_command()} serve", "bold cyan")


def _own_command() -> str:
    """What starts this toolkit from any folder, also where its environment is not activated."""
    program = Path(sysconfig.get_path("scripts"), "autograder")
    if shutil.which("autograder") == str(program):
        return "autograder"
    return shlex.join([str(program)] if program.exists() else [sys.executable, "-m", "autograder"])


@command("init my-course")
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    empty: Annotated[bool, typer.Option("--empty", help="Write only the settings, and no assignment.")] = False,
) -> None:
    """Make a new course that holds the shipped assignments, or an empty one."""
    from autograder.cli.screen import say
    from autograder.workflow.starting.init import copy_course, make_empty_course

    if empty:
        make_empty_course(folder)
        say(f"Made an empty course in {folder}. It will hold the answers, so keep it private.")
    else:
        names = copy_course(folder)
        say(f"Made a course in {folder} with {', '.join(names)}. It holds the answers, so keep it private.")
    step = "new NAME" if empty else "status"
    say(f"Next: cd {shlex.quote(str(folder))}, set the time zone in nbgrader_config.py, and run `autograder {step}`.")


@command("doctor")
def doctor() -> None:
    """Test this machine's sandbox, kernel and exchange."""
    from autograder.cli.screen import say
    from autograder.workflow.starting.doctor import examine

    findings = list(examine(Path.cwd()))
    for fine, text in findings:
        say(f"{'ok     ' if fine else 'PROBLEM'}  {text}", "" if fine else "red")
    finish(not all(fine for fine, _ in findings))


@command("status")
def status() -> None:
    """Show where each assignment stands, and what to run next."""
    from autograder.cli.screen import listing, say
    from autograder.course.takeover import takeover_advice
    from autograder.formats.dates import in_full
    from autograder.formats.text import count, some
    from autograder.workflow.advice import with_commands
    from autograder.workflow.views.status import Step, course_status

    wording = {
        Step.AWAIT_WORK: "autograder collect {name} [ZIP_OR_FOLDER], once students have handed in",
        Step.RESOLVE: 'resolve what is listed above, under "Needs a person"',
        Step.NOTHING: "nothing. The feedback is returned, and the grades are exported.",
    }
    record = open_record()
    state = course_status(record)
    if advice := takeover_advice(record.course.config):
        say(f"{advice}\n", "yellow")
    say(f"{count(state.on_roster, 'student')} on the roster.")
    if state.not_on_roster:
        say(f"These students have handed in work, but are not on the roster: {some(state.not_on_roster)}")
    if not state.assignments:
        say("\nThis course has no assignment yet.", "bold")
        say("  Next: autograder new NAME", "cyan")
    for name, progress in state.assignments.items():
        deadline = f", due {in_full(progress.due, record.course.zone)}" if progress.due else ""
        say(f"\n{name}: {'released' if progress.is_released else 'not released'}{deadline}", "bold")
        counts = progress.counts | {"waiting in the exchange": len(progress.in_exchange)}
        if any(counts.values()):
            say("  " + ", ".join(f"{number} {status}" for status, number in counts.items() if number))
        listing("  Needs a person", with_commands(name, progress.concerns))
        step = wording.get(progress.next_step, "autograder {step} {name}")
        say(f"  Next: {step.format(step=progress.next_step, name=name)}", "cyan")


@command("serve --port 8750")
def serve(
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=65535,
            help="Use this port. The default is 8750, or a free port if that one is taken.",
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the address, and do not open a browser.")
    ] = False,
) -> None:
    """Open the course in a browser, until you press Ctrl-C.

    Only this machine can reach the app. See docs/serving.md.
    """
    from autograder.cli.screen import say
    from autograder.web import server

    def announce(address: str) -> None:
        say(f"The course in {course.root} is open at:\n")
        say(f"  {address}", "bold cyan")
        say("\nWhoever has this address can change grades, so keep it private. Press Ctrl-C to stop.")

    course = open_record().course
    server.serve(Path.cwd(), port, not no_browser, announce)
