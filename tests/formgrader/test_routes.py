"""Formgrader's routes on a real server, in a course that has moved over and whose settings do not name the toolkit."""

from datetime import datetime

import pytest
import requests

from autograder.workflow.corrections.override import override_total
from tests import notebooks as nb
from tests.courses import STOCK_LINE, Course
from tests.formgrader.server import formgrader
from tests.staff import ALSO_RIGHT, LATE_POLICY, WRONG, Staff, at, blackboard, work


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    staff = Staff(tmp_path_factory.mktemp("formgrader"), f"{LATE_POLICY}c.Autograder.timezone = 'America/New_York'")
    settings = staff.root / "nbgrader_config.py"
    settings.write_text(settings.read_text().replace(STOCK_LINE, ""))
    staff.roster("id,name\nann,Ann Lee\nbob,Bob Ray\ncy,Cy <b>Fox</b>\ndi,Di Orr\neve,Eve Poe\n")
    staff.due(at(10))
    handed_in = {"ann": (9, work()), "bob": (11, work()), "cy": (9, work(why="So.")), "di": (9, work(WRONG))}
    staff.collect({blackboard(student, at(day)): book for student, (day, book) in handed_in.items()})
    staff.collect({blackboard("eve", at(9)): work()[:90]})
    staff.grade()
    return staff


@pytest.fixture(scope="module")
def server(staff):
    with formgrader(Course(staff.root, "hw")) as running:
        yield running


def totals(server):
    return {row["student"]: (row["status"], row["score"]) for row in server.get("submissions/hw")}


def notebook_of(server, student):
    return server.get(f"student_notebook_submissions/{student}/hw")[0]["id"]


def test_every_table_shows_the_total_of_the_export(staff, server):
    override_total(staff.record, "hw", "di", 6, reason="agreed")
    assert totals(server) == {
        "ann": ("final", 8),
        "bob": ("final", 6.4),
        "cy": ("not yet marked", 8),
        "di": ("final", 6),
        "eve": ("unreadable", None),
    }
    assert staff.exported() == {"ann": "8", "bob": "6.4", "cy": "", "di": "6", "eve": ""}
    expected = {"ann": 8, "bob": 6.4, "cy": 8, "di": 6}
    assert {row["student"]: row["score"] for row in server.get("submitted_notebooks/hw/hw")} == expected
    assert {row["id"]: row["score"] for row in server.get("students")} == expected | {"eve": None}
    assert server.get("student_submissions/bob")[0]["score"] == server.get("submission/hw/bob")["score"] == 6.4
    assert server.get("assignments")[0]["average_score"] == server.get("notebooks/hw")[0]["average_score"] == 7.1

    staff.collect({blackboard("di", at(9, 15)): work(ALSO_RIGHT)})  # which voids the override
    assert totals(server)["di"] == ("held", None)


def test_a_mark_outside_the_points_is_refused(staff, server):
    [grade] = (row for row in server.get(f"grades?submission_id={notebook_of(server, 'cy')}") if row["name"] == "why")
    wrong = [{"manual_score": score} for score in (-1, 2.5, "two", "nan", [1])]
    for fields in [*wrong, {"extra_credit": -1}, {"extra_credit": "inf"}]:
        refused = server.send("PUT", f"api/grade/{grade['id']}", fields)
        assert refused.status_code == 409 and "must be a number" in refused.text, fields
    assert totals(server)["cy"] == ("not yet marked", 8)


def test_a_mark_is_recorded_at_once_and_leaves_the_total_when_the_answer_changes(staff, server):
    [grade] = (row for row in server.get(f"grades?submission_id={notebook_of(server, 'cy')}") if row["name"] == "why")
    assert server.send("PUT", f"api/grade/{grade['id']}", {"manual_score": 2}).ok
    assert totals(server)["cy"] == ("final", 10)
    staff.collect({blackboard("cy", at(9, 15)): work(why="Otherwise.")})
    assert totals(server)["cy"] == ("not graded", None)
    assert "cy: not yet marked, 8 of 10" in server.press("submission/hw/cy/autograde")


def test_the_due_date_is_in_the_courses_zone_and_extensions_stay(staff, server):
    def save(time, **fields):
        return server.send(
            "PUT", "api/assignment/hw", server.get("assignment/hw") | fields | {"duedate_notimezone": time}
        )

    staff.due(datetime(2026, 8, 1), "bob")
    assert save("2026-07-01T17:00").json()["display_duedate"] == "2026-07-01 17:00:00 EDT"
    assert [staff.standings()[each].due for each in ("ann", "bob")] == [datetime(2026, 7, 1, 21), datetime(2026, 8, 1)]
    for zone, hour in {"": 22, "+0100": 16, "-05:00": 22, "UTC": 17, "Asia/Tokyo": 8}.items():
        assert save("2026-01-05T17:00", duedate_timezone=zone).ok
        assert staff.standings()["ann"].due == datetime(2026, 1, 5, hour)
    refused = save("2026-01-06T17:00", duedate_timezone="PST")
    assert refused.status_code == 409 and "PST is not this course's time zone" in refused.text
    assert staff.standings()["ann"].due == datetime(2026, 1, 5, 8)


def test_adding_what_is_already_there_erases_nothing(staff, server):
    assert "already an assignment hw" in server.send("PUT", "api/assignment/hw", {"name": "hw"}).text
    assert "already a student ann" in server.send("PUT", "api/student/ANN", {"id": "ANN"}).text
    assert "already a student ann" in server.send("PUT", "api/student/ann", {"id": "ann"}).text
    assert staff.standings()["ann"].due and staff.standings()["ann"].person.name == "Ann Lee"
    new = server.send("PUT", "api/assignment/hw2", {"name": "hw2", "duedate_notimezone": "2026-01-05T17:00"})
    assert new.json()["duedate"] == "2026-01-05T22:00:00"
    assert server.send("PUT", "api/student/fay", {"id": "fay", "last_name": "Ng"}).json()["last_name"] == "Ng"


def test_feedback_is_ours_for_one_student_and_for_all(staff, server):
    assert "Wrote 1 feedback page" in server.press("assignment/hw/ann/generate_feedback")
    assert [path.parts[-3] for path in staff.root.glob("feedback/*/hw/hw.html")] == ["ann"]
    assert "no page for di" in server.press("assignment/hw/generate_feedback")
    assert not (staff.root / "outbox/hw-feedback.zip").exists()
    assert "whole class" in server.press("assignment/hw/ann/release_feedback", succeeds=False)
    assert "outbox/hw-feedback.zip" in server.press("assignment/hw/release_feedback")


def test_students_files_and_names_cannot_act(staff, server):
    nb.write(staff.root / "autograded/cy/hw/page.html", b"<script>run()</script>")
    sent = server.send("GET", f"submissions/{notebook_of(server, 'cy')}/page.html")
    assert sent.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    assert "&lt;b&gt;Fox" in server.send("GET", f"submissions/{notebook_of(server, 'cy')}/").text
    assert 'student_id = "x&#34;;run()"' in server.send("GET", 'manage_students/x";run()').text


def test_a_students_folder_is_not_opened_as_a_course(staff, server):
    nb.write(staff.root / "autograded/cy/hw/nbgrader_config.py", f"open('{staff.root}/ran', 'w')".encode())
    assert server.send("GET", "?path=autograded/cy/hw").status_code == 409
    assert server.send("GET", f"?path={staff.root.parent}").status_code == 409
    assert not (staff.root / "ran").exists()
    assert server.send("GET", "?path=.").ok and len(server.get("submissions/hw")) == 5


def test_nothing_is_saved_without_the_token(staff, server):
    fields, forged = {"id": "gil"}, {"cookies": {"_xsrf": "a"}, "headers": {"X-XSRFToken": "a"}}
    assert requests.put(f"{server.address}/formgrader/api/student/gil", json=fields, **forged).status_code == 403
    assert "gil" not in staff.standings()
