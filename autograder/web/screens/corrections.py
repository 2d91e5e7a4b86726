"""The forms of the queue and of a student's page. Each says in its field `shown` whom it is for, and how they stood."""

import contextlib
from collections.abc import Iterator
from datetime import datetime

from autograder.formats.dates import in_full, parse_moment
from autograder.formats.text import as_number, as_text, count, some
from autograder.model.errors import Refusal
from autograder.model.progress import OnProgress
from autograder.record.standing import Standing
from autograder.web.jobs import Outcome
from autograder.web.routes import Done, Reply, action
from autograder.web.shown_field import shown_in
from autograder.web.visit import Visit
from autograder.workflow import summaries
from autograder.workflow.collecting.left_out import identify
from autograder.workflow.corrections import override
from autograder.workflow.corrections.accept import accept_students
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.corrections.replacement import replace_work
from autograder.workflow.grading.grade import grade
from autograder.workflow.term import deadlines
from autograder.workflow.term.students import merge_records
from autograder.workflow.views.shown import unless_changed


@action("correct/total")
def set_total(visit: Visit) -> Reply:
    with _student(visit) as student:
        return _done(override.override_total(visit.record, visit.assignment, student, _points(visit), visit.reason))


@action("correct/score")
def set_score(visit: Visit) -> Reply:
    with _student(visit) as student:
        question, points, reason = visit.text("question"), _points(visit), visit.reason
        return _done(override.override_question(visit.record, visit.assignment, student, question, points, reason))


@action("correct/extra-credit")
def give_extra_credit(visit: Visit) -> Reply:
    with _student(visit) as student:
        question, points, reason = visit.text("question"), _points(visit), visit.reason
        return _done(override.give_extra_credit(visit.record, visit.assignment, student, question, points, reason))


@action("correct/comment")
def give_comment(visit: Visit) -> Reply:
    with _student(visit) as student:
        text = "" if visit.text("take_back") else visit.text("comment")
        return _done(override.give_comment(visit.record, visit.assignment, student, visit.text("question"), text))


@action("correct/set-aside")
def drop_set_aside(visit: Visit) -> Reply:
    with _student(visit) as student:
        return _done(override.drop_set_aside(visit.record, visit.assignment, student, visit.text("question")))


@action("correct/accept")
def accept(visit: Visit) -> Reply:
    with unless_changed(visit.record, visit.assignment, shown_in(visit)) as standings:
        accepted = accept_students(visit.record, visit.assignment, [each.key for each in standings], visit.reason)
    return Done(f"Accepted {count(len(accepted), 'score')}: {some([each.person.id for each in accepted])}.")


@action("correct/extension")
def extend(visit: Visit) -> Reply:
    due = _moment(visit)
    with _student(visit) as student:
        standing = deadlines.extend(visit.record, visit.assignment, student, due, visit.reason)
    summary = summaries.of_extension(standing, visit.course.zone)
    return Done(" ".join([summary.message, *summary.notes]))


@action("correct/time")
def give_time(visit: Visit) -> Reply:
    time = _moment(visit)
    with unless_changed(visit.record, visit.assignment, shown_in(visit)) as standings:
        keys, students = [each.key for each in standings], some([each.person.id for each in standings])
        deadlines.set_handed_in_for(visit.record, visit.assignment, keys, time, visit.reason)
    if time is None:
        return Done(f"The time that staff gave for {students} is removed.")
    return Done(f"The time of handing in is now {in_full(time, visit.course.zone)} for {students}.")


@action("correct/attempt")
def choose(visit: Visit) -> Reply:
    number = None if visit.text("attempt") == "none" else visit.number("attempt")
    with _student(visit) as student:
        standing = choose_attempt(visit.record, visit.assignment, student, number, visit.reason).standing
    return _done_and_grade(visit, standing)


@action("correct/replace")
def replace(visit: Visit) -> Reply:
    keeps_time = visit.text("time") == "keep"
    with visit.site.uploads.used_once(visit.text("file")) as [file], _student(visit) as student:
        if file is None:
            raise Refusal("Choose a notebook or a zip.")
        standing = replace_work(
            visit.record, visit.assignment, student, file, keeps_time=keeps_time, reason=visit.reason
        )
    return _done_and_grade(visit, standing)


@action("correct/left-out")
def identify_left_out(visit: Visit) -> Reply:
    """`shown` is not empty if the page showed that someone had already said whose the file is."""
    student = None if visit.text("nobody") else visit.text("student").strip()
    number, may_change = visit.number("left_out"), bool(visit.text("shown"))
    standing = identify(visit.record, visit.assignment, number, student, visit.reason, may_change=may_change)
    if standing is None:
        return Done("The file is not from a student of this class, so it will not be graded.")
    return Done(f"The file is from {standing.person.label}. {_done_and_grade(visit, standing).message}")


@action("correct/merge")
def merge(visit: Visit) -> Reply:
    other = visit.text("other")
    with _student(visit) as student:
        joined = merge_records(visit.record, other, student, visit.reason, bool(visit.text("force")))
    return Done(f"{other} is now another id of {joined.person}.")


@action("correct/regrade")
def regrade(visit: Visit) -> Reply:
    _start_grading(visit, visit.text("student"), force=True)
    return Done(f"The work of {visit.text('student')} is being graded.")


def _start_grading(visit: Visit, student: str, force: bool) -> None:
    record, name = visit.record, visit.assignment
    key = record.find(student, name)  # refuses an unknown id, and an empty one, which would mean the whole class

    def run(on_progress: OnProgress) -> Outcome:
        with contextlib.closing(visit.site.make_pool()) as pool:
            graded = grade(record, name, pool, student=student, force=force, on_progress=on_progress)
        result = next((each.result for each in graded.standings if each.key == key), None)
        if result is None or result.score is None:
            return Outcome(f"The work of {student} got no score. {result.reason if result else ''}".strip())
        return Outcome(f"The work of {student} was graded, and got {result.score:g} automatic points.")

    visit.site.jobs.start(name, "Grading one student", visit.user, run, can_stop=True)


def _done_and_grade(visit: Visit, standing: Standing) -> Done:
    """Start grading the attempt that counts now, and say so."""
    if standing.attempt is None:
        return _done(standing)
    message = f"Attempt {standing.attempt.number} of {standing.person.id} counts."
    try:
        _start_grading(visit, standing.person.id, force=False)
    except Refusal:
        return Done(f"{message} Another job is running. Grade this attempt when that job has finished.")
    return Done(message)


def _done(standing: Standing) -> Done:
    return Done(f"Saved. {_score_sentence(standing)}")


def _score_sentence(standing: Standing) -> str:
    if standing.final_score is None:
        return f"{standing.person.id} has no final score yet: {standing.status}."
    return f"The final score of {standing.person.id} is {as_text(standing.final_score)}."


@contextlib.contextmanager
def _student(visit: Visit) -> Iterator[str]:
    """The id of the form's student, if they still stand as the form showed them."""
    with unless_changed(visit.record, visit.assignment, shown_in(visit)[:1]) as [standing]:
        yield standing.person.id


def _points(visit: Visit) -> float | None:
    """Read the typed points. Returns None only for the button that takes them back."""
    if visit.text("take_back"):
        return None
    if (points := as_number(visit.text("points"))) is None:
        raise Refusal(f"{visit.text('points')[:40]!r} is not a score. Give a number of points, such as 7.5.")
    return points


def _moment(visit: Visit) -> datetime | None:
    """Read the typed date. Returns None only for the button that takes it back."""
    return None if visit.text("take_back") else parse_moment(visit.text("when"), visit.course.zone)
