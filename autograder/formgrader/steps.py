"""What each of nbgrader's steps for staff does in a course of ours. Its log is what the command or the button shows."""

import contextlib
import fnmatch
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from autograder.formats.dates import in_full, parse_moment
from autograder.formats.text import count, some
from autograder.formgrader.courses import open_course
from autograder.formgrader.tables import WITH_TOTAL
from autograder.grade.pool import LocalPool
from autograder.grade.spare_pool import SparePool
from autograder.internals.nbgrader_exchange import StepFailed, is_folder_exchange, run_step
from autograder.internals.nbgrader_takeover import Declined, Step
from autograder.model.errors import Refusal, explained
from autograder.record.record import Record
from autograder.record.standing import State
from autograder.workflow import summaries
from autograder.workflow.attention import Problem
from autograder.workflow.collecting.collect import collect_exchange
from autograder.workflow.grading.grade import GradedClass, grade
from autograder.workflow.handing_out.release import Released, release
from autograder.workflow.results.feedback import return_feedback

PATTERN_SIGNS = frozenset("*?[")
_spare_pool = SparePool()


def run(step: Step) -> Any:
    """Do the step with our workflows. Raises Declined, once the log has the reason."""
    try:
        record = Record(open_course(step.settings))
        if step.kind == "Export":
            return _export(step, record)
        if step.kind == "Remove":
            return _remove(step, record)
        if step.kind == "SetDueDate":
            return _set_due_date(step, record)
        for assignment in _assignments(step, record):
            FOR_EACH_ASSIGNMENT[step.kind](step, record, assignment)
    except (Refusal, OSError) as error:
        step.log.error("%s", _printable(explained(error)))
        raise Declined from None
    return None


def _set_due_date(step: Step, record: Record) -> Any:
    """Read a time that was given to `nbgrader db` as `autograder due` reads it."""
    due = parse_moment(step.due, record.course.zone)
    _say(step, f"It is due on {in_full(due, record.course.zone)}.")
    return step.run_stock(duedate=due)


def _generate(step: Step, record: Record, assignment: str) -> None:
    if step.settings.directory.notebook_id != "*":
        raise Refusal("An assignment is verified as a whole. Run this again without --notebook.")
    with contextlib.closing(LocalPool()) as pool:
        _tell_release(step, record, release(record, assignment, pool, publish=False))
    _say(step, "Students do not have it until you release it.")


def _release(step: Step, record: Record, assignment: str) -> None:
    """What lies in release/ may be older than the source, or unverified. So it is made again."""
    course = record.course
    with contextlib.closing(LocalPool()) as pool:
        released = release(record, assignment, pool)
    _tell_release(step, record, released)
    if released.unpublished and step.force and not is_folder_exchange(course.config, "ReleaseAssignment"):
        _collect_before_deleting(step, record, assignment)
        try:
            run_step(course.config, course.directory, "ReleaseAssignment", assignment, force=True)
        except StepFailed as failure:
            raise Refusal(f"Not published to the exchange: {failure}") from None
    elif released.unpublished:
        raise Refusal(f"Not published to the exchange: {released.unpublished}")
    _say(step, "Published to the exchange.")


def _tell_release(step: Step, record: Record, released: Released) -> None:
    _tell(step, summaries.of_release(released))
    _say(step, f"Wrote {record.course.shown(released.folder)}/.")
    for path in released.one_file_notebooks:
        _say(step, f"Wrote {record.course.shown(path)}, which runs by itself in Colab or in an empty folder.")


def _remove(step: Step, record: Record) -> Any:
    """Take a release out of the exchange. A service such as ngshare deletes the submissions with it."""
    if step.inbound or not is_folder_exchange(record.course.config, "Collect"):
        for assignment in _assignments(step, record):
            _collect_before_deleting(step, record, assignment)
    return step.run_stock()


def _collect_before_deleting(step: Step, record: Record, assignment: str) -> None:
    if _collect(step, record, assignment):
        raise Refusal("Nothing was changed in the exchange, since work could be lost. Deal with what is listed first.")


def _collect(step: Step, record: Record, assignment: str) -> list[Problem]:
    if record.course.config.ExchangeCollect.get("before_duedate"):
        raise Refusal(
            "Nothing was collected. Here the latest attempt counts, even if it is late. Collect without "
            "--before-duedate or c.ExchangeCollect.before_duedate, and choose an earlier attempt with "
            "`autograder attempt`."
        )
    collected = collect_exchange(record, assignment)
    _tell(step, summaries.of_collecting(collected))
    _warn(step, collected.for_terminal)
    return collected.for_terminal


def _grade(step: Step, record: Record, assignment: str) -> None:
    if record.course.config.Execute.get("enabled") is False:
        raise Refusal(
            "Nothing was graded. Here a notebook is always run, and its saved outputs earn no points. Grade without "
            "--no-execute or c.Execute.enabled."
        )
    unscored = []
    for student in _students(step, record, assignment):
        began = time.monotonic()
        if student:
            graded = _grade_one(record, assignment, student, step.force)
        else:
            graded = _grade_all(record, assignment, step.force)
        _tell(step, summaries.of_grading(graded, time.monotonic() - began))
        if student:
            for standing in graded.standings:
                total = f", {standing.total:g} of {standing.max_score:g}" if standing.state in WITH_TOTAL else ""
                _say(step, f"{standing.person.id}: {standing.status}{total}")
        _warn(step, graded.for_terminal)
        unscored += [standing.person.id for standing in graded.standings if standing.state is State.NO_SCORE]
    if unscored:
        raise Refusal(f"There is no score for {some(unscored)}. Run `autograder status` to see why.")


def _grade_all(record: Record, assignment: str, force: bool) -> GradedClass:
    with contextlib.closing(LocalPool()) as pool:
        return grade(record, assignment, pool, force=force)


def _grade_one(record: Record, assignment: str, student: str, force: bool) -> GradedClass:
    """Grade one student, and keep the workers for the next. Starting them takes far longer than one notebook."""
    pool = _spare_pool.take()
    try:
        graded = grade(record, assignment, pool, student=student, force=force)
    except BaseException:
        pool.close()
        raise
    if graded.for_terminal:  # the person may now install or fix something, which only new workers see
        pool.close()
    else:
        _spare_pool.give_back(pool)
    return graded


def _feedback(step: Step, record: Record, assignment: str) -> None:
    """Pages are written anew before they are sent, since a mark may have changed, or stock nbgrader wrote them."""
    is_sending, course = step.kind == "ReleaseFeedback", record.course
    for student in _students(step, record, assignment):
        returned = return_feedback(record, assignment, student=student, send=is_sending)
        _tell(step, summaries.of_feedback(returned))
        if returned.archive:
            _say(step, f"Upload {course.shown(returned.archive)} to the LMS.")
        _warn(step, returned.for_terminal)
        if is_sending and not (returned.through_exchange or returned.archive):
            if returned.for_terminal:
                raise Refusal("Nothing was returned. The reasons are listed above.")
            raise Refusal(
                "Nothing was returned. "
                "Work that came from an LMS gets its page when you release the feedback of the whole class."
            )
        if not returned.pages:
            raise Refusal(
                "No feedback page was written. Run `autograder status` to see what each submission still needs."
            )


def _export(step: Step, record: Record) -> None:
    """Write nbgrader's own sheet, with the scores of `autograder export`. Work with no final score is left blank."""
    scores = {}
    for assignment in record.assignments():
        with record.assignment(assignment) as opened:
            for each in opened.standings():
                if (final := each.final_score) is not None:
                    numbers = (round(final + each.penalty, 6), each.penalty, final)
                    scores[assignment, each.person.id] = [str(float(number)) for number in numbers]
    step.run_stock()
    sheet = Path(step.file)
    heading, *lines = sheet.read_text().splitlines()
    rows = [line.split(",") for line in lines]  # nbgrader does not quote
    for row in rows:  # from the assignment and the student, to the raw score, the penalty and the score
        row[-4:-1] = scores.get((row[0], row[3]), ["", "", ""])
    sheet.write_text("".join(f"{line}\n" for line in [heading, *map(",".join, rows)]))
    if blank := sum((row[0], row[3]) not in scores for row in rows):
        _say(
            step,
            f"The sheet has {count(blank, 'row')} with a blank score, because the work has no final score yet. "
            "Run `autograder status` to see what to do.",
        )


def _assignments(step: Step, record: Record) -> list[str]:
    """nbgrader takes a pattern for an assignment's name."""
    pattern, known = step.settings.directory.assignment_id or "*", record.course.assignments()
    if pattern in known:
        return [pattern]
    return fnmatch.filter(known, pattern) or [record.course.require(pattern)]


def _students(step: Step, record: Record, assignment: str) -> list[str | None]:
    """The students whom the step is for. None stands for the whole class."""
    pattern = step.settings.directory.student_id
    if pattern == "*":
        return [None]
    if not PATTERN_SIGNS.intersection(pattern):
        return [pattern]
    with record.assignment(assignment) as opened:
        with_work = [standing.person.id for standing in opened.standings() if standing.attempt]
    return [*fnmatch.filter(with_work, pattern)] or [pattern]


def _tell(step: Step, summary: summaries.Summary) -> None:
    for line in (summary.message, *summary.notes):
        _say(step, line)
    for title, lines in summary.lists.items():
        if lines:
            _say(step, "\n  ".join([title, *lines]))


def _say(step: Step, text: str) -> None:
    step.log.info("%s", _printable(text))


def _warn(step: Step, problems: Iterable[Problem]) -> None:
    for about, text in problems:
        step.log.warning("%s", _printable(f"Needs a person: {about}: {text}"))


def _printable(text: str) -> str:
    """The log may go to a terminal, on which no student's text must act."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "\ufffd" for letter in text)


FOR_EACH_ASSIGNMENT: dict[str, Callable[[Step, Record, str], object]] = {
    "GenerateAssignment": _generate,
    "ReleaseAssignment": _release,
    "Collect": _collect,
    "Autograde": _grade,
    "GenerateFeedback": _feedback,
    "ReleaseFeedback": _feedback,
}
