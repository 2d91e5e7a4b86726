"""Where each student stands on an assignment. Every score that is shown or exported is derived here."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.course import QUIET, Course
from autograder.course.source import fingerprint
from autograder.model.errors import Unreadable
from autograder.model.person import Person
from autograder.model.result import Question, Result, Status
from autograder.record.gradebook import NOTEBOOK, SUBMISSION, Entry, Gradebook
from autograder.record.origin import handed_in, read_origin
from autograder.record.receipt import Receipt, read_receipt, work_fingerprint


class State(StrEnum):
    MISSING = "missing"
    UNGRADED = "not graded"  # or graded, but the submission or the assignment has changed since
    NO_SCORE = "no score"  # unreadable, unfinished, or a grader error
    UNMARKED = "not yet marked"
    UNTIMED = "lateness unknown"
    FINAL = "final"


@dataclass(frozen=True)
class Scored:
    question: Question
    score: float | None  # None: waiting for a person
    by_person: bool
    outdated_mark: float | None  # a mark that was given before the answer changed


@dataclass
class Standing:
    person: Person
    state: State
    entry: Entry | None = None
    result: Result | None = None  # of the work as it is now
    last_result: Result | None = None  # of whatever was graded last
    scores: list[Scored] = field(default_factory=list)
    handed_in: datetime | None = None
    due: datetime | None = None
    untimed: bool = False  # a penalty may be due, but the time of handing in is not known
    is_late: bool = False
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook

    @property
    def status(self) -> str:
        return self.result.status if self.result and self.state is State.NO_SCORE else self.state

    @property
    def is_graded(self) -> bool:
        return self.result is not None and self.result.status is Status.GRADED

    @property
    def earned(self) -> float:
        """The marks so far, before any late penalty."""
        return round(sum(scored.score or 0 for scored in self.scores), 6)

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)

    @property
    def total(self) -> float:
        return round(self.earned - self.penalty, 6)

    @property
    def max_score(self) -> float:
        return sum(scored.question.points for scored in self.scores)

    @property
    def seconds_late(self) -> float:
        return max((self.handed_in - self.due).total_seconds(), 0) if self.handed_in and self.due else 0


def standings(
    course: Course, gradebook: Gradebook, assignment: str, only: Collection[str] | None = None
) -> list[Standing]:
    """Everyone on the roster or with a submission, by id."""
    people, submitters = gradebook.people(), set(course.submitters(assignment))
    entries = gradebook.entries(assignment, only)
    stored = gradebook.assignment(assignment)
    deadline, current, penalty = (stored and stored.duedate, fingerprint(course, assignment), _penalty_rule(course))
    excluded = course.directory.student_id_exclude.split(",")
    found = []
    for student in sorted({*people, *submitters}.difference(excluded) if only is None else only):
        entry = entries.get(student)
        standing = Standing(people.get(student, Person(student)), State.MISSING, entry)
        standing.due = deadline and deadline + ((entry and entry.extension) or timedelta())
        if student in submitters:
            standing.state = State.UNGRADED
            _read_time(course, assignment, standing, penalised=penalty is not None)
            receipt = read_receipt(course, assignment, student)
            standing.last_result = receipt.result if receipt else None
            if (
                receipt
                and entry
                and receipt.assignment == current
                and _holds(course, assignment, student, receipt, entry)
            ):
                _score(standing, receipt, entry)
                _apply_lateness(standing, penalty)
        found.append(standing)
    return found


def _read_time(course: Course, assignment: str, standing: Standing, penalised: bool) -> None:
    try:
        standing.handed_in = handed_in(course, assignment, standing.person.id)
        late = False if standing.handed_in else read_origin(course, assignment, standing.person.id).late
    except ValueError:
        late = None
    standing.is_late = bool(late or standing.seconds_late)
    standing.untimed = penalised and bool(late or (late is None and standing.due))


def _holds(course: Course, assignment: str, student: str, receipt: Receipt, entry: Entry) -> bool:
    """Is the receipt for the files that are there now, and do the gradebook and autograded/ still agree with it?"""
    try:
        work = work_fingerprint(course.read_submission(assignment, student))
    except Unreadable as error:
        work = str(error)
    scores = {question.key: question.score for question in receipt.result.questions}
    return (
        work == receipt.submission
        and scores.keys() <= entry.marks.keys()
        and all(mark.auto == scores.get(key) for key, mark in entry.marks.items())
        and (receipt.result.status is not Status.GRADED or course.autograded(assignment, student).is_dir())
    )


def _score(standing: Standing, receipt: Receipt, entry: Entry) -> None:
    standing.result = receipt.result
    for question in receipt.result.questions:
        mark = entry.marks[question.key]
        outdated = mark.manual is not None and mark.flagged and question.key in receipt.outdated
        score = mark.auto if mark.manual is None or outdated else mark.manual
        score = None if score is None else score + (mark.extra or 0)
        by_person = mark.manual is not None and not outdated
        standing.scores.append(Scored(question, score, by_person, mark.manual if outdated else None))
    waiting = any(scored.score is None or scored.outdated_mark is not None for scored in standing.scores)
    standing.state = State.NO_SCORE if not standing.is_graded else State.UNMARKED if waiting else State.FINAL


Penalty = Callable[[str, float, float], float | None]  # of the student, a score, and the seconds late


def _penalty_rule(course: Course) -> Penalty | None:
    """Our late policy, or else the late plugin that an nbgrader course has set."""
    if course.late_policy.applies:
        return lambda _, score, seconds: score * course.late_policy.share_lost(seconds)
    method = course.config.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and "plugin_class" not in course.config.AssignLatePenalties:
        return None
    step = AssignLatePenalties(config=course.config, log=QUIET)
    step.init_plugin()
    step.plugin_inst.log = QUIET
    return step.plugin_inst.late_submission_penalty


def _apply_lateness(standing: Standing, penalty: Penalty | None) -> None:
    if standing.untimed and standing.state is State.FINAL:
        standing.state = State.UNTIMED
    if penalty and standing.seconds_late:
        earned: dict[str, float] = defaultdict(float)
        for scored in standing.scores:
            earned[scored.question.notebook] += scored.score or 0
        for notebook, score in earned.items():
            lost = penalty(standing.person.id, score, standing.seconds_late) or 0
            standing.penalties[notebook] = round(max(min(lost, score), 0), 6)


def settle(gradebook: Gradebook, found: list[Standing]) -> None:
    """Copy times and penalties into the gradebook, so that Formgrader shows the same."""
    times, penalties = [], []
    for standing in found:
        if standing.entry and standing.result:
            if standing.entry.timestamp != standing.handed_in:
                times.append({"id": standing.entry.id, "timestamp": standing.handed_in})
            for notebook, (row, stored) in standing.entry.notebooks.items():
                if stored != (due := standing.penalties.get(notebook) or None):
                    penalties.append({"id": row, "late_submission_penalty": due})
    gradebook.update(SUBMISSION, times)
    gradebook.update(NOTEBOOK, penalties)
    gradebook.commit()


def shared_identities(found: list[Standing]) -> dict[str, list[str]]:
    """The data-set ids that more than one student typed."""
    users = defaultdict(list)
    for standing in found:
        if standing.result and standing.result.identity:
            users[standing.result.identity].append(standing.person.id)
    return {identity: students for identity, students in users.items() if len(students) > 1}


def needs_a_person(assignment: str, found: list[Standing]) -> list[tuple[str, str]]:
    """Students, each with what to do. Routine marking is not listed."""
    items = []
    for standing in found:
        student = standing.person.id
        if standing.result and standing.state is State.NO_SCORE:
            items.append((student, f"{standing.result.status}: {standing.result.reason}"))
        if changed := [scored.question.id for scored in standing.scores if scored.outdated_mark is not None]:
            what = f"{', '.join(changed)} changed after it was marked by hand, in its answer or its points"
            items.append((student, f"{what}. Mark it again with `autograder mark {assignment}`."))
    if untimed := [standing.person.id for standing in found if standing.untimed and standing.is_graded]:
        command = f'autograder received {assignment} "WHEN" [--student ID]'
        step = f"Give it with `{command}`, or for Moodle collect again with --worksheet."
        items.append((", ".join(untimed), f"the late penalty needs the time of handing in. {step}"))
    return items
