"""Finds what the LMS knows of a student that our result does not take into account."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from autograder.lms.remote.base import NEVER
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Contested, Extension, Grouped, facts_of, latest
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.attention import Problem
from autograder.workflow.remote.connection import Linked
from autograder.workflow.remote.students import RemoteClass
from autograder.workflow.remote.uploads import times_handed_in, why_not_collected


@dataclass(frozen=True)
class Outdated:
    """Why one student's result may be out of date, and what to do about it."""

    why: str
    step: str = "Collect again."
    is_our_choice: bool = False  # staff have caused it by hand, so it is settled once the LMS holds our grade
    is_work_gone: bool = False  # the work that counts is no longer the student's submission in the LMS


def find_outdated(
    opened: AssignmentRecord, standings: list[Standing], remote_class: RemoteClass, lms: str
) -> dict[str, Outdated]:
    """Find the results that may be out of date, by key. A group's work is what any member has in the LMS."""
    listed = [standing for standing in standings if standing.key in remote_class.ours]
    by_key, groups_with_news = {}, set()
    times: dict[str, set[datetime]] = defaultdict(set)  # by group, or by the key of a student who has none
    for standing in listed:
        submission = remote_class.ours[standing.key]
        times[standing.group or standing.key] |= times_handed_in(submission)
        if why := why_not_collected(submission, opened.facts.entries(standing.key), lms):
            by_key[standing.key] = Outdated(why)
            groups_with_news.add(standing.group)
    for standing in listed:
        if standing.key in by_key:
            continue
        if standing.group and standing.group in groups_with_news:
            by_key[standing.key] = Outdated(f"this student is in a group that has newer work in {lms}")
        elif _is_work_gone(standing, times[standing.group or standing.key], lms):
            command = f"autograder attempt {opened.facts.assignment} --student {standing.person.id}"
            why = f"this student is graded on work that is no longer their submission in {lms}"
            step = f"See their attempts with `{command}`, and choose one or none."
            by_key[standing.key] = Outdated(why, step, is_work_gone=True)
        elif later := _later_deadline(opened, standing, remote_class, lms):
            by_key[standing.key] = later
    return by_key


def hold_work_of_former_groups(record: Record, linked: Linked, remote_class: RemoteClass) -> list[Problem]:
    """Hold the score of each student who has changed groups in the LMS, while work of the former group still counts.

    Moodle's "Default group" is the usual case: all who have no team yet share one submission.
    """
    lms, problems = linked.remote.name, []
    with record.assignment(linked.name) as opened:
        for key, outdated in find_outdated(opened, opened.standings(), remote_class, lms).items():
            has_moved = len(facts_of(Grouped, opened.facts.entries(key))) > 1
            if not (outdated.is_work_gone and has_moved):
                continue
            standing = opened.standing(key)
            if standing.override is None and not standing.is_excused and not standing.attempts.is_undecided:
                opened.facts.add(key, Contested(), f"their group in {lms} has changed since this work was handed in")
                problems.append((standing.person.id, f"{outdated.why}, so the score is held. {outdated.step}"))
    return problems


def _is_work_gone(standing: Standing, times: set[datetime], lms: str) -> bool:
    """Does work count only because the LMS once had it, as before the student changed teams there?"""
    if standing.attempt is None or standing.attempts.is_chosen:
        return False
    return all(each.sender.source == lms and each.time not in times for each in standing.attempt.arrivals)


def _later_deadline(
    opened: AssignmentRecord, standing: Standing, remote_class: RemoteClass, lms: str
) -> Outdated | None:
    """Notice a late penalty that the LMS's deadline would avoid. Collecting never replaces a deadline set by hand."""
    theirs = remote_class.ours[standing.key].due
    if not (standing.penalty and theirs and standing.due and theirs > standing.due):
        return None
    if theirs > remote_class.earliest_due:
        extension = latest(Extension, opened.facts.entries(standing.key))
        is_by_hand, command = bool(extension and not extension.source), "due --student"
    else:
        is_by_hand, command = bool(opened.facts.deadline and opened.facts.deadline.is_by_hand), "due"
    if not is_by_hand:
        return Outdated(f"this student has a later deadline in {lms} than here")
    if remote_class.earliest_due == NEVER:  # the LMS has no deadline for anyone
        return None
    step = f"Make the two deadlines the same, with `autograder {command}` or in {lms}."
    return Outdated(
        f"this student has a later deadline in {lms} than the one that was set by hand here", step, is_our_choice=True
    )
