"""The course's page: every assignment with its next step, and the roster."""

from autograder.model.errors import Refusal
from autograder.web.jobs import COURSE, Job, Outcome
from autograder.web.rendering import screen
from autograder.web.routes import Done, Reply, action, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.remote.connection import read_connection
from autograder.workflow.summaries import of_roster
from autograder.workflow.term.roster import import_roster
from autograder.workflow.views.status import course_status


@page("")
@unless_busy
def course(visit: Visit) -> Reply:
    try:
        record = visit.record
    except Refusal as refusal:
        return screen(visit, "no_course.html", message=str(refusal))
    return screen(visit, "course.html", status=course_status(record))


@page("roster")
@unless_busy
def roster(visit: Visit) -> Reply:
    with visit.record.roster() as opened:
        enrolled, others = opened.on_roster(), opened.not_on_roster()
    return screen(visit, "roster.html", connection=read_connection(visit.course), enrolled=enrolled, others=others)


@action("roster")
def take_roster(visit: Visit) -> Reply:
    """The result is shown above the whole roster, where a name in the wrong column is plain to see."""
    with visit.site.uploads.used_once(visit.text("file")) as [path]:
        if path is None:
            raise Refusal("Choose the roster's file.")
        imported = import_roster(visit.record, path, visit.text("encoding").strip() or None, bool(visit.text("trust")))
    outcome = Outcome.of(of_roster(imported), imported.problems)
    visit.site.jobs.add(COURSE, Job("Importing", visit.user, outcome=outcome))
    return Done(go_to=visit.url("roster"))
