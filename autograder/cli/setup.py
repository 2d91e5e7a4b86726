"""Commands that set a course up: demo, init, doctor, roster, due and status."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, app, command, course_and_gradebook, finish

When = Annotated[str, typer.Argument(metavar="WHEN", help='In the course\'s time zone, like "4 March 2027 5pm".')]


@command("demo /tmp/demo")
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path("demo")) -> None:
    """Play a whole round with a generated class, in a folder of its own."""
    import contextlib

    from autograder import sandbox
    from autograder.cli.screen import say
    from autograder.start import demo

    def run(*words: str) -> None:
        say(f"\n$ autograder {' '.join(words)}", "bold cyan")
        app(list(words), standalone_mode=False)

    folder = folder.resolve()
    name = demo.prepare(folder)
    with contextlib.chdir(folder):
        students = demo.write_roster(name)
        run("roster", "roster.csv")
        run("release", name)
        say(f"\n{demo.hand_in(name, students)} generated students fetch, solve and submit through nbgrader.")
        run("collect", name)
        run("grade", name, *(["--no-sandbox"] if sandbox.missing() else []))  # the notebooks are our own
        run("feedback", name)
        run("export", name, "--zero", "unmarked")
        run("report", name)
    say(f"\nThe demo course is in {folder}. Try `autograder mark {name}` there.", "bold")
    say(f"  Feedback pages  {folder}/feedback/<student>/{name}/{name}.html")
    say(f"  Grades          {folder}/outbox/{name}-grades.csv")
    say(f"  Class report    {folder}/outbox/{name}-report.html")


@command("init my-course")
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Make a new course that holds the shipped assignments."""
    from autograder.cli.screen import say
    from autograder.start.course import copy_course

    names = copy_course(folder)
    say(f"Made a course in {folder} with {', '.join(names)}. It holds the answers, so keep it private.")
    say(f"Next: cd {folder}, set the time zone in nbgrader_config.py, and run `autograder status`.")


@command("doctor")
def doctor() -> None:
    """Try this machine's sandbox, kernel and exchange."""
    from autograder.cli.screen import say
    from autograder.start.doctor import examine

    findings = list(examine())
    for fine, text in findings:
        say(f"{'ok     ' if fine else 'PROBLEM'}  {text}", "" if fine else "red")
    finish(not all(fine for fine, _ in findings))


@command("roster students.xlsx")
def roster(file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, Excel, or an LMS's grade sheet.")]) -> None:
    """Import students: all of them, or none."""
    from autograder.cli.screen import count, say, table
    from autograder.collect.roster import import_roster

    with course_and_gradebook() as (_, gradebook):
        imported = import_roster(gradebook, file)
    source = f" from a {imported.lms} sheet" if imported.lms else ""
    say(f"Imported {count(len(imported.people), 'student')}{source}; {imported.added} new. The first rows:")
    table(
        ("id", "first name", "last name", "email"),
        [(p.id, p.first_name, p.last_name, p.email) for p in imported.people[:3]],
    )


@command('due gradient_descent "4 March 2027 5pm" --student s0042')
def due(
    assignment: AssignmentName,
    when: When,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Extend for this student alone.")] = None,
) -> None:
    """Set the deadline, or one student's extension."""
    from autograder.cli.screen import say
    from autograder.formats.dates import in_full, parse_moment
    from autograder.record import deadlines
    from autograder.record.standing import settle, standings

    with course_and_gradebook() as (course, gradebook):
        name, moment = course.require(assignment), parse_moment(when, course.zone)
        if student:
            deadlines.extend(course, gradebook, name, student, moment)
        else:
            deadlines.set_deadline(gradebook, name, moment)
        settle(gradebook, standings(course, gradebook, name, [student] if student else None))
    say(f"{name} is due{f' for {student}' if student else ''} on {in_full(moment, course.zone)}.")


@command('received gradient_descent "5 Dec 2026 9:30" --student s0042')
def received(
    assignment: AssignmentName,
    when: When,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Default: all whose lateness is unknown.")] = None,
) -> None:
    """Say when work was handed in, where the download does not."""
    from autograder.cli.screen import say, some
    from autograder.formats.dates import in_full, parse_moment
    from autograder.record.deadlines import set_handed_in
    from autograder.record.standing import settle, standings

    with course_and_gradebook() as (course, gradebook):
        name, moment = course.require(assignment), parse_moment(when, course.zone)
        students = [student] if student else [s.person.id for s in standings(course, gradebook, name) if s.untimed]
        for each in students:
            set_handed_in(course, name, each, moment)
        settle(gradebook, found := standings(course, gradebook, name, students))
    say(f"Handed in on {in_full(moment, course.zone)}: {some(students) or 'nobody, since no time was missing'}.")
    if on_time := [standing.person.id for standing in found if standing.due and not standing.seconds_late]:
        say(f"That is on time for {some(on_time)}.")


@command("status")
def status() -> None:
    """Show where each assignment stands, and what to run next."""
    from autograder.cli.screen import count, listing, say
    from autograder.formats.dates import in_full
    from autograder.publish.progress import progress_of

    with course_and_gradebook(lock=False) as (course, gradebook):
        say(f"{count(len(gradebook.people()), 'student')} on the roster.")
        for name in course.assignments():
            found = progress_of(course, gradebook, name)
            deadline = f", due {in_full(found.due, course.zone)}" if found.due else ""
            say(f"\n{name}: {'released' if found.released else 'not released'}{deadline}", "bold")
            if found.counts:
                say("  " + ", ".join(f"{number} {state}" for state, number in found.counts.items()))
            listing("  Needs a person", found.attention)
            say(f"  Next: {found.next_step}", "cyan")
