"""Commands about one student's work: attempt, accept, override and history."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import NONE, AssignmentName, Reason, Student, StudentId, command, open_record
from autograder.model.errors import Refusal

if TYPE_CHECKING:
    from autograder.record.standing import Standing


@command("attempt gradient_descent 1 --student s0042")
def attempt(
    assignment: AssignmentName,
    student: Student,
    number: Annotated[
        str | None,
        typer.Argument(
            metavar="NUMBER", help='The attempt that must count, or "none". Leave it out to list the attempts.'
        ),
    ] = None,
    reason: Reason = "",
) -> None:
    """List a student's attempts, or choose the one that counts."""
    from autograder.cli.screen import say, table
    from autograder.formats.dates import in_short
    from autograder.formats.text import as_text
    from autograder.workflow.corrections.attempts import choose_attempt, list_attempts

    record = open_record()
    course, name = record.course, record.course.require(assignment)
    if number is None:
        attempts = list_attempts(record, name, student)
    elif number.isdecimal() or number.lower() == NONE:
        attempts = choose_attempt(record, name, student, int(number) if number.isdecimal() else None, reason)
    else:
        raise Refusal(f'{number!r} is not the number of an attempt. Give a number, such as 1, or "none".')
    rows = []
    for each in attempts.listed:
        counts = each.attempt is attempts.standing.attempt and attempts.standing.is_attempt_settled
        sources = ", ".join(dict.fromkeys(arrival.sender.source for arrival in each.attempt.arrivals))
        handed_in = in_short(each.attempt.handed_in, course.zone) or "not known"
        score = (as_text(each.graded.score) or each.graded.status) if each.graded else "not graded"
        files = course.shown(each.folder) if each.folder.is_dir() else "gone"
        rows.append((each.attempt.number, "counts" if counts else "", sources, handed_in, score, files))
    if rows:
        table(("attempt", "", "from", "handed in", "automatic", "files"), rows)
    if number is None:
        choice = "NUMBER" if rows else NONE
        say(
            f"To choose the attempt that counts, run: autograder attempt {name} {choice} --student "
            f"{attempts.standing.person.id}"
        )
    elif attempts.standing.attempt:
        say(f"Next: autograder grade {name}")
    conclude(name, attempts.standing)


@command("accept gradient_descent --student s0042")
def accept(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Accept the score of this student.")] = None,
    cause: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Accept all work that is held only for this cause, such as seaborn."),
    ] = None,
    reason: Reason = "",
) -> None:
    """Accept a score that is held because of an obstacle.

    An obstacle is something in the grader, such as a missing package, that may have cost the student points. See
    docs/corrections.md.
    """
    from autograder.cli.screen import say
    from autograder.workflow.corrections.accept import accept

    record = open_record()
    name = record.course.require(assignment)
    for standing in accept(record, name, student, cause, reason):
        say(_score_line(name, standing))


@command('override gradient_descent 6 --student s0042 --question check_compute_cost --reason "regrade request"')
def override(
    assignment: AssignmentName,
    score: Annotated[str, typer.Argument(metavar="SCORE", help='The points, or "none" to take an override back.')],
    student: Student,
    reason: Reason,
    question: Annotated[
        str | None,
        typer.Option(
            metavar="GRADE_ID",
            help="Set this question's score. Without it, you set the final score, with no late penalty.",
        ),
    ] = None,
) -> None:
    """Set a score by hand, for one question or a whole assignment."""
    from autograder.formats.text import as_number
    from autograder.workflow.corrections.override import override_question, override_total

    points = as_number(score)
    if points is None and score.lower() != NONE:
        raise Refusal(f'{score!r} is not a score. Give a number of points, such as 7.5, or "none".')
    record = open_record()
    name = record.course.require(assignment)
    if question:
        standing = override_question(record, name, student, question, points, reason)
    else:
        standing = override_total(record, name, student, points, reason)
    conclude(name, standing)


@command("history s0042")
def history(
    student: StudentId,
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="Show only this assignment.")] = None,
) -> None:
    """Show everything that is recorded about one student.

    Each line says what happened, when, who did it and why.
    """
    from autograder.cli.screen import say, table
    from autograder.formats.dates import in_short
    from autograder.workflow.views.history import history_of

    record = open_record()
    recorded = history_of(record, student, assignment)
    say(recorded.person, "bold")
    rows = []
    for event in recorded.events:
        what = f"{event.what} ({event.why})" if event.why else event.what
        rows.append((in_short(event.at, record.course.zone), event.by, event.assignment, what))
    table(("when", "by", "assignment", "what"), rows)
    for name, standing in recorded.standings.items():
        say(_score_line(name, standing))


def conclude(assignment: str, standing: "Standing") -> None:
    """Say where the student now stands, and what still needs a person."""
    from autograder.cli.screen import needs_a_person, say
    from autograder.workflow.advice import with_commands
    from autograder.workflow.attention import held_by_obstacles, why_held

    say(_score_line(assignment, standing), "bold")
    needs_a_person(with_commands(assignment, why_held(standing, standing.holds) + held_by_obstacles([standing])))


def _score_line(assignment: str, standing: "Standing") -> str:
    line = f"{standing.person.id}, {assignment}: {standing.status}"
    if standing.override is not None:
        return f"{line}, with the score set to {standing.override:g} by hand."
    if not standing.is_graded:
        return f"{line}."
    so_far = "" if standing.final_score is not None else " so far"
    penalty = f", after a late penalty of {standing.penalty:g}" if standing.penalty else ""
    return f"{line}, {standing.total:g} of {standing.max_score:g}{so_far}{penalty}."
