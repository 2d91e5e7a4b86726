"""Sends final scores and excusals to the LMS, and leaves alone whatever is there that we did not put there."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.formats.text import as_text, some
from autograder.lms.grade_cells import as_points
from autograder.lms.remote.base import Grade, LmsError, RemoteSubmission, Unreachable
from autograder.model.errors import Refusal
from autograder.model.progress import OnProgress, ignore_progress
from autograder.model.zero import Zero
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Entry, GradeSent, facts_of, latest
from autograder.record.record import Record
from autograder.record.standing import Standing, State
from autograder.workflow.attention import Problem
from autograder.workflow.remote.connection import Linked
from autograder.workflow.remote.outdated import Outdated, find_outdated
from autograder.workflow.remote.plan import Plan, require_open
from autograder.workflow.remote.students import RemoteClass, read_class
from autograder.workflow.results.returning import EXPORT, note_sent
from autograder.workflow.results.sheet_scores import NEEDS_NOBODY, GradeSheet, score_sheet
from autograder.workflow.summaries import Summary

AT_ONCE = 100
ROUNDING = 0.00501  # an LMS may keep only two decimals


@dataclass(kw_only=True)
class GradePlan(Plan):
    remote_class: RemoteClass
    grades: dict[str, Grade] = field(default_factory=dict)  # by key: to be sent, or in the LMS already


def plan_grades(
    record: Record, linked: Linked, zero: Collection[Zero] = (), overwrite: Collection[str] = ()
) -> GradePlan:
    """Work out what to send. The students whose ids are in `overwrite` get our grade, whatever the LMS holds."""
    lms, forced = linked.remote.name, {record.find(student, linked.name) for student in overwrite}
    remote_class = read_class(record, linked)
    with record.assignment(linked.name) as opened:
        require_open(opened, linked)
        sheet = score_sheet(opened, zero)
        plan = GradePlan(
            assignment=linked.name,
            lms=lms,
            title=linked.assignment.name,
            noun="grade",
            standings=sheet.standings,
            remote_class=remote_class,
            problems=remote_class.problems + sheet.problems,
            concerns=sheet.concerns,
            notes=sheet.notes,
        )
        ours = _our_grades(plan, linked, sheet)
        outdated = find_outdated(opened, plan.standings, remote_class, lms)
        plan.problems += _still_there(opened, plan, linked, ours)
        for key, grade in ours.items():
            student, submission = opened.facts.id_of(key), remote_class.ours[key]
            if submission.grade_obstacle and not _is_same(grade, submission.grade):
                why = f"this student has {_words(submission.grade)} in {lms}, so {_words(grade)} is not sent."
                plan.problems.append((student, f"{why} {submission.grade_obstacle}"))
            elif key not in forced and (why := _why_left(opened, key, submission, grade, outdated.get(key), linked)):
                plan.problems.append((student, why))
            else:
                plan.grades[key] = grade
    if linked.assignment.shares_group_grade:
        _leave_uneven_groups(plan)
    for key, grade in plan.grades.items():
        before = remote_class.ours[key].grade
        if not _is_same(grade, before):
            plan.changes[key] = f"{remote_class.people[key].id}: {_words(before)} -> {_words(grade)}"
    plan.unchanged = len(plan.grades) - len(plan.changes)
    _note_what_follows(plan, linked)
    return plan


def send_grades(record: Record, linked: Linked, plan: GradePlan, on_progress: OnProgress = ignore_progress) -> Summary:
    """Carry out a plan that was just made, and add to its problems what went wrong.

    Each grade is recorded before it is sent, so that after a crash we still know it for ours.
    """
    users, keys = {key: each.user for key, each in plan.remote_class.ours.items()}, list(plan.changes)
    _record(record, linked, {key: plan.grades[key] for key in keys}, is_confirmed=False)
    faults: dict[str, str] = {}
    now = {each.user: each for each in plan.remote_class.everyone}
    try:
        for start in range(0, len(keys), AT_ONCE):
            on_progress(start, len(keys))
            faults |= _write(linked, [(users[key], plan.grades[key]) for key in keys[start : start + AT_ONCE]])
        if keys:
            now = {each.user: each for each in linked.remote.submissions(linked.assignment)}
    except LmsError as error:
        plan.problems.append((plan.lms, str(error)))
        return plan.sent(0)
    confirmed, failed = {}, defaultdict(list)
    for key, grade in plan.grades.items():
        there = now[users[key]].grade if users[key] in now else Grade()
        if _is_same(grade, there):
            confirmed[key] = grade
        else:
            why = (
                f"{plan.lms} did not keep the grade that was sent, and has {_words(there)}. "
                f"{faults.get(users[key], '')}"
            )
            failed[why.strip()].append(plan.remote_class.people[key].id)
    plan.problems += [(some(students), why) for why, students in failed.items()]
    _record(record, linked, confirmed, is_confirmed=True)
    if not plan.problems:
        note_sent(record, linked.name, EXPORT, plan.standings)
    return plan.sent(len(confirmed.keys() & plan.changes.keys()))


def grade_agrees(standing: Standing, submission: RemoteSubmission, linked: Linked) -> bool | None:
    """Is the LMS's grade the student's final score? None if either is lacking, or the LMS's is not in points."""
    maximum = linked.assignment.maximum
    if standing.final_score is None or submission.grade == Grade():
        return None
    if linked.assignment.grading != "points" or not maximum or not standing.max_score:
        return None
    points, _ = _as_points(standing.person.id, standing.final_score, maximum / standing.max_score, linked)
    return _is_same(Grade(points), submission.grade)


def _as_points(student: str, score: float, factor: float, linked: Linked) -> tuple[float, list[str]]:
    most = None if linked.remote.takes_extra_credit else linked.assignment.maximum
    return as_points(student, score, factor, most, linked.remote.name)


def _why_left(
    opened: AssignmentRecord,
    key: str,
    submission: RemoteSubmission,
    grade: Grade,
    outdated: Outdated | None,
    linked: Linked,
) -> str:
    """Say why a student needs a person, and what to do; or nothing."""
    is_there, force = _is_same(grade, submission.grade), f"--overwrite {opened.facts.id_of(key)}"
    if outdated and not grade.is_excused:
        if not is_there:
            return (
                f"{outdated.why}, so {_words(grade)} is not sent. {outdated.step} Or send this grade anyway with "
                f"{force}."
            )
        if not outdated.is_our_choice:
            return f"{outdated.why}, so the {_words(grade)} that was sent may be out of date. {outdated.step}"
    if not is_there and (why := _why_not_ours(submission, grade, opened.facts.entries(key), linked)):
        return f"{why}, so {_words(grade)} is not sent. If the grade here is right, send it with {force}."
    return ""


def _still_there(opened: AssignmentRecord, plan: GradePlan, linked: Linked, ours: dict[str, Grade]) -> list[Problem]:
    """List the grades that we sent, which the LMS still holds although the student now has none here."""
    problems = []
    for standing in plan.standings:
        sent = latest(GradeSent, opened.facts.entries(standing.key))
        submission = plan.remote_class.ours.get(standing.key)
        if sent and submission and sent.place == linked.place and standing.key not in ours:
            grade = Grade(sent.score, sent.is_excused)
            if _is_same(grade, submission.grade):
                what = f"the status is now '{standing.status}', but {plan.lms} still holds {_words(grade)} from before."
                problems.append((standing.person.id, f"{what} Change or clear it there."))
    return problems


def _write(linked: Linked, grades: list[tuple[str, Grade]]) -> dict[str, str]:
    try:
        return linked.remote.write_grades(linked.assignment, grades)
    except Unreachable:
        raise
    except LmsError as error:
        return {user: str(error) for user, _ in grades}


def _record(record: Record, linked: Linked, grades: dict[str, Grade], is_confirmed: bool) -> None:
    with record.assignment(linked.name, grades) as opened:
        for key, grade in grades.items():
            fact = GradeSent(linked.place, grade.score, grade.is_excused, is_confirmed)
            if fact != latest(GradeSent, opened.facts.entries(key)):
                opened.facts.add(key, fact, f"to {linked.remote.name}")


def _our_grades(plan: GradePlan, linked: Linked, sheet: GradeSheet) -> dict[str, Grade]:
    """Each grade on the LMS's scale, by key. The students who get none are told in the plan."""
    scale = _scale(plan, linked)
    grades, waiting = {}, defaultdict(list)
    for standing in plan.standings:
        student, score = standing.person.id, sheet.scores[standing.person.id]
        submission = plan.remote_class.ours.get(standing.key)
        if standing.state is State.EXCUSED and submission and linked.remote.takes_excusals:
            grades[standing.key] = Grade(is_excused=True)
        elif score is None:
            waiting[sheet.why_blank[student]].append(student)
        elif submission is None:
            plan.problems.append(
                (student, f"this student does not have this assignment in {plan.lms}, so no grade is sent.")
            )
        else:
            score, notes = _as_points(student, score, scale, linked)
            plan.notes += notes
            grades[standing.key] = Grade(score)
    for status, students in waiting.items():
        if status in NEEDS_NOBODY:
            plan.notes.append(f"No grade is sent for those who are {status}: {some(students)}")
        else:
            plan.problems.append((some(students), f"no grade is sent, since the status is {str(status)!r}."))
    return grades


def _scale(plan: GradePlan, linked: Linked) -> float:
    """The factor from our points to the LMS's."""
    theirs, ours = linked.assignment, max(standing.max_score for standing in plan.standings)
    if theirs.grading != "points":
        raise Refusal(
            f"{theirs.name!r} is graded as {theirs.grading} in {plan.lms}. "
            "Change it there so that it is graded in points."
        )
    if not theirs.maximum or theirs.maximum < 0:
        raise Refusal(f"{theirs.name!r} has no points in {plan.lms}. Give it a maximum there.")
    if not ours:
        raise Refusal(f"No work of {linked.name} has a score yet, so its maximum is not known. Grade it first.")
    if theirs.maximum != ours:
        plan.notes.append(f"{theirs.name!r} is out of {theirs.maximum:g}, so the scores out of {ours:g} are scaled.")
    return theirs.maximum / ours


def _why_not_ours(submission: RemoteSubmission, grade: Grade, entries: list[Entry], linked: Linked) -> str:
    """Say why the LMS's grade is not ours to replace; or nothing if it is."""
    lms, ours = linked.remote.name, [Grade()]
    for sent in facts_of(GradeSent, entries):
        if sent.place == linked.place:
            earlier = [] if sent.is_confirmed else ours
            ours = [*earlier, Grade(sent.score, sent.is_excused)]
    if submission.is_grade_automatic or any(_is_same(each, submission.grade) for each in ours):
        return ""
    if submission.grade != Grade():
        return f"this student was given {_words(submission.grade)} by someone in {lms}"
    if ours[0].is_excused:
        return f"this student is no longer excused in {lms}" if grade.is_excused else ""
    return f"this student's grade was deleted in {lms}"


def _leave_uneven_groups(plan: GradePlan) -> None:
    """The LMS copies a member's score to the whole group, so a score is sent only if every member is to have it."""
    keys = {each.user: key for key, each in plan.remote_class.ours.items()}
    groups = defaultdict(list)
    for each in plan.remote_class.everyone:
        is_excused = plan.grades.get(keys.get(each.user, ""), each.grade).is_excused
        group = each.group if each.graded_with is None else each.graded_with
        if group and not is_excused:  # an excusal is never copied or replaced
            groups[group].append(keys.get(each.user, ""))
    for group, members in groups.items():
        if len({plan.grades.get(key) for key in members}) > 1:
            planned = [key for key in members if key in plan.grades]
            for key in planned:
                del plan.grades[key]
            students = [plan.remote_class.people[key].id for key in planned]
            step = f"Edit the assignment in {plan.lms}, and have it assign grades to each student individually."
            why = (
                f"{plan.lms} would give one grade to all of {group}, but their grades here differ, so none is sent. "
                f"{step}"
            )
            plan.problems.append((some(students), why))


def _note_what_follows(plan: GradePlan, linked: Linked) -> None:
    if linked.assignment.charges_lateness:
        plan.notes.append(
            f"{plan.lms} takes off its own late penalty, by its own deadlines. "
            "The grades that are sent have no late penalty."
        )
    if linked.assignment.hides_grades:
        plan.notes.append(f"Students see these grades only once you publish them in {plan.lms}.")
    elif plan.changes:
        plan.notes.append("Students see these grades at once.")


def _is_same(one: Grade, other: Grade) -> bool:
    if one.score is None or other.score is None:
        return one == other
    return abs(one.score - other.score) < ROUNDING


def _words(grade: Grade) -> str:
    if grade.is_excused:
        return "an excusal"
    return "no grade" if grade.score is None else as_text(grade.score)
