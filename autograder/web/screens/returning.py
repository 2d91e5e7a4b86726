"""What staff give back or carry away: feedback, the grade sheet and the report. No outdated file is handed out."""

import mimetypes
from typing import Any

from autograder.formats.text import count
from autograder.model.errors import Refusal
from autograder.model.progress import OnProgress
from autograder.model.zero import Zero
from autograder.web.jobs import Outcome
from autograder.web.rendering import screen
from autograder.web.routes import Done, File, Reply, action, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.results.export import save_if_unchanged
from autograder.workflow.results.feedback import current_archive, return_feedback
from autograder.workflow.results.report import make_report
from autograder.workflow.results.sheet_filling import grade_columns
from autograder.workflow.summaries import of_feedback
from autograder.workflow.views.status import assignment_status


@action("return-feedback")
def start_returning(visit: Visit) -> Reply:
    """`unmarked` is the number of pages with missing marks that the user has agreed to."""
    record, name, agreed = visit.record, visit.assignment, visit.text("unmarked")
    unmarked = assignment_status(record, name).unmarked
    if unmarked > (int(agreed) if agreed.isdecimal() else 0):
        raise Refusal(
            f"Something has changed, and marks are now missing on {count(unmarked, 'page')}. "
            "Reload this page, and decide again."
        )

    def work(on_progress: OnProgress) -> Outcome:
        returned = return_feedback(record, name, on_progress)
        notes = ["Download the zip, and upload it to the LMS."] if returned.archive else []
        return Outcome.of_findings(of_feedback(returned), returned, notes)

    visit.site.jobs.start(name, "Returning feedback", visit.user, work, holds_record=True)
    return Done()


@page("feedback.zip")
def feedback_zip(visit: Visit) -> Reply:
    name = visit.assignment
    return File(current_archive(visit.record, name), "application/zip", visit.course.feedback_archive(name).name)


@page("report")
def report(visit: Visit) -> Reply:
    name = visit.assignment
    return File(make_report(visit.record, name), "text/html; charset=utf-8", f"{name}-report.html")


@action("sheet")
def choose_sheet(visit: Visit) -> Reply:
    """Put the choices into the address of the sheet's page. A new file takes the place of the earlier one."""
    into, column, scale = visit.text("into"), visit.text("column"), visit.text("scale")
    if visit.text("file") or visit.text("plain"):
        visit.site.uploads.remove(into)
        into, column, scale = visit.text("file"), "", ""
    return Done(
        go_to=visit.url("sheet", assignment=visit.assignment, into=into, column=column, scale=scale, **zeros_in(visit))
    )


@page("sheet")
@unless_busy
def sheet(visit: Visit) -> Reply:
    """Show what the sheet holds and lacks. With `seen`, hand it out, if it is still the one that was shown."""
    name, record, seen, zeros = visit.assignment, visit.record, visit.text("seen"), zeros_in(visit)
    shown: dict[str, Any] = {"into": None, "columns": {}, "sheet": None, "refusal": ""}
    try:
        into = shown["into"] = visit.site.uploads.path(visit.text("into"))
        shown["columns"] = grade_columns(into) if into else {}
        made, path = save_if_unchanged(
            record, name, into, visit.text("column") or None, zero_kinds(visit), seen, visit.text("scale")
        )
        if path:
            return File(made.content, mimetypes.guess_type(path)[0] or "text/plain", path.name)
        shown["sheet"] = made
    except Refusal as refusal:
        shown["refusal"] = str(refusal)
    return screen(visit, "sheet.html", assignment=name, zeros=zeros, has_changed=bool(seen), **shown)


def zeros_in(visit: Visit) -> dict[str, str]:
    """The kinds of work that are to count as 0, as parameters."""
    return {kind.value: "zero" for kind in zero_kinds(visit)}


def zero_kinds(visit: Visit) -> list[Zero]:
    """Return the kinds of work that the form has ticked to count as 0."""
    return [kind for kind in Zero if visit.text(kind)]
