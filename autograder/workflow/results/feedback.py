"""Writes a page for each student, and returns it through the exchange or as a zip for the LMS."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.course.course import Course
from autograder.formats.folder import remove, replace_folder, walk
from autograder.formats.text import some
from autograder.internals.nbgrader_exchange import is_folder_exchange
from autograder.lms.exchange import page_stem, publish_feedback
from autograder.model.assignment import Files
from autograder.model.directory import Directory
from autograder.model.errors import Refusal, Unreadable
from autograder.model.person import EXCHANGE
from autograder.model.progress import OnProgress, ignore_progress
from autograder.model.result import Status
from autograder.pages.feedback import feedback_page
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.graded_files import GradedFiles
from autograder.record.gradings import is_shown
from autograder.record.record import Record
from autograder.record.standing import Standing, State
from autograder.record.work import REFUSED, SECRET, STAMP, Work
from autograder.workflow.advice import Findings
from autograder.workflow.attention import held_by_obstacles, why_held
from autograder.workflow.results.feedback_archive import write_archive
from autograder.workflow.results.returning import FEEDBACK, graded_standings, last_sending, note_sent

NO_NOTEBOOKS = "not in autograded/"
REASONS: dict[str, str] = {
    State.MISSING: "They have handed in nothing that counts.",
    State.HELD: "Their score is held until a person has checked it.",
    State.UNGRADED: "Their work is not graded yet, or the assignment has changed since. Grade it first.",
    Status.ERROR: "The grader failed on their work. Fix the cause, and grade it again.",
    NO_NOTEBOOKS: "Their graded notebook is missing or was changed. Grade the assignment again.",
}


@dataclass
class Returned(Findings):
    pages: int = 0
    unmarked: int = 0  # of those, how many still lack a mark
    through_exchange: int = 0
    archive: Path | None = None


def return_feedback(
    record: Record,
    assignment: str,
    on_progress: OnProgress = ignore_progress,
    *,
    student: str | None = None,
    send: bool = True,
) -> Returned:
    """Write the pages of the class or of one student, and with `send` return them. Only a whole class gets a zip."""
    course = record.course
    name = course.require(assignment)
    only = [record.find(student, name)] if student else None
    returned, skipped = Returned(assignment=name), defaultdict(list)
    by_exchange: dict[str, str] = {}
    by_lms: list[Standing] = []
    pages: dict[str, Path] = {}
    with record.locks.writing():
        with record.assignment(name, only) as opened:
            standings, directory = graded_standings(opened), opened.roster.directory
            causes = {standing.key: _why_no_page(standing, is_shown(opened, standing.key)) for standing in standings}
            files = {standing.key: opened.graded_files(standing.key) for standing in standings}
        for done, standing in enumerate(standings):
            on_progress(done, len(standings))
            student_id, why_no_page = standing.person.id, causes[standing.key]
            if why_no_page or standing.state is State.MISSING:
                remove(course.feedback(name, student_id))  # a page for older work would mislead
                skipped[why_no_page].append(student_id)
                continue
            pages[standing.key] = _write_page(course, name, standing, files[standing.key])
            returned.pages += 1
            if standing.state is State.UNMARKED:
                returned.unmarked += 1
            if not send:
                continue
            if login := _exchange_login(course, standing, directory):
                by_exchange[login] = student_id
            else:
                by_lms.append(standing)
        if by_exchange and (problem := publish_feedback(course, name, by_exchange)):
            returned.problems.append(("the exchange", problem))
        else:
            returned.through_exchange = len(by_exchange)
        if send and only is None:

            def page_of(standing: Standing, is_shared: bool) -> bytes:
                if is_shared:
                    return _page(course, name, standing, files[standing.key])
                return pages[standing.key].read_bytes()

            returned.archive = write_archive(course, name, by_lms, page_of, returned.problems)
            if not returned.problems:
                note_sent(record, name, FEEDBACK, standings)
    for why, students in skipped.items():
        if why:
            returned.problems.append((why, f"there is no page for {some(students)}. {REASONS[why]}"))
    returned.concerns = [concern for standing in standings for concern in why_held(standing, standing.holds)]
    returned.concerns += held_by_obstacles(standings)
    return returned


def preview_feedback(record: Record, assignment: str, student: str) -> bytes:
    """The page that `return_feedback` would write now for the student with this id. Refuses if they would get none."""
    name = record.course.require(assignment)
    key = record.find(student, name)
    with record.locks.writing():
        with record.assignment(name, [key]) as opened:
            if refusal := why_no_feedback(opened, opened.standing(key)):
                raise Refusal(refusal)
            standing, files = opened.standing(key), opened.graded_files(key)
        return _page(record.course, name, standing, files)


def why_no_feedback(opened: AssignmentRecord, standing: Standing) -> str:
    """Say why the student would get no page now; or nothing."""
    if opened.terms.fault:
        return opened.terms.fault
    why = _why_no_page(standing, is_shown(opened, standing.key))
    if why or standing.state is State.MISSING:
        return f"{standing.person.id} gets no feedback page now. {REASONS[why or State.MISSING]}"
    return ""


def current_archive(record: Record, assignment: str) -> bytes:
    """The zip for the LMS. Refuses if its pages are no longer right."""
    path = record.course.feedback_archive(assignment)
    with record.assignment(assignment) as opened:
        sent = last_sending(opened.facts, FEEDBACK, opened.standings())
        if sent and sent.is_current and path.is_file():
            return path.read_bytes()
    raise Refusal("There is no zip with the current feedback. Return feedback first.")


def _why_no_page(standing: Standing, has_notebooks: bool) -> str:
    """Why a student who should get a page cannot have one yet; or nothing."""
    if standing.state is State.HELD:
        return State.HELD
    if standing.state is State.EXCUSED and not standing.is_graded:
        return ""
    if standing.attempt is None or (standing.override is not None and not standing.is_graded):
        return ""
    if standing.result is None:
        return State.UNGRADED
    if standing.result.status is Status.ERROR:
        return Status.ERROR
    return "" if has_notebooks else NO_NOTEBOOKS


def _page(course: Course, assignment: str, standing: Standing, files: GradedFiles) -> bytes:
    names = []
    if standing.attempt:
        with contextlib.suppress(OSError, Unreadable):  # a page for unreadable work says why
            names = [
                name for name, _ in walk(course.submitted(assignment, standing.person.id), course.directory.ignore)
            ]
    names = [name for name in names if name not in (STAMP, SECRET, REFUSED)]
    return feedback_page(assignment, standing, files, names, course.zone)


def _write_page(course: Course, assignment: str, standing: Standing, files: GradedFiles) -> Path:
    student = standing.person.id
    theirs = [path.stem for path in sorted(course.submitted(assignment, student).glob("*.ipynb"))]
    stem = page_stem(course, assignment, theirs)
    page = {f"{stem}.html": _page(course, assignment, standing, files)}
    replace_folder(course.feedback(assignment, student), page | _exchange_notes(course, standing))
    return course.feedback(assignment, student) / f"{stem}.html"


def _exchange_login(course: Course, standing: Standing, directory: Directory) -> str:
    """Return the login under which the student's page goes into the exchange, or "" if it goes to an LMS."""
    if not (standing.attempt and _exchange_notes(course, standing)):
        return ""
    login = standing.attempt.last_arrival.sender.login
    if standing.group and standing.person.id not in directory.by_login(login):
        return ""  # the exchange answers only the member of a group who handed in
    return login or standing.person.id


def _exchange_notes(course: Course, standing: Standing) -> Files:
    """The files by which the exchange finds a page's student; none if the work did not come through it."""
    arrival = standing.attempt.last_arrival if standing.attempt else None
    if not (arrival and arrival.time):
        return {}
    # A service such as ngshare gives no secret, and finds the submission by its time.
    if arrival.secret or (
        arrival.sender.source == EXCHANGE and not is_folder_exchange(course.config, "ReleaseFeedback")
    ):
        return Work({}, arrival.time, arrival.secret).with_notes()
    return {}
