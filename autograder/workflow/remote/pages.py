"""Attaches each student's feedback page to their submission in the LMS."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.formats.text import some
from autograder.lms.remote.base import LmsError, RemoteSubmission, Unreachable, has_page, page_name
from autograder.model.progress import OnProgress, ignore_progress
from autograder.record.facts import PageSent, facts_of
from autograder.record.record import Record
from autograder.record.standing import Standing, State
from autograder.workflow.remote.connection import Linked
from autograder.workflow.remote.grades import grade_agrees
from autograder.workflow.remote.outdated import Outdated, find_outdated
from autograder.workflow.remote.plan import Plan, require_open
from autograder.workflow.remote.students import RemoteClass, read_class
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.results.returning import FEEDBACK, note_sent
from autograder.workflow.summaries import Summary

MOST_FAILURES = 10  # in a row, after which the rest would fail too


@dataclass(kw_only=True)
class PagePlan(Plan):
    remote_class: RemoteClass
    pages: dict[str, tuple[Path, str]] = field(default_factory=dict)  # by key: the file, and its name in the LMS


def plan_pages(record: Record, linked: Linked, on_progress: OnProgress = ignore_progress) -> PagePlan:
    """Write the pages, and work out which of them the LMS lacks. A page's name holds a digest of its content."""
    lms, remote_class, unfinished = linked.remote.name, read_class(record, linked), []
    hindered = defaultdict(list)
    with record.locks.writing():
        returned = return_feedback(record, linked.name, on_progress, send=False)
        with record.assignment(linked.name) as opened:
            require_open(opened, linked)
            plan = PagePlan(
                assignment=linked.name,
                lms=lms,
                title=linked.assignment.name,
                noun="feedback page",
                standings=opened.standings(),
                remote_class=remote_class,
                problems=remote_class.problems + returned.problems,
                concerns=returned.concerns,
            )
            outdated = find_outdated(opened, plan.standings, remote_class, lms)
            for standing in plan.standings:
                student, submission = standing.person.id, remote_class.ours.get(standing.key)
                path = next(record.course.feedback(linked.name, student).glob("*.html"), None)
                if path is None or standing.state is State.EXCUSED:
                    continue
                if standing.state in (State.UNMARKED, State.UNTIMED):
                    unfinished.append(student)
                elif submission is None:
                    plan.problems.append(
                        (student, f"this student does not have this assignment in {lms}, so no page is sent.")
                    )
                elif submission.page_obstacle:
                    hindered[submission.page_obstacle].append(student)
                elif why := _why_withheld(standing, submission, outdated.get(standing.key), linked):
                    plan.problems.append((student, why))
                else:
                    name = page_name(path.read_bytes())
                    plan.pages[standing.key] = path, name
                    if not has_page(submission, name):
                        plan.changes[standing.key] = f"{student}: {name}"
    plan.unchanged = len(plan.pages) - len(plan.changes)
    plan.problems += [(some(students), f"no page is sent. {why}") for why, students in hindered.items()]
    if unfinished:
        plan.problems.append((some(unfinished), "no page is sent until the score is final."))
    if plan.changes:
        plan.notes.append(f"A page shows the score. Once it is sent, only a person in {lms} can take it back.")
    return plan


def send_pages(record: Record, linked: Linked, plan: PagePlan, on_progress: OnProgress = ignore_progress) -> Summary:
    """Carry out a plan that was just made, and add to its problems what went wrong."""
    ours, faults = plan.remote_class.ours, _attach_all(linked, plan, on_progress)
    try:
        listed = linked.remote.submissions(linked.assignment) if plan.changes else plan.remote_class.everyone
    except LmsError as error:
        plan.problems.append((plan.lms, str(error)))
        return plan.sent(0)
    now, sent = {each.user: each for each in listed}, 0
    with record.assignment(linked.name, plan.pages) as opened:
        for key, (_, name) in plan.pages.items():
            if ours[key].user in now and has_page(now[ours[key].user], name):
                if key in plan.changes:
                    sent += 1
                if PageSent(linked.place, name) not in facts_of(PageSent, opened.facts.entries(key)):
                    opened.facts.add(key, PageSent(linked.place, name), f"to {plan.lms}")
            elif key in faults:
                why = faults[key] or f"{plan.lms} accepted the page, but does not show it. Send again."
                plan.problems.append((opened.facts.id_of(key), why))
    if not plan.problems:
        record.course.feedback_archive(linked.name).unlink(missing_ok=True)  # or an old one would pass for current
        note_sent(record, linked.name, FEEDBACK, plan.standings)
    return plan.sent(sent)


def _attach_all(linked: Linked, plan: PagePlan, on_progress: OnProgress) -> dict[str, str]:
    """Attach the changed pages. Returns, for each student who was tried, what went wrong or an empty text."""
    faults, failures = {}, 0
    for done, key in enumerate(plan.changes):
        on_progress(done, len(plan.changes))
        path, name = plan.pages[key]
        page = path.read_bytes() if path.is_file() else b""
        if page_name(page) != name:
            faults[key] = "the page has changed in the meantime. Send again."
            continue
        try:
            linked.remote.attach_page(linked.assignment, plan.remote_class.ours[key], name, page)
            faults[key], failures = "", 0
        except LmsError as error:
            faults[key], failures = f"the page was not sent: {error}", failures + 1
            if isinstance(error, Unreachable) or failures == MOST_FAILURES:
                plan.problems.append((plan.lms, "sending was stopped. Send again to continue."))
                break
    return faults


def _why_withheld(standing: Standing, submission: RemoteSubmission, outdated: Outdated | None, linked: Linked) -> str:
    """Say why a page could mislead the student, and what to do; or nothing."""
    agrees, export = grade_agrees(standing, submission, linked), f"autograder export {linked.name} --send"
    if outdated and not outdated.is_our_choice:
        return f"{outdated.why}, so no page is sent. {outdated.step}"
    if outdated and not agrees:
        step = f"If the score here is right, first run `{export} --overwrite {standing.person.id}`."
        return f"{outdated.why}, so no page is sent. {outdated.step} {step}"
    if agrees is False:
        step = (
            f"If the score here is right, first run `{export}`. If not, set that score here with `autograder override`."
        )
        return (
            f"this student has another grade in {linked.remote.name} than their page shows, so no page is sent. {step}"
        )
    return ""
