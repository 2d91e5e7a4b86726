"""Commands about the students: who they are, their deadlines, and one student's attempts, score and history."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import NONE, AssignmentName, Reason, command, open_record
from autograder.model.errors import Refusal

if TYPE_CHECKING:
    from datetime import datetime
    from zoneinfo import ZoneInfo

    from autograder.record.standing import Standing

When = Annotated[str, typer.Argument(metavar="WHEN", help='In the course\'s time zone, like "4 March 2027 5pm".')]
StudentId = Annotated[str, typer.Argument(metavar="ID", help="The student's id.")]
Student = Annotated[str, typer.Option(metavar="ID", help="The student's id.")]


@command("roster students.xlsx")
def roster(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, Excel, or an LMS's grade sheet.")],
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a CSV that is not Unicode, like cp1250.")
    ] = None,
    trust_ids: Annotated[bool, typer.Option("--trust-ids", help="Take new names and emails for known ids.")] = False,
) -> None:
    """Import students: all of them, or none."""
    from autograder.cli.screen import needs_a_person, say, table
    from autograder.formats.text import count, some
    from autograder.workflow.roster import import_roster

    imported = import_roster(open_record(), file, encoding, trust_ids)
    source = f" from a {imported.lms} sheet" if imported.lms else ""
    say(f"Imported {count(len(imported.people), 'student')}{source}; {imported.added} new. The first rows:")
    rows = [(person.id, person.first_name, person.last_name, person.email) for person in imported.people[:3]]
    table(("id", "first name", "last name", "email"), rows)
    if imported.linked:
        links = [f"{old} -> {new}" for old, new in imported.linked.items()]
        say(f"Work that was collected earlier is now theirs: {some(links)}")
    for note in imported.notes:
        say(note, "yellow")
    needs_a_person(imported.problems)


@command("merge 5001 jdoe")
def merge(
    other: Annotated[str, typer.Argument(metavar="OTHER_ID", help="The id that gives way.")],
    student: Annotated[str, typer.Argument(metavar="ID", help="The id that stays.")],
    reason: Reason = "",
    force: Annotated[bool, typer.Option("--force", help="Merge even if they may be two people.")] = False,
) -> None:
    """Say that two ids are one person. Their work comes together under the second, and that cannot be undone."""
    from autograder.cli.screen import needs_a_person, say
    from autograder.workflow.students import merge

    joined = merge(open_record(), other, student, reason, force)
    say(f"{other} is now another id of {joined.person}.")
    for former in joined.taken_from:
        say(f"It is no longer an id of {former}.")
    if not joined.had_record:
        say("No work was filed under it, so none has moved.")
    needs_a_person(joined.problems)


@command("rename jdeo jdoe")
def rename(
    student: StudentId,
    new_id: Annotated[str, typer.Argument(metavar="NEW_ID", help="An id that nobody has.")],
    reason: Reason = "",
    force: Annotated[bool, typer.Option("--force", help="Take it even if it is a former id of another.")] = False,
) -> None:
    """Correct a student's id. Their work and marks follow."""
    from autograder.cli.screen import say
    from autograder.workflow.students import rename

    say(f"{student} is now {rename(open_record(), student, new_id, reason, force)}.")


@command('due gradient_descent "4 March 2027 5pm" --student s0042')
def due(
    assignment: AssignmentName,
    when: When,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Extend for this student alone.")] = None,
    reason: Reason = "",
) -> None:
    """Set the deadline, or one student's extension. With "none" for WHEN, there is none."""
    from autograder.cli.screen import needs_a_person, say
    from autograder.formats.dates import in_full
    from autograder.formats.text import some
    from autograder.workflow.attention import unlikely_deadline
    from autograder.workflow.deadlines import extend, set_deadline

    record = open_record()
    name, zone = record.course.require(assignment), record.course.zone
    moment = _moment(when, zone)
    if not student:
        standings = set_deadline(record, name, moment, reason)
        say(f"{name} is due on {in_full(moment, zone)}." if moment else f"{name} has no deadline.")
        if extended := [standing.person.id for standing in standings if standing.due != moment]:
            say(f"These keep their extensions: {some(extended)}")
        if late := [standing.person.id for standing in standings if standing.is_late]:
            say(f"Now late: {some(late)}")
        needs_a_person(unlikely_deadline(name, standings))
        return
    standing = extend(record, name, student, moment, reason)
    if moment is None:
        say(f"{standing.person.id} has no extension for {name}.")
    elif standing.due is None:
        say(f"{name} is due for {standing.person.id} on {in_full(moment, zone)}, once the class has a deadline.")
    else:
        say(f"{name} is due for {standing.person.id} on {in_full(standing.due, zone)}.")
        if standing.due != moment:
            needs_a_person([(student, f"{in_full(moment, zone)} is before the class's deadline. Check both dates.")])


@command('received gradient_descent "5 Dec 2026 9:30" --student s0042')
def received(
    assignment: AssignmentName,
    when: When,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Default: all whose lateness is unknown.")] = None,
    reason: Reason = "",
) -> None:
    """Say when work was handed in, where the download does not. "none" takes that back."""
    from autograder.cli.screen import say
    from autograder.formats.dates import in_full
    from autograder.formats.text import some
    from autograder.workflow.deadlines import set_handed_in

    record = open_record()
    moment = _moment(when, record.course.zone)
    standings = set_handed_in(record, assignment, student, moment, reason)
    if moment is None:
        _conclude(record.course.require(assignment), standings[0])
        return
    students = some([standing.person.id for standing in standings]) or "nobody, since no time was missing"
    say(f"Handed in on {in_full(moment, record.course.zone)}: {students}.")
    if on_time := [standing.person.id for standing in standings if standing.due and not standing.is_late]:
        say(f"That is on time for {some(on_time)}.")


@command("attempt gradient_descent 1 --student s0042")
def attempt(
    assignment: AssignmentName,
    student: Student,
    number: Annotated[
        str | None, typer.Argument(metavar="[NUMBER]", help='The attempt that is to count, or "none".')
    ] = None,
    reason: Reason = "",
) -> None:
    """List a student's attempts, or choose the one that counts."""
    from autograder.cli.screen import say, table
    from autograder.formats.dates import in_short
    from autograder.formats.text import as_text
    from autograder.workflow.attempts import choose_attempt, list_attempts

    record = open_record()
    course, name = record.course, record.course.require(assignment)
    if number is None:
        attempts = list_attempts(record, name, student)
    elif number.isdecimal() or number.lower() == NONE:
        attempts = choose_attempt(record, name, student, int(number) if number.isdecimal() else None, reason)
    else:
        raise Refusal(f'{number!r} is no attempt. Give its number, or "none".')
    rows = []
    for each in attempts.listed:
        counts = "counts" if each.attempt is attempts.standing.attempt and not attempts.standing.holds else ""
        sources = ", ".join(dict.fromkeys(arrival.sender.source for arrival in each.attempt.arrivals))
        handed_in = in_short(each.attempt.handed_in, course.zone) or "not known"
        score = as_text(each.graded.score) or each.graded.status if each.graded else "not graded"
        rows.append(
            (
                each.attempt.number,
                counts,
                sources,
                handed_in,
                score,
                course.shown(each.folder) if each.folder.is_dir() else "gone",
            )
        )
    if rows:
        table(("attempt", "", "from", "handed in", "automatic", "files"), rows)
    if number is None:
        choice = "NUMBER" if rows else NONE
        say(f"To choose, run: autograder attempt {name} {choice} --student {attempts.standing.person.id}")
    elif attempts.standing.attempt:
        say(f"Next: autograder grade {name}")
    _conclude(name, attempts.standing)


@command('override gradient_descent 6 --student s0042 --question check_compute_cost --reason "regrade request"')
def override(
    assignment: AssignmentName,
    score: Annotated[str, typer.Argument(metavar="SCORE", help='The points, or "none" to take an override back.')],
    student: Student,
    reason: Reason,
    question: Annotated[
        str | None, typer.Option(metavar="GRADE_ID", help="Default: the final score, with no late penalty.")
    ] = None,
) -> None:
    """Set one student's score by hand, for one question or for the whole assignment."""
    from autograder.formats.text import as_number
    from autograder.workflow.override import override_question, override_total

    points = as_number(score)
    if points is None and score.lower() != NONE:
        raise Refusal(f'{score!r} is no score. Give a number of points, such as 7.5, or "none".')
    record = open_record()
    name = record.course.require(assignment)
    if question:
        standing = override_question(record, name, student, question, points, reason)
    else:
        standing = override_total(record, name, student, points, reason)
    _conclude(name, standing)


@command("history s0042")
def history(
    student: StudentId,
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="This assignment alone.")] = None,
) -> None:
    """Show all that is recorded about a student: what happened, when, by whom and why."""
    from autograder.cli.screen import say, table
    from autograder.formats.dates import in_short
    from autograder.workflow.history import history_of

    record = open_record()
    story = history_of(record, student, assignment)
    say(story.person, "bold")
    rows = []
    for event in story.events:
        what = f"{event.what} ({event.why})" if event.why else event.what
        rows.append((in_short(event.at, record.course.zone), event.by, event.assignment, what))
    table(("when", "by", "assignment", "what"), rows)
    for name, standing in story.standings.items():
        say(_in_a_line(name, standing))


def _moment(when: str, zone: "ZoneInfo") -> "datetime | None":
    from autograder.formats.dates import parse_moment

    return None if when.lower() == NONE else parse_moment(when, zone)


def _conclude(assignment: str, standing: "Standing") -> None:
    """Say where the student now stands, and what still needs a person."""
    from autograder.cli.screen import needs_a_person, say
    from autograder.workflow.attention import why_held

    say(_in_a_line(assignment, standing), "bold")
    needs_a_person(why_held(assignment, standing.person.id, standing.holds))


def _in_a_line(assignment: str, standing: "Standing") -> str:
    line = f"{standing.person.id}, {assignment}: {standing.status}"
    if standing.override is not None:
        return f"{line}, with the score set to {standing.override:g} by hand."
    if not standing.is_graded:
        return f"{line}."
    so_far = "" if standing.final_score is not None else " so far"
    penalty = f", after a late penalty of {standing.penalty:g}" if standing.penalty else ""
    return f"{line}, {standing.total:g} of {standing.max_score:g}{so_far}{penalty}."
