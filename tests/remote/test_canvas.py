"""A class in Canvas, from connecting to sending."""

import json

import pexpect
import psutil
import pytest

from autograder.formats import tokens
from autograder.model.errors import Refusal
from autograder.scoring.worker import Worker
from autograder.workflow.corrections import override
from autograder.workflow.remote import connection, grades, pages
from autograder.workflow.remote.students import take_roster
from autograder.workflow.remote.taking import collect_remote
from autograder.workflow.term.excusals import set_excused
from autograder.workflow.views.history import history_of
from tests.courses import PROGRAMS, Course
from tests.remote.canvas_server import TOKEN
from tests.staff import LATE_POLICY, WRONG, Staff, at, work

RIGHT_WORK, WRONG_WORK = {"hw.ipynb": work()}, {"hw.ipynb": work(WRONG)}


class Connected(Staff):
    def __init__(self, root, canvas):
        super().__init__(root)
        connection.connect(self.course, canvas.url, {}, lambda has_one: TOKEN)
        take_roster(self.record)

    def take(self):
        collected = collect_remote(self.record, "hw")
        self.grade()
        return collected

    def send(self, **options):
        with connection.open_assignment(self.course, "hw") as linked:
            plan = grades.plan_grades(self.record, linked, **options)
            grades.send_grades(self.record, linked, plan)
        return plan

    def send_pages(self):
        with connection.open_assignment(self.course, "hw") as linked:
            plan = pages.plan_pages(self.record, linked)
            pages.send_pages(self.record, linked, plan)
        return plan

    def set_total(self, student, score):
        override.override_total(self.record, "hw", student, score, "a test")


@pytest.fixture
def staff(tmp_path, canvas):
    return Connected(tmp_path / "course", canvas)


@pytest.fixture
def graded(staff, canvas):
    canvas.hand_in("ann", at(9), RIGHT_WORK)
    canvas.hand_in("bob", at(9), WRONG_WORK)
    staff.take()
    return staff


def told(findings):
    return "\n".join(f"{who}: {what}" for who, what in findings.for_terminal)


def test_connecting_saves_no_token_in_the_course_and_nothing_when_it_fails(tmp_path, canvas):
    course = Staff(tmp_path / "course").course
    with pytest.raises(Refusal, match="does not accept the token"):
        connection.connect(course, canvas.url, {}, lambda has_one: "a-wrong-token")
    canvas.may_grade = False
    with pytest.raises(Refusal, match="may not give grades"):
        connection.connect(course, canvas.url, {}, lambda has_one: TOKEN)
    assert not (course.root / "lms.json").exists() and not tokens.token_file().exists()
    canvas.may_grade = True
    assert connection.connect(course, canvas.url, {}, lambda has_one: TOKEN).lists == {"Linked": ["hw: HW (id 7)"]}
    connection.connect(course, None, {"hw": "Quiz"}, None)
    saved = {"lms": "Canvas", "address": canvas.api.address, "course": "1", "assignments": {"hw": "8"}}
    assert json.loads((course.root / "lms.json").read_text()) == saved
    (course.root / "lms.json").write_text(json.dumps(saved | {"address": canvas.store.address}))
    with pytest.raises(Refusal, match="You have no token for"):
        connection.connect(course, None, {}, None)


def test_each_student_has_their_true_time_and_own_deadline_and_only_new_work_is_downloaded(staff, canvas):
    staff.configure(LATE_POLICY)
    canvas.hand_in("ann", at(8), WRONG_WORK)
    canvas.hand_in("ann", at(11), {"hw-1.ipynb": work()})
    canvas.hand_in("bob", at(11), RIGHT_WORK | {"../../data.csv": b"n"})
    canvas.own["bob"]["cached_due_date"] = "2025-12-12T12:00:00Z"
    canvas.grade("cy", excused=True)
    assert told(staff.take()) == ""
    assert staff.finals() == {"ann": 7.2, "bob": 8, "cy": "excused"}
    assert (staff.course.submitted("hw", "bob") / "data.csv").exists()
    assert (staff.take().unchanged, canvas.store.count("GET")) == (["ann", "bob"], 4)
    canvas.hand_in("bob", at(14), {"report.pdf": b"%PDF"})
    staff.take()
    canvas.assignment["points_possible"] = 100
    assert told(staff.send(zero=["missing"])) == ""
    assert canvas.grades() == {"ann": 72, "bob": 80, "cy": "EX"}
    assert (staff.send().changes, canvas.api.count("update_grades")) == ({}, 1)
    assert history_of(staff.record, "ann").events[-1].what == "the grade 72 was read back from the LMS"


def test_an_excusal_that_is_taken_back_there_is_not_sent_again(graded, canvas):
    canvas.grade("ann", excused=True)
    graded.take()
    canvas.grade("ann", None)
    assert "ann: this student is no longer excused in Canvas" in told(graded.send())
    graded.take()
    graded.send()
    assert canvas.grades()["ann"] == 8


def test_a_failed_download_costs_nobody_else_and_never_becomes_a_zero(staff, canvas):
    canvas.hand_in("ann", at(9), RIGHT_WORK)
    canvas.hand_in("bob", at(9), RIGHT_WORK)
    canvas.store.fail("GET /1", (200, b"Please log in", {}))
    assert "ann: the work was not collected" in told(staff.take())
    assert "ann: this student has work in Canvas that is not collected" in told(staff.send(zero=["missing"]))
    assert canvas.grades() == {"ann": None, "bob": 8, "cy": 0}
    assert staff.take().new == ["ann"]


def test_a_grade_that_someone_gave_changed_or_deleted_there_is_left_alone(graded, canvas):
    canvas.grade("bob", 3)
    assert "bob: this student was given 3 by someone in Canvas" in told(graded.send())
    assert canvas.grades() == {"ann": 8, "bob": 3, "cy": None}
    canvas.grade("ann", None)
    assert "ann: this student's grade was deleted" in told(graded.send(overwrite=["bob"]))
    assert canvas.grades() == {"ann": None, "bob": 0, "cy": None}


def test_a_crash_after_writing_is_resumed_and_a_partial_failure_is_told(graded, canvas, monkeypatch):
    def write_and_crash(linked, some):
        linked.remote.write_grades(linked.assignment, some[:1])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(grades, "_write", write_and_crash)
        graded.send()
    assert canvas.grades() == {"ann": 8, "bob": None, "cy": None}
    graded.set_total("ann", 9)
    canvas.unknown = {"bob"}
    assert told(graded.send()).startswith(
        "bob: Canvas did not keep the grade that was sent, and has no grade. Couldn't find"
    )
    canvas.unknown = set()
    set_excused(graded.record, "hw", {graded.record.find("cy"): True})
    assert told(graded.send()) == ""
    assert canvas.grades() == {"ann": 9, "bob": 0, "cy": "EX"}


def test_nothing_is_sent_under_two_late_policies_or_without_a_scale_of_points(graded, canvas):
    for change, why in [({"grading_type": "pass_fail"}, "graded as pass_fail"), ({"grading_type": "points", "points_possible": 0}, "has no points")]:  # fmt: skip
        canvas.assignment |= change
        with pytest.raises(Refusal, match=why):
            graded.send()
    canvas.late_policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 10}
    graded.configure(LATE_POLICY)
    with pytest.raises(Refusal, match="lose them twice"):
        graded.send()
    assert canvas.api.count("POST") == 0


def test_a_groups_grade_is_sent_only_if_it_is_right_for_every_member(staff, canvas):
    staff.configure(LATE_POLICY)
    canvas.set_groups(["ann", "bob"], ["cy"])
    canvas.own["bob"]["cached_due_date"] = "2025-12-12T12:00:00Z"
    canvas.hand_in("ann", at(11), RIGHT_WORK)
    staff.take()
    assert (staff.finals(), canvas.store.count("GET")) == ({"ann": 7.2, "bob": 8, "cy": "missing"}, 1)
    assert "would give one grade to all of Team 1" in told(staff.send())
    assert canvas.api.count("POST") == 0
    canvas.assignment["grade_group_students_individually"] = True
    staff.send()
    assert canvas.grades() == {"ann": 7.2, "bob": 8, "cy": None}


def test_a_page_is_withheld_while_canvas_holds_another_grade(graded, canvas):
    canvas.assignment["points_possible"] = 100
    canvas.grade("ann", 90)
    graded.send()
    assert told(graded.send_pages()).startswith("ann: this student has another grade in Canvas than their page shows")
    assert (len(canvas.pages("ann")), len(canvas.pages("bob"))) == (0, 1)
    graded.set_total("ann", 9)
    assert (told(graded.send_pages()), len(canvas.pages("ann"))) == ("", 1)


def test_a_page_is_attached_once_even_if_the_answer_is_lost(graded, canvas):
    canvas.api.fail("PUT .*1000", "hang up")
    canvas.api.fail("PUT .*1001", (502, b"", {}))
    assert told(graded.send_pages()).startswith("bob: the page was not sent")
    assert told(graded.send_pages()) == ""
    assert graded.send_pages().changes == {}
    for student in ("ann", "bob"):
        assert canvas.pages(student) == [(graded.course.feedback("hw", student) / "hw.html").read_bytes()]


@pytest.mark.long
def test_a_worker_does_not_inherit_the_token(monkeypatch):
    monkeypatch.setenv(tokens.VARIABLE, f"https://canvas.invalid {TOKEN}")
    before, worker = set(psutil.Process().children()), Worker()
    [process] = set(psutil.Process().children()) - before
    environment = process.environ()
    worker.close()
    assert environment and TOKEN not in str(environment)


@pytest.mark.long
def test_the_commands_take_a_class_and_ask_before_they_send(tmp_path, canvas):
    course = Course(Staff(tmp_path / "course").root, "hw")

    def answered(command, question, answer):
        child = pexpect.spawn(f"{PROGRAMS}/autograder {command}", cwd=course.root, env=course.environment(), timeout=120, encoding="utf-8")  # fmt: skip
        child.expect(question)
        child.sendline(answer)
        return child.before + child.read()

    said = answered(f"connect {canvas.url}", "Type your token", TOKEN)
    assert "Connected to Machine Learning in Canvas" in said and TOKEN not in said
    canvas.hand_in("ann", at(9), RIGHT_WORK)
    assert "Imported 3 students" in course.run("roster")
    course.run("collect", "hw")
    course.run("grade", "hw")
    assert "Add --yes" in course.run("export", "hw", "--send", expect=2)
    assert "ann: no grade -> 8" in answered("export hw --send", "Send?", "n")
    assert canvas.grades()["ann"] is None
    assert "Sent 1 grade" in answered("export hw --send", "Send?", "y")
    assert "Sent 1 feedback page" in course.run("feedback", "hw", "--send", "--yes")
    assert (canvas.grades()["ann"], len(canvas.pages("ann"))) == (8, 1)
    assert not [path for path in course.root.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
