"""Commands about the students: who they are, their deadlines, and when they handed in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import NONE, AssignmentName, Reason, StudentId, command, finish, open_record
from autograder.cli.corrections import conclude

if TYPE_CHECKING:
    from datetime import datetime
    from zoneinfo import ZoneInfo


When = Annotated[
    str, typer.Argument(metavar="WHEN", help='A time in the course time zone, such as "4 March 2027 5pm", or "none".')
]


@command("roster students.xlsx")
def roster(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="A CSV or Excel file, or an LMS's grade sheet. Leave it out to use the connected LMS.",
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding of a CSV file that is not Unicode, such as cp1250.")
    ] = None,
    trust_ids: Annotated[
        bool, typer.Option("--trust-ids", help="If an id is already known, take the name and email from its row.")
    ] = False,
) -> None:
    """Import the list of students.

    The command imports all rows or none, so a bad file changes nothing.
    """
    from autograder.cli.screen import needs_a_person, say, table, tell
    from autograder.workflow.remote.students import take_roster
    from autograder.workflow.summaries import of_roster
    from autograder.workflow.term.roster import import_roster

    record = open_record()
    imported = import_roster(record, file, encoding, trust_ids) if file else take_roster(record, trust_ids)
    tell(of_roster(imported))
    say("Check that the first rows were read correctly:")
    rows = [(person.id, person.first_name, person.last_name, person.email) for person in imported.people[:3]]
    table(("id", "first name", "last name", "email"), rows)
    needs_a_person(imported.problems)


@command("merge 5001 jdoe")
def merge(
    other: Annotated[str, typer.Argument(metavar="OTHER_ID", help="The id that is replaced.")],
    student: Annotated[str, typer.Argument(metavar="ID", help="The id that stays.")],
    reason: Reason = "",
    force: Annotated[bool, typer.Option("--force", help="Merge even if they may be two people.")] = False,
) -> None:
    """Say that two ids belong to one person.

    All their work is then under the second id. You cannot undo this.
    """
    from autograder.cli.screen import needs_a_person, say
    from autograder.workflow.term.students import merge

    joined = merge(open_record(), other, student, reason, force)
    say(f"{other} is now another id of {joined.person}.")
    for former in joined.taken_from:
        say(f"It is no longer an id of {former}.")
    if not joined.had_record:
        say("No work was filed under that id, so no work has moved.")
    needs_a_person(joined.problems)


@command("rename jdeo jdoe")
def rename(
    student: StudentId,
    new_id: Annotated[str, typer.Argument(metavar="NEW_ID", help="An id that nobody has.")],
    reason: Reason = "",
    force: Annotated[
        bool, typer.Option("--force", help="Use the new id even if another student had it before.")
    ] = False,
) -> None:
    """Correct a student's id. The student keeps their work and marks."""
    from autograder.cli.screen import say
    from autograder.workflow.term.students import rename

    say(f"{student} is now {rename(open_record(), student, new_id, reason, force)}.")


@command('due gradient_descent "4 March 2027 5pm" --student s0042')
def due(
    assignment: AssignmentName,
    when: When,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Give an extension to this student only.")] = None,
    reason: Reason = "",
) -> None:
    """Set the deadline, or give one student an extension.

    Give "none" as WHEN to remove it.
    """
    from autograder.cli.screen import needs_a_person, tell
    from autograder.workflow.advice import with_commands
    from autograder.workflow.attention import unlikely_deadline
    from autograder.workflow.summaries import of_deadline, of_extension
    from autograder.workflow.term.deadlines import extend, set_deadline

    record = open_record()
    name, zone = record.course.require(assignment), record.course.zone
    moment = _moment(when, zone)
    if not student:
        standings = set_deadline(record, name, moment, reason)
        tell(of_deadline(name, moment, standings, zone))
        needs_a_person(with_commands(name, unlikely_deadline(standings)))
        return
    standing = extend(record, name, student, moment, reason)
    tell(of_extension(standing, zone))
    finish(moment and standing.due not in (None, moment))


@command('received gradient_descent "5 Dec 2026 9:30" --student s0042')
def received(
    assignment: AssignmentName,
    when: When,
    student: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Set this student's time. Without it, you set the time of all whose lateness is unknown."
        ),
    ] = None,
    reason: Reason = "",
) -> None:
    """Say when work was handed in.

    Use this if the download has no time, or a wrong one. Give "none" as WHEN to take it back.
    """
    from autograder.cli.screen import say
    from autograder.formats.dates import in_full
    from autograder.formats.text import some
    from autograder.workflow.term.deadlines import set_handed_in

    record = open_record()
    moment = _moment(when, record.course.zone)
    standings = set_handed_in(record, assignment, student, moment, reason)
    if moment is None:
        conclude(record.course.require(assignment), standings[0])
        return
    if not standings:
        say("Nothing was changed, because no student's time is missing. To change one student's time, add --student.")
        return
    students = some([standing.person.id for standing in standings])
    say(f"The time of handing in is now {in_full(moment, record.course.zone)} for {students}.")
    if on_time := [standing.person.id for standing in standings if standing.due and not standing.is_late]:
        say(f"That is on time for {some(on_time)}.")


def _moment(when: str, zone: "ZoneInfo") -> "datetime | None":
    from autograder.formats.dates import parse_moment

    return None if when.lower() == NONE else parse_moment(when, zone)
