"""The connected LMS: taking its roster and its work, and sending grades and pages after a review."""

from dataclasses import dataclass, field

from autograder.model.progress import OnProgress
from autograder.web.jobs import COURSE, Job, Outcome
from autograder.web.routes import Done, Reply, action
from autograder.web.screens.returning import zero_kinds, zeros_in
from autograder.web.visit import Visit
from autograder.workflow import summaries
from autograder.workflow.remote.connection import open_assignment
from autograder.workflow.remote.grades import GradePlan, plan_grades, send_grades
from autograder.workflow.remote.pages import PagePlan, plan_pages, send_pages
from autograder.workflow.remote.students import take_roster
from autograder.workflow.remote.taking import collect_remote


@dataclass(frozen=True)
class Review(Outcome):
    """What would be sent. The overview shows it with a button, whose form has these fields."""

    assignment: str = ""
    button: str = ""
    form: dict[str, str] = field(default_factory=dict)


@action("lms-roster")
def take_lms_roster(visit: Visit) -> Reply:
    imported = take_roster(visit.record)
    outcome = Outcome.of(summaries.of_roster(imported), imported.problems)
    visit.site.jobs.add(COURSE, Job("Importing", visit.user, outcome=outcome))
    return Done(go_to=visit.url("roster"))


@action("lms-collect")
def start_collecting(visit: Visit) -> Reply:
    record, name = visit.record, visit.assignment

    def work(on_progress: OnProgress) -> Outcome:
        collected = collect_remote(record, name, on_progress)
        return Outcome.of_findings(summaries.of_collecting(collected), collected)

    visit.site.jobs.start(name, "Collecting", visit.user, work)
    return Done()


@action("lms-send")
def start_sending(visit: Visit) -> Reply:
    """Without `seen`, only review. With it, send, if the plan is still the one that was reviewed."""
    record, name, seen = visit.record, visit.assignment, visit.text("seen")
    zero, overwrite = zero_kinds(visit), visit.text("overwrite").replace(",", " ").split()
    form = zeros_in(visit) | {key: visit.text(key) for key in ("pages", "overwrite") if visit.text(key)}

    def work(on_progress: OnProgress) -> Outcome:
        plan: GradePlan | PagePlan
        with open_assignment(record.course, name) as linked:
            if "pages" in form:
                plan = plan_pages(record, linked, on_progress)
            else:
                plan = plan_grades(record, linked, zero, overwrite)
            if not seen and plan.changes:
                shown = Outcome.of_findings(plan.review, plan)
                fields = form | {"seen": plan.version}
                return Review(**vars(shown), assignment=name, button=f"Send to {plan.lms}", form=fields)
            if seen:
                plan.require_seen(seen)
            if isinstance(plan, PagePlan):
                return Outcome.of_findings(send_pages(record, linked, plan, on_progress), plan)
            return Outcome.of_findings(send_grades(record, linked, plan, on_progress), plan)

    visit.site.jobs.start(name, "Sending" if seen else "Reviewing what to send", visit.user, work)
    return Done()
