"""The whole term: every student's scores, one student's enrolment, and the sheet of all assignments."""

import mimetypes
from typing import Any

from autograder.formats.text import as_number
from autograder.model.errors import Refusal
from autograder.web.jobs import COURSE, Job, Outcome
from autograder.web.rendering import screen
from autograder.web.routes import Done, File, Reply, action, page
from autograder.web.screens.returning import zero_kinds, zeros_in
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.results.term_export import make_term_sheet, save_term_sheet
from autograder.workflow.summaries import Summary
from autograder.workflow.term import enrolment, extensions
from autograder.workflow.views.term_view import unless_enrolment_changed, view_enrolment, view_term

TAKING_EXTENSIONS = "Importing extensions"


@page("term")
@unless_busy
def term(visit: Visit) -> Reply:
    view, job = view_term(visit.record, visit.text("section")), visit.site.jobs.latest.get(COURSE)
    rows = {row.key: row for row in view.sheet.rows}
    return screen(visit, "term.html", view=view, rows=rows, job=job if job and job.title == TAKING_EXTENSIONS else None)


@page("enrolment")
@unless_busy
def student(visit: Visit) -> Reply:
    enrolled, standings = view_enrolment(visit.record, visit.text("student"))
    return screen(visit, "enrolment.html", enrolled=enrolled, standings=standings)


@action("enrolment/drop")
def drop(visit: Visit) -> Reply:
    is_dropped = not visit.text("restore")
    with unless_enrolment_changed(visit.record, visit.text("key"), visit.text("shown")) as shown:
        enrolment.set_dropped(visit.record, shown.key, is_dropped, visit.reason)
    return Done(f"{shown.person.id} is {'dropped. Their work is kept' if is_dropped else 'in the course again'}.")


@action("enrolment/section")
def set_section(visit: Visit) -> Reply:
    section = " ".join(visit.text("section").split())
    with unless_enrolment_changed(visit.record, visit.text("key"), visit.text("shown")) as shown:
        enrolment.set_section(visit.record, shown.key, section, visit.reason)
    return Done(f"{shown.person.id} is in {f'the section {section}' if section else 'no section'}.")


@action("enrolment/accommodation")
def accommodate(visit: Visit) -> Reply:
    extra_days, slip_days = _days(visit, "extra_days"), _days(visit, "slip_days")
    if slip_days != int(slip_days):
        raise Refusal("Slip days are whole days. Give a whole number, such as 2.")
    with unless_enrolment_changed(visit.record, visit.text("key"), visit.text("shown")) as shown:
        enrolment.accommodate(visit.record, shown.key, extra_days, int(slip_days), visit.reason)
    return Done(f"The accommodation of {shown.person.id} is {'saved' if extra_days or slip_days else 'taken back'}.")


@action("extensions")
def take_extensions(visit: Visit) -> Reply:
    """With an assignment, the sheet's rows need not name one."""
    name = visit.assignment if visit.text("assignment") else None
    with visit.site.uploads.used_once(visit.text("file")) as [path]:
        if path is None:
            raise Refusal("Choose the sheet's file.")
        problems = extensions.import_sheet(visit.record, path, name)
    outcome = Outcome.of(Summary(f"Imported {path.name}."), problems)
    visit.site.jobs.add(name or COURSE, Job(TAKING_EXTENSIONS, visit.user, outcome=outcome))
    return Done()


@action("term-sheet")
def choose_sheet(visit: Visit) -> Reply:
    """Put the choices into the address of the sheet's page. A new file takes the place of the earlier one."""
    into = visit.text("into")
    if visit.text("file") or visit.text("plain"):
        visit.site.uploads.remove(into)
        into = visit.text("file")
    return Done(go_to=visit.url("term-sheet", into=into, section=visit.text("section"), **zeros_in(visit)))


@page("term-sheet")
@unless_busy
def sheet(visit: Visit) -> Reply:
    """Show what the sheet holds and lacks. With `seen`, hand it out, if it is still the one that was shown."""
    record, seen, zeros = visit.record, visit.text("seen"), zeros_in(visit)
    shown: dict[str, Any] = {"into": None, "sheet": None, "refusal": ""}
    try:
        shown["into"] = visit.site.uploads.path(visit.text("into"))
        with record.locks.writing():
            made = shown["sheet"] = make_term_sheet(record, shown["into"], zero_kinds(visit), visit.text("section"))
            if seen == made.version:
                path = save_term_sheet(record, made)
                return File(made.content, mimetypes.guess_type(path)[0] or "text/plain", path.name)
    except Refusal as refusal:
        shown["refusal"] = str(refusal)
    with record.roster() as roster:
        sections = sorted({person.section for person in roster.people.values()} - {""})
    return screen(visit, "term_sheet.html", zeros=zeros, sections=sections, has_changed=bool(seen), **shown)


def _days(visit: Visit, field: str) -> float:
    text = visit.text(field).strip()
    if visit.text("take_back") or not text:
        return 0
    if (days := as_number(text)) is None:
        raise Refusal(f"{text[:40]!r} is not a number of days. Give a number, such as 2.")
    return days
