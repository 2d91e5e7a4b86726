"""Renders the app's templates, which share the filters and the style of the pages that the toolkit writes."""

from typing import Any

import jinja2

from autograder.formats.dates import in_brief
from autograder.formats.sheet import LARGEST_MB
from autograder.formats.text import count
from autograder.pages.render import environment, ticked
from autograder.record.standing import State
from autograder.web.routes import Html
from autograder.web.shown_field import form_helpers
from autograder.web.visit import Visit
from autograder.web.wording import in_app_words
from autograder.workflow.results.sheet_scores import NOT_DUE

STATUS_TONES: dict[str, str] = {  # any other status is held, or has no score
    State.FINAL: "good",
    State.UNMARKED: "accent",
    State.UNGRADED: "part",
    State.UNTIMED: "part",
    State.MISSING: "soft",
    State.EXCUSED: "soft",
    NOT_DUE: "soft",
}

assert environment.loader
_templates = environment.overlay(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader("autograder.web"), environment.loader])
)
_templates.filters["advised"] = lambda message: ticked(in_app_words(message))
_templates.filters["status_tone"] = lambda status: STATUS_TONES.get(status, "bad")
_templates.globals["LARGEST_SHEET_MB"] = LARGEST_MB


def fragment(visit: Visit, template: str, /, **values: Any) -> str:
    """Every template gets `visit`, `url`, `when` for a time in the course's zone, and `counted` for "2 pages"."""
    common = {"visit": visit, "url": visit.url, "counted": count}
    common["when"] = lambda moment, exact=False: in_brief(moment, visit.course.zone, exact)
    common |= form_helpers()
    return _templates.get_template(template).render(common | values)


def screen(visit: Visit, template: str, /, **values: Any) -> Html:
    """A whole page. Its template extends app.html, which shows an assignment's tabs if `assignment` is given."""
    job = visit.site.jobs.latest.get(values.get("assignment", ""))
    return Html(fragment(visit, template, **{"assignment": "", "job": job} | values).encode(errors="replace"))
