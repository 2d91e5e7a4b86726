"""A student's page and the queue. Forms are sent as they stand on a page, with what a TA would type."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from urllib.parse import urljoin

import pytest

from autograder.model.rubric import Item, Rubric
from autograder.record.class_facts import CLASS
from autograder.record.facts import Judged, Kind, Retracted, RubricSet, Way
from autograder.record.judgements import seen_in
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.corrections.override import override_total
from autograder.workflow.term.groups import set_groups
from autograder.workflow.views.history import history_of
from tests.staff import ALSO_RIGHT, LATE_POLICY, WRONG, at, blackboard, work

TEST, WHY = "hw/test_double", "hw/why"
NEEDS_PACKAGE = "import absent_package; return absent_package.double(v)"


def hand_in(staff, day=1, **files):
    staff.collect({blackboard(student, at(day)): content for student, content in files.items()})
    staff.grade()


@pytest.fixture
def graded(staff):
    staff.roster()
    hand_in(staff, ann=work(why="It is <b>twice</b>."), bob=work(WRONG))
    return staff


def form(app, student, route, within=None, page="student"):
    """The first form for this route, as it is on the page now."""
    shown = app.get(page, student=student)
    return (shown.find(id=within) if within else shown).select_one(f'form[action*="/{route}?"]')


def hidden(found):
    return {field["name"]: field["value"] for field in found.select("input[type=hidden]")}


def send(app, found, user="tess", **typed):
    return app.request("POST", urljoin(app.base, found["action"]), user, data=hidden(found) | typed).json()


def upload(app, found, content, file="mended.ipynb", **typed):
    id = app.request("POST", f"{app.base}upload", params={"name": file}, data=content).json()["id"]
    return send(app, found, file=id, **typed)


def text(element):
    for dialog in element.select("dialog"):
        dialog.decompose()
    return " ".join(element.get_text(" ").split())


def test_the_page_explains_the_score_as_corrections_come_and_go(app, graded):
    graded.configure(LATE_POLICY)
    graded.due(at(1, 11))
    graded.mark(2)
    send(app, form(app, "ann", "correct/score", TEST), "sam", points="6,5", reason="copied")
    send(app, form(app, "ann", "correct/extra-credit", WHY), points="1.5", reason="elegant")
    send(app, form(app, "ann", "correct/comment", TEST), comment="See **me**.")
    page = app.get("student", student="ann")
    assert "9 / 10 Marks by staff 8.5 Extra credit 1.5 Sum of the questions 10 Late penalty −1" in text(page.aside)
    assert "sam set the score to 6.5. The automatic score was 8." in text(page.find(id=TEST))
    assert page.find(id=TEST).select_one(".note strong").text == "me"
    assert (graded.exported()["ann"], graded.comments("ann")) == ("9", ["See **me**."])
    assert (page.select_one("[rel=prev]"), page.select_one("[rel=next]")["title"]) == (None, "bob (Bob Ray)")

    assert (
        "until Wednesday 3 December" in send(app, form(app, "ann", "correct/extension"), when="3 Dec 2025")["message"]
    )
    assert graded.finals()["ann"] == 10
    send(app, form(app, "ann", "correct/time"), when="4 Dec 2025 9:00")
    assert graded.finals()["ann"] == 9
    for route, within in (("score", TEST), ("extra-credit", WHY), ("comment", TEST), ("time", None)):
        send(app, form(app, "ann", f"correct/{route}", within), take_back="yes", reason="a mistake")
    assert (graded.finals()["ann"], graded.comments("ann")) == (10, [])


def test_bad_input_changes_nothing(app, graded):
    before, page = graded.entries(), app.get("student", student="ann")
    for route, typed, cause in (
        ("total", {"points": "", "reason": "r"}, "is not a score"),
        ("total", {"points": "11", "reason": "r"}, "add extra credit"),
        ("score", {"points": "1", "reason": " "}, "needs a reason"),
        ("extra-credit", {"points": "100", "reason": "r"}, "assignment's 10 points"),
        ("comment", {"comment": "x" * 10_001}, "Shorten it"),
        ("extension", {"when": "3/4/2027"}, "could be"),
        ("time", {"when": "1 Jan 2150"}, "is in the future"),
        ("attempt", {"attempt": "7"}, "no attempt 7"),
        ("total", {"points": "1", "reason": "r", "shown": ""}, "Reload the page"),
        ("regrade", {"student": ""}, "no student"),
    ):
        assert cause in send(app, page.select_one(f'form[action*="/{route}?"]'), **typed)["error"]
    assert graded.entries() == before


def test_an_old_form_does_not_undo_a_colleagues_change(app, graded):
    score, total, other = (form(app, "bob", f"correct/{route}") for route in ("score", "total", "extension"))
    written = form(app, "bob", "correct/score", WHY)
    send(app, score, "sam", points="3", reason="close")
    for old in (score, total):
        error = send(app, old, points="5", reason="nearly")["error"]
        assert "made by sam" in error and "override on test_double of attempt 1: 3" in error
    assert "error" not in send(app, written, points="1", reason="told me")  # neither bears on that question
    assert "error" not in send(app, other, when="3 Dec 2025")
    assert "extension: 2025-12-03" in send(app, other, "sam", when="2 Dec 2025")["error"]
    assert graded.finals()["bob"] == 4


def test_an_old_form_does_not_apply_to_new_work(app, graded):
    forms = [form(app, "bob", f"correct/{route}") for route in ("score", "total", "comment", "attempt", "time")]
    hand_in(graded, 2, bob=work(ALSO_RIGHT))
    for old in forms:
        reply = send(app, old, points="1", reason="r", comment="c", attempt="1", when="1 Dec 2025")
        assert "attempt 2 was graded" in reply["error"]
    assert graded.finals()["bob"] == 8


def test_unreadable_work_is_downloaded_and_replaced_with_its_time(app, staff):
    staff.configure(LATE_POLICY)
    staff.due(at(1, 11))
    hand_in(staff, ann=b"<script>alert(1)</script>", bob=work())
    concern = app.get("student", student="ann").select_one("[data-kind=unreadable]")
    archive = app.request("GET", urljoin(app.base, concern.select_one("a[download]")["href"]))
    assert zipfile.ZipFile(io.BytesIO(archive.content)).read("hw.ipynb") == b"<script>alert(1)</script>"
    file = app.request("GET", app.url("attempt", student="ann", number=1, file="hw.ipynb"))
    assert file.headers["Content-Disposition"].startswith("attachment") and file.content.startswith(b"<script>")
    assert app.request("GET", app.url("attempt", student="ann", number=1, file="../hw.ipynb")).status_code == 409

    replace = concern.select_one('[action*="correct/replace"]')
    assert "nothing was replaced" in upload(app, replace, b"junk", time="keep")["error"]
    assert "Rename the file" in upload(app, replace, work(), file="a\\hw.ipynb")["error"]
    assert upload(app, replace, work(), time="keep")["message"] == "Attempt 2 of ann counts."
    assert "got 8 automatic points" in app.finished_job().message
    hand_in(staff, ann=b"<script>alert(1)</script>", bob=work())  # the same download again undoes nothing
    assert staff.finals()["ann"] == 7.2
    upload(app, form(app, "ann", "correct/replace"), work(ALSO_RIGHT), time="unknown")
    app.finished_job()
    assert staff.finals()["ann"] == "lateness unknown"


def test_an_outdated_override_is_renewed_or_the_attempt_is_chosen(app, graded):
    override_total(graded.record, "hw", "bob", 5, "agreed")
    hand_in(graded, 2, bob=work())
    assert "A final score of 5 was set by hand before this attempt arrived" in text(
        app.get("student", student="bob").main
    )
    send(app, form(app, "bob", "correct/total"), take_back="yes", reason="new work")
    assert graded.finals()["bob"] == 8
    send(app, form(app, "bob", "correct/attempt"), attempt="1")
    app.finished_job()
    assert graded.finals()["bob"] == 5


def test_a_folder_that_is_gone_is_put_back_and_odd_names_of_files_do_no_harm(app, graded):
    shutil.rmtree(graded.course.submitted("hw", "bob"))
    queue = app.get("overview").select_one("[data-kind='files gone']")
    send(app, queue.select_one("form"), attempt="1")
    app.finished_job()
    assert graded.finals()["bob"] == 0
    for name in ("<img src=x>.txt", os.fsdecode(b"caf\xe9.txt")):
        (graded.course.submitted("hw", "bob") / name).write_text("notes")
    assert "<img src=x>.txt" in text(app.get("student", student="bob").find(id="attempts"))
    archive = app.request("GET", app.url("attempt", student="bob", number=2))
    assert len(zipfile.ZipFile(io.BytesIO(archive.content)).namelist()) == 3


def test_what_is_set_aside_is_shown_and_can_be_dropped(app, graded):
    send(app, form(app, "bob", "correct/score", TEST), points="3", reason="close")
    hand_in(graded, 2, bob=work())
    assert "Set aside: the mark 3" in text(app.get("student", student="bob").find(id=TEST))
    send(app, form(app, "bob", "correct/set-aside"))
    assert graded.finals()["bob"] == 8


def test_the_queue_accepts_only_those_whom_it_showed(app, staff):
    hand_in(staff, ann=work(NEEDS_PACKAGE), bob=work(NEEDS_PACKAGE))
    together = form(app, "", "correct/accept", page="overview")
    hand_in(staff, cy=work(NEEDS_PACKAGE))
    assert send(app, together, reason="not allowed")["message"] == "Accepted 2 scores: ann, bob."
    assert staff.finals() == {"ann": 0, "bob": 0, "cy": "held"}


def test_the_queue_sets_the_deadline_and_one_time_for_all(app, staff):
    staff.configure(LATE_POLICY)
    staff.roster()
    staff.collect({"ann/hw.ipynb": work(), "bob/hw.ipynb": work()})
    staff.grade()
    queue = app.get("overview").select_one(".queue")
    deadline = queue.select_one("[data-kind='no deadline'] form")
    send(app, deadline, when="1 Dec 2025")
    assert "tess has set the deadline to Monday 1 December" in send(app, deadline, "sam", none="yes")["error"]
    send(app, form(app, "", "correct/time", page="overview"), when="2 Dec 2025 noon")
    assert staff.finals() == {"ann": 7.2, "bob": 7.2} and not app.get("overview").select(".concern")


def test_the_history_tells_the_changes_of_a_rubric_that_moved_the_mark(app, graded):
    def rubric(clear, other):
        return RubricSet(WHY, Rubric((Item("a", clear, "Clear"), Item("b", other, "Other")), 2), Rubric((), 2))

    ann = graded.standings()["ann"]
    seen = seen_in(ann.scores[1].question, WHY, ann.attempt.work)
    with graded.record.assignment("hw") as opened:
        opened.facts.add(CLASS, rubric(1, 1))
        opened.facts.add(ann.key, Judged(Kind.MARK, WHY, seen, 1, Way.BLIND, ("a",)))
        opened.facts.add(CLASS, rubric(1, 0.5))
        opened.facts.add(CLASS, Retracted(opened.facts.add(CLASS, rubric(2, 0.5)).number))
    assert [event.what for event in history_of(graded.record, "ann").events[-3:]] == [
        "mark by the rubric on why of attempt 1: 1, for 'Clear'",
        "a change of the rubric of why moved the mark of attempt 1 from 1 to 2",
        "a change of the rubric of why moved the mark of attempt 1 from 2 to 1",
    ]
    assert "tess gave the mark 1 by the rubric" in text(app.get("student", student="ann").find(id=WHY))
    assert "rubric" not in text(app.get("student", student="bob", part="history").table)


@pytest.mark.long
def test_a_correction_in_the_app_is_what_the_commands_record(app, graded):
    hand_in(graded, 2, ann=work(WRONG), bob=work(WRONG))
    send(app, form(app, "ann", "correct/score", TEST), points="3", reason="close")
    command = ["override", "hw", "3", "--student", "bob", "--question", "test_double", "--reason", "close"]
    subprocess.run([sys.executable, "-m", "autograder", *command], cwd=graded.root, check=True, timeout=120)
    ann, bob = (history_of(graded.record, student).events[-1] for student in ("ann", "bob"))
    assert (ann.what[:23], ann.why, bob.what[:23], bob.why) == ("override on test_double", "close") * 2
    assert graded.exported() == {"ann": "3", "bob": "3"}
    assert text(app.get("student", student="bob").select_one(".total")) == "3 / 10"


def test_every_part_of_the_page_shows_for_a_student_with_no_work(app, staff):
    staff.roster()
    for part in ("questions", "notebook", "history", "feedback"):
        assert "That is not a zero" in text(app.get("student", student="ann", part=part).aside)


def test_two_records_are_merged_from_the_queue(app, staff):
    staff.collect({"5001-7 - Ann Lee - Dec 1, 2025 926 PM/hw.ipynb": work()})
    with staff.nbgrader() as book:
        book.add_student("ann", first_name="Ann", last_name="Lee")
    assert "now another id of ann" in send(app, form(app, "ann", "correct/merge"))["message"]
    assert staff.graded() == {"ann": 8}


def test_two_tas_correct_one_student_in_their_browsers(app, graded):
    tess, sam = (app.browse("student", user, student="bob") for user in ("tess", "sam"))
    for page, points in ((sam, "3"), (tess, "5")):
        page.get_by_role("button", name="Set the score").first.press("Enter")
        for key in (points, "Tab", "r", "Enter"):
            page.keyboard.press(key)
        page.locator(".error, #toast:not(:empty)").wait_for()
    assert "made by sam" in tess.inner_text(".error") and tess.input_value("dialog[open] [name=points]") == "5"
    assert graded.finals()["bob"] == 3

    sam.get_by_role("link", name="Feedback").click()
    assert sam.frame_locator("iframe").locator(".total").first.inner_text().startswith("3")
    sam.get_by_role("button", name="Upload a replacement").click()
    sam.set_input_files("dialog[open] [type=file]", graded.file(work(), ".ipynb"))
    sam.check("dialog[open] [value=keep]")
    sam.get_by_role("button", name="Upload and grade").click()
    sam.locator("#attempts", has_text="8 automatic points").wait_for()
    assert graded.standings()["bob"].handed_in == at(1)


def in_one_group(staff):
    staff.roster()
    set_groups(staff.record, "hw", {staff.record.find(student): "A" for student in ("ann", "bob")})


def test_accepting_one_members_score_accepts_the_groups(app, staff):
    in_one_group(staff)
    hand_in(staff, ann=work(NEEDS_PACKAGE))
    assert staff.finals() == {"ann": "held", "bob": "held"}
    assert send(app, form(app, "bob", "correct/accept"))["message"] == "Accepted 2 scores: ann, bob."
    assert staff.finals() == {"ann": 0, "bob": 0}


def test_grading_one_member_again_reports_that_members_score(app, staff):
    in_one_group(staff)
    hand_in(staff, bob=work())
    choose_attempt(staff.record, "hw", "ann", None)
    send(app, form(app, "bob", "correct/regrade"))
    assert app.finished_job().message == "The work of bob was graded, and got 8 automatic points."
