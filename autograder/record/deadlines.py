"""Sets deadlines, extensions, and times of handing in."""

from datetime import UTC, datetime

from autograder.course.course import Course
from autograder.formats.dates import as_stamp, in_full
from autograder.formats.folder import replace_file
from autograder.model.errors import Refusal
from autograder.record.gradebook import SUBMISSION, Gradebook
from autograder.record.receipt import STAMP


def set_deadline(gradebook: Gradebook, assignment: str, due: datetime) -> None:
    """nbgrader stores an extension as a length of time. Each keeps its date, unless the class now has longer."""
    stored = gradebook.assignment(assignment, create=True)
    rows = []
    for entry in gradebook.entries(assignment).values():
        if entry.extension and stored.duedate:
            extension = stored.duedate + entry.extension - due
            rows.append({"id": entry.id, "extension": extension if extension.total_seconds() > 0 else None})
    gradebook.update(SUBMISSION, rows)
    stored.duedate = due


def extend(course: Course, gradebook: Gradebook, assignment: str, student: str, due: datetime) -> None:
    stored = gradebook.assignment(assignment)
    if not stored or not stored.duedate:
        raise Refusal(f'{assignment} has no deadline to extend. Set one with `autograder due {assignment} "WHEN"`.')
    if student not in gradebook.people() and student not in course.submitters(assignment):
        raise Refusal(f"There is no student {student!r}. Check the id, or import it with `autograder roster FILE`.")
    if due < stored.duedate:
        raise Refusal(f"That is before the class's deadline, {in_full(stored.duedate, course.zone)}. Check the date.")
    entry = gradebook.complete(assignment, [student])[student]
    gradebook.update(SUBMISSION, [{"id": entry.id, "extension": (due - stored.duedate) or None}])


def set_handed_in(course: Course, assignment: str, student: str, moment: datetime) -> None:
    if student not in course.submitters(assignment):
        raise Refusal(f"{student!r} has no submission of {assignment}. Check the id, or collect it first.")
    if moment > datetime.now(UTC).replace(tzinfo=None):
        raise Refusal(f"{in_full(moment, course.zone)} has not come yet. Check the date.")
    replace_file(course.submitted(assignment, student) / STAMP, as_stamp(moment))
