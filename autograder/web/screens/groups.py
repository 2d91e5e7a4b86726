"""The groups in which students hand in one assignment, and the forms that change them or excuse a student."""

from autograder.formats.text import count
from autograder.model.errors import Refusal
from autograder.web.jobs import Job, Outcome
from autograder.web.rendering import screen
from autograder.web.routes import Done, Reply, action, page
from autograder.web.shown_field import shown_in
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.attention import Problem
from autograder.workflow.summaries import Summary
from autograder.workflow.term import excusals, groups
from autograder.workflow.views.shown import unless_changed
from autograder.workflow.views.term_view import groups_in, groups_version, unless_groups_changed

SETTING_GROUPS = "Setting groups"


@page("groups")
@unless_busy
def show_groups(visit: Visit) -> Reply:
    name = visit.assignment
    with visit.record.assignment(name) as opened:
        standings = opened.standings()
    return screen(
        visit,
        "groups.html",
        assignment=name,
        standings=standings,
        groups=groups_in(standings),
        version=groups_version(standings),
        others=[other for other in visit.course.assignments() if other != name],
        own_job=SETTING_GROUPS,
    )


@action("groups/sheet")
def take_sheet(visit: Visit) -> Reply:
    record, name = visit.record, visit.assignment
    with visit.site.uploads.used_once(visit.text("file")) as [path]:
        if path is None:
            raise Refusal("Choose the sheet's file.")
        with unless_groups_changed(record, name, visit.text("shown")):
            problems = groups.import_sheet(record, path, name)
    return _done(visit, f"Imported {path.name}.", problems)


@action("groups/copy")
def copy(visit: Visit) -> Reply:
    other = visit.course.require(visit.text("other"))
    with unless_groups_changed(visit.record, visit.assignment, visit.text("shown")):
        problems = groups.copy_groups(visit.record, visit.assignment, other)
    return _done(visit, f"Copied the groups of {other}.", problems)


@action("groups/move")
def move(visit: Visit) -> Reply:
    record, name = visit.record, visit.assignment
    student, group = visit.text("student").strip(), " ".join(visit.text("group").split())
    with unless_groups_changed(record, name, visit.text("shown")):
        names = {record.find(student, name): group}
        problems = groups.set_groups(record, name, names, reason=visit.reason)
    return _done(visit, f"{student} is in {f'the group {group}' if group else 'no group'}.", problems)


@action("correct/excuse")
def excuse(visit: Visit) -> Reply:
    is_excused, reason = not visit.text("take_back"), visit.reason
    with unless_changed(visit.record, visit.assignment, shown_in(visit)[:1]) as [standing]:
        problems = excusals.set_excused(visit.record, visit.assignment, {standing.key: is_excused}, reason=reason)
    message = f"{standing.person.id} is {'excused' if is_excused else 'no longer excused'}."
    return Done(" ".join(f"{who}: {what}" for who, what in problems) or message)


def _done(visit: Visit, message: str, problems: list[Problem]) -> Done:
    """Keep the outcome above the list of groups, where it can be read for as long as is needed."""
    with visit.record.assignment(visit.assignment) as opened:
        number = len(groups_in(opened.standings()))
    outcome = Outcome.of(Summary(f"{message} The assignment has {count(number, 'group')}."), problems)
    visit.site.jobs.add(visit.assignment, Job(SETTING_GROUPS, visit.user, outcome=outcome))
    return Done()
