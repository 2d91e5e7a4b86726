"""Commands about the term: one student's enrolment, groups, and a sheet of extensions."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import NONE, AssignmentName, Reason, StudentId, command, open_record
from autograder.model.errors import Refusal


@command('student s0042 --excuse gradient_descent --reason "ill"')
def student(
    student: StudentId,
    drop: Annotated[
        bool | None, typer.Option("--drop/--restore", help="Take the student out of the class, or bring them back.")
    ] = None,
    excuse: Annotated[
        str | None,
        typer.Option(
            metavar="ASSIGNMENT", help="Excuse the student from this assignment. They get no score, and no zero."
        ),
    ] = None,
    unexcuse: Annotated[
        str | None, typer.Option(metavar="ASSIGNMENT", help="Stop excusing the student from this assignment.")
    ] = None,
    section: Annotated[
        str | None, typer.Option(metavar="NAME", help='Put the student in this section, or in "none".')
    ] = None,
    extra_days: Annotated[
        float | None, typer.Option(metavar="N", help="Move all the student's deadlines by this many days.")
    ] = None,
    slip_days: Annotated[
        int | None, typer.Option(metavar="N", help="Give the student this many slip days more than the others.")
    ] = None,
    reason: Reason = "",
) -> None:
    """Drop, restore, excuse or accommodate a student.

    The command then shows the student's status and score for each assignment. See docs/term.md.
    """
    from autograder.cli.screen import say, table
    from autograder.formats.text import as_text
    from autograder.workflow.term import enrolment, excusals
    from autograder.workflow.views.history import history_of

    record = open_record()
    key = record.find(student)
    # Both names are checked before anything is changed.
    to_excuse = record.course.require(excuse) if excuse else None
    to_unexcuse = record.course.require(unexcuse) if unexcuse else None
    enrolment.accommodate(record, key, extra_days, slip_days, reason)
    if to_excuse:
        excusals.set_excused(record, to_excuse, {key: True}, reason=reason)
    if to_unexcuse:
        excusals.set_excused(record, to_unexcuse, {key: False}, reason=reason)
    if section is not None:
        enrolment.set_section(record, key, "" if section.lower() == NONE else section, reason)
    if drop is not None:
        enrolment.set_dropped(record, key, drop, reason)
    recorded = history_of(record, student)
    say(f"{recorded.person}, in {recorded.person.section}" if recorded.person.section else recorded.person, "bold")
    with record.roster() as roster:
        if key in roster.dropped:
            say(
                "This student is dropped, so no grade sheet lists them. Their work is kept. "
                "To undo this, use --restore."
            )
        if days := roster.accommodations.get(key):
            say(f"Extra days on every deadline: {days.extra_days:g}. Extra slip days: {days.slip_days}.")
    rows = [
        (name, each.status, as_text(each.final_score), each.group, each.slip_days or "")
        for name, each in recorded.standings.items()
    ]
    if rows:
        table(("assignment", "status", "score", "group", "slip days"), rows)


@command("groups gradient_descent teams.csv")
def groups(
    assignment: AssignmentName,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A sheet that has a column Group or Team.")
    ] = None,
    like: Annotated[str | None, typer.Option(metavar="OTHER", help="Copy the groups of this other assignment.")] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Move this student. Add --group.")] = None,
    group: Annotated[str | None, typer.Option(metavar="NAME", help='The new group of --student, or "none".')] = None,
) -> None:
    """Set or list the groups of an assignment.

    See docs/term.md.
    """
    from autograder.cli.screen import needs_a_person, say, table
    from autograder.record.groups import groups_of
    from autograder.workflow.term.groups import copy_groups, import_sheet, set_groups

    if (student is None) != (group is None) or len([way for way in (file, like, student) if way]) > 1:
        raise Refusal("Give one of these: a sheet, --like, or --student together with --group.")
    record = open_record()
    name, problems = record.course.require(assignment), []
    if file:
        problems = import_sheet(record, file, name)
    elif like:
        problems = copy_groups(record, name, like)
    elif student and group is not None:
        problems = set_groups(record, name, {record.find(student, name): "" if group.lower() == NONE else group})
    listed = groups_of(record, name)
    with record.roster() as roster:
        rows = [(title, ", ".join(sorted(roster.people[key].id for key in keys))) for title, keys in listed.items()]
    if rows:
        table(("group", "members"), sorted(rows))
    else:
        say(f"{name} has no groups.")
    needs_a_person(problems)


@command("extensions accommodations.xlsx")
def extensions(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A sheet that has a column Due, Extra days or Slip days.")
    ],
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this assignment for the rows that name none.")
    ] = None,
) -> None:
    """Import extensions and accommodations from a sheet.

    The command imports all rows or none. See docs/term.md.
    """
    from autograder.cli.screen import needs_a_person, say
    from autograder.workflow.term.extensions import import_sheet

    problems = import_sheet(open_record(), file, assignment)
    say(f"Imported every row of {file.name}. Run `autograder history ID` to see what one student got.")
    needs_a_person(problems)
