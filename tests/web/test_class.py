"""The screens about the whole class, and the report that shares their analysis."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from autograder.pages import report
from autograder.workflow.corrections.override import override_question, override_total
from autograder.workflow.results.report import write_report
from tests.staff import LATE_POLICY, RIGHT, WRONG, at, blackboard, work

KEY = "hw/test_double"
COPIED = "each value is added to itself once and so the result must be twice as large as it was before that"
HOSTILE = "return v + 1  # </template></pre><img src=x onerror=alert(1)>"
CLASS = {
    "ann": work(RIGHT, f"I think that {COPIED}."),
    "bob": work(WRONG, f"<b>Well</b>, {COPIED}, I hope."),
    "cy": work(WRONG),
    "dee": work(HOSTILE, "So."),
    "eve": work(WRONG),
    "gus": work("return v * 3", "So."),
}
ROSTER = (
    "id,name,section\nann,Ann Lee,A\nbob,Bob Ray,A\ncy,Cy Zoë,B\ndee,<i>Dee</i>,B\neve,Eve,B\nfay,Fay,B\ngus,Gus,B\n"
)


@pytest.fixture
def graded(staff):
    staff.configure(LATE_POLICY)
    staff.roster(ROSTER)
    staff.due(at(2, 13))
    override_total(staff.record, "hw", "eve", 5, "given before her work came, which is therefore held")
    staff.collect({blackboard(id, at(3 if id == "ann" else 1)): content for id, content in CLASS.items()})
    staff.grade()
    return staff


def listed(page):
    return [row.td.get_text(types=None) for row in page.template.find_all("tr")]


def follow(app, link):
    return app.get("students", **dict(parse_qsl(urlsplit(link["href"]).query)))


def words(tag):
    return " ".join(tag.get_text(" ").split())


def test_the_screens_say_when_nothing_is_graded(app, staff):
    assert words(app.get("students").h2.find_next("h2")) == "Nobody is here yet"
    staff.roster()
    assert listed(app.get("students", question=KEY)) == ["ann", "bob"]
    assert words(app.get("mistakes", question=KEY).select_one(".empty h2")) == "Nothing to group yet"
    assert words(app.get("similarity").select_one(".empty h2")) == "Nothing to compare yet"


def test_means_leave_out_what_waits_and_each_number_leads_to_its_students(app, graded):
    page = app.get("students")
    assert words(page.select_one(".facts")) == "1.6 mean 0 median 8 possible"
    assert "automatic questions of 5 of 7 students" in words(page.main)
    assert [words(row) for row in page.select(".means tbody tr")] == [
        "Doubling 1.6 / 8 1 4 0",
        "why No mark yet 0 1 4",
    ]
    assert [listed(follow(app, bar)) for bar in page.select(".histogram a")] == [["bob", "cy", "dee", "gus"], ["ann"]]
    assert {words(chip): listed(follow(app, chip)) for chip in page.select(".chips a")[1:5]} == {
        "final 1": ["cy"], "held 1": ["eve"], "late 1": ["ann"], "missing 1": ["fay"],
    }  # fmt: skip
    assert listed(app.get("students", section="B", question="hw/why", answers="waiting")) == ["dee", "gus"]

    graded.mark(2)
    page = app.get("students")
    assert words(page.select_one(".facts")) == "3 mean 2 median 10 possible"  # of 9, 2, 0, 2 and 2
    assert "Final scores of 5 of 7 students" in words(page.main)
    assert words(page.select(".means tbody tr")[1]) == "why 1.6 / 2 4 1 0"


def test_the_table_is_sorted_and_searched_by_keyboard(app, graded):
    page = app.browse("students")
    ids = page.locator("#class tbody td:nth-child(2)")
    page.get_by_role("button", name="Total").press("Enter")
    expect(ids).to_have_text(["bob", "cy", "dee", "gus", "ann", "eve", "fay"])
    page.keyboard.press("Space")
    expect(ids).to_have_text(["ann", "bob", "cy", "dee", "gus", "eve", "fay"])
    page.fill("#search", "ZOE b")
    expect(ids).to_have_text(["cy"])
    assert page.get_attribute("#class td a.bad", "href").endswith("student=cy#hw/test_double")
    page.fill("#search", "<i>")
    expect(page.locator("#class tbody th")).to_have_text(["<i>Dee</i>"])


def test_a_group_is_reviewed_given_a_score_and_undone_in_a_browser(app, graded):
    override_question(graded.record, "hw", "cy", KEY, 6, "asked")
    page = app.browse("mistakes", user="uma", question=KEY)
    same, others = page.locator(".mistake").all()
    expect(others.locator("[data-give]")).to_be_disabled()  # their mistakes may differ, so each must be ticked
    assert HOSTILE in others.inner_text()
    same.get_by_role("button", name="Comment or score for 2 students").press("Enter")
    page.keyboard.type("Multiply by **two**.")
    page.keyboard.press("Tab")
    page.keyboard.type("3")
    page.keyboard.press("Enter")
    expect(page.locator("#give .error")).to_contain_text("A score needs a reason")
    page.fill("[name=reason]", "nearly right")
    page.keyboard.press("Enter")
    expect(page.locator("#give-plan")).to_contain_text("Cy Zoë: The answer already has a score of 6 from tess.")
    page.check("[name=may_replace]")
    expect(page.locator("#give-plan")).to_contain_text("1 score will go down from 6 to 3.")
    page.click("text=Give to 2 students")
    assert page.locator("[name=may_lower]:invalid").count() == 1
    page.check("[name=may_lower]")
    override_question(graded.record, "hw", "bob", KEY, 1, "a colleague was quicker")
    page.click("text=Give to 2 students")
    expect(page.locator("#give-plan")).to_contain_text("Bob Ray: The answer, its score or its comments have changed")
    assert [graded.standings()[id].scores[0].score for id in ("bob", "cy")] == [1, 3]

    page.click("#give >> text=Close")
    page.click("#given >> text=Undo")
    page.click("#ask-yes")
    expect(page.locator("#toast")).to_have_text("Undone for 1 student.")
    assert (graded.standings()["cy"].scores[0].score, graded.comments("cy")) == (6, [])


def test_leads_stand_side_by_side_with_the_shared_passage_marked(app, graded):
    [lead] = app.get("similarity").select(".lead")
    assert [mark.get_text() for mark in lead.select("mark")] == [COPIED, COPIED]
    assert lead.select("pre")[1].get_text() == json.loads(CLASS["bob"])["cells"][3]["source"]
    assert [link["href"].partition("student=")[2] for link in lead.select("a")] == ["ann#hw/why", "bob#hw/why"]


def test_every_link_of_the_report_leads_somewhere_even_if_not_all_code_fits(graded, monkeypatch):
    monkeypatch.setattr(report, "MOST_CODE", 130)
    path = write_report(graded.record, "hw")
    page = BeautifulSoup(path.read_text(), "html.parser")
    for address in (link["href"] for link in page.select("a")):
        assert page.find(id=address[1:]) if address[0] == "#" else (path.parent / address).is_file()
    assert [words(names) for names in page.select(".group .names")] == [
        "Bob Ray , Cy Zoë", "<i>Dee</i>", "Their code is in their notebooks: Gus",
    ]  # fmt: skip
    assert not page.select("script, img, .names i")
