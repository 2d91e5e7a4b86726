"""The term in the staff app. Forms are sent as they stand on a page, with what a TA would type."""

from urllib.parse import urljoin

import pytest

from autograder.workflow.results.report import make_report
from tests.staff import LATE_POLICY, WRONG, at, blackboard, work
from tests.web.test_student import form, send, text, upload

ESSAY = "Doubling a vector stretches every one of its coordinates by the same factor, so its direction stays just as it was."


@pytest.fixture
def graded(staff):
    staff.roster("id,name,section\nann,Ann Lee,A\nbob,Bob Ray,B\ncy,Cy Fox,B\n")
    staff.collect({blackboard("ann", at(3)): work(), blackboard("bob", at(1)): work(WRONG)})
    staff.grade()
    return staff


def form_on(app, page, route, **parameters):
    return app.get(page, **parameters).select_one(f'form[action*="/{route}"]')


def rows(app, **parameters):
    return [text(row) for row in app.get("term", **parameters).select("#term tbody tr")]


def test_a_student_is_dropped_and_restored_and_an_old_form_changes_nothing(app, graded):
    assert rows(app) == ["Ann Lee ann A 8 8 / 10", "Bob Ray bob B 0 0 / 10", "Cy Fox cy B missing"]
    old = form_on(app, "enrolment", "enrolment/section", student="ann")
    send(app, form_on(app, "enrolment", "enrolment/drop", student="ann"), "sam")
    assert len(rows(app)) == 2
    assert "Ann Lee" in text(app.get("term").find(id="dropped"))
    assert "Nothing was saved" in send(app, old, section="C")["error"]
    assert app.get("student", student="bob").select_one("a[rel=prev]") is None
    send(app, form_on(app, "enrolment", "enrolment/drop", student="ann"))
    send(app, form_on(app, "enrolment", "enrolment/section", student="ann"), section="C")
    assert rows(app, section="C") == ["Ann Lee ann C 8 8 / 10"]


def test_slip_days_and_an_accommodation_are_explained_to_the_student(app, graded):
    graded.configure(LATE_POLICY + "c.LatePolicy.slip_days = 1")
    graded.due(at(1, 11))
    accommodation = form_on(app, "enrolment", "enrolment/accommodation", student="ann")
    assert "not a number of days" in send(app, accommodation, extra_days="two")["error"]
    send(app, accommodation, extra_days="1")
    assert rows(app)[0] == "Ann Lee ann A 7.2 7.2 / 10 0 1 more day for each deadline"
    page = text(app.get("student-feedback", student="ann").find(id="submission"))
    assert "Your accommodation adds 1 day" in page
    assert "You used 1 slip day" in page
    assert "the late penalty is 0.8" in page


def test_an_excused_student_is_in_no_mean_and_is_told_so(app, graded):
    old = form(app, "bob", "correct/total")
    for student in ("bob", "cy"):
        send(app, form(app, student, "correct/excuse"), "sam")
        page = text(app.get("student-feedback", student=student))
        assert "You are excused" in page
        assert "by hand" not in page
    assert "Nothing was saved" in send(app, old, points="5", reason="kind")["error"]
    assert "8 mean" in text(app.get("students").select_one(".facts"))
    report = make_report(graded.record, "hw").decode()
    assert "Excused:" in report
    assert "Missing:" not in report
    send(app, form(app, "bob", "correct/excuse"))
    assert graded.finals() == {"ann": 8, "bob": 0, "cy": "excused"}


def test_groups_come_from_a_sheet_and_teammates_are_no_similarity_lead(app, staff):
    staff.roster("id,name\nann,Ann Lee\nbob,Bob Ray\ncy,Cy Fox\n")
    old = form_on(app, "groups", "groups/move")
    upload(app, form_on(app, "groups", "groups/sheet"), b"id,group\nann,Owls\nbob,Owls\n", "groups.csv")
    assert "Nothing was saved" in send(app, old, student="ann", group="Cats")["error"]
    staff.collect({blackboard("ann", at(1)): work(why=ESSAY)})
    staff.grade()
    assert text(app.get("student", student="bob").find(id="group")) == "Group Owls With Ann Lee ."
    assert "in the group Owls" in text(app.get("student-feedback", student="bob"))
    assert "Owls" in str(app.get("students").find(id="rows"))
    assert "Ann Lee" not in text(app.get("similarity").main)
    staff.collect({blackboard("cy", at(1)): work(why=ESSAY, note="copied")})
    staff.grade()
    assert "Cy Fox" in text(app.get("similarity").main)
    send(app, form_on(app, "groups", "groups/move"), student="cy", group="Cats")
    assert "in 2 groups" in text(app.get("overview").find(id="groups"))


def test_a_sheet_gives_extensions(app, graded):
    graded.configure(LATE_POLICY)
    graded.due(at(2))
    upload(app, form_on(app, "term", "extensions"), b"id,assignment,due\nann,hw,2025-12-05\n", "late.csv")
    assert graded.finals()["ann"] == 8
    assert "Imported late.csv" in text(app.get("term").select_one(".outcome"))


def test_the_sheet_is_handed_out_only_as_it_was_shown(app, graded):
    def link():
        return urljoin(app.base, app.get("term-sheet", missing="zero").select_one("#result a.primary")["href"])

    old = link()
    send(app, form(app, "cy", "correct/excuse"))
    assert "Nothing was downloaded" in app.request("GET", old).text
    assert app.request("GET", link()).text.splitlines()[-1] == "cy,Fox,Cy,,B,excused,0,,"
