"""Practice through Canvas and Moodle."""

import contextlib

import pytest

from autograder.formats import tokens
from autograder.workflow.practice import remote
from autograder.workflow.remote import connection
from autograder.workflow.remote.students import take_roster
from tests.practice import Watching, outcomes, text_of
from tests.remote.moodle_server import TOKEN, MoodleServer
from tests.remote.test_canvas import RIGHT_WORK, WRONG_WORK, Connected
from tests.staff import Staff, at


@pytest.fixture
def eager(monkeypatch):
    """Every step polls."""
    monkeypatch.setattr(remote, "LONGEST_PAUSE", 0)


def test_canvas_gets_each_page_once_and_no_grade_though_an_answer_is_lost(tmp_path, canvas, eager):
    staff = Connected(tmp_path / "course", canvas)
    canvas.hand_in("ann", at(9), WRONG_WORK)
    canvas.api.fail("PUT", "hang up")
    assert "A page was not sent" in Watching(staff).settle(2)
    Watching(staff).settle(2)
    [page] = canvas.pages("ann")
    assert "Try 1 Tries left 2" in text_of(page)
    assert set(canvas.grades().values()) == {None}
    assert canvas.api.count("update_grades") == 0
    assert set(staff.finals().values()) == {"missing"}


@pytest.mark.long
def test_canvas_groups_deadlines_grades_and_outages(tmp_path, canvas, eager):
    staff = Connected(tmp_path / "course", canvas)
    canvas.set_groups(["ann", "bob"])
    canvas.hand_in("ann", at(8), WRONG_WORK)
    canvas.hand_in("cy", at(11), RIGHT_WORK)
    canvas.api.fail("submissions", (503, {}, {}), times=3)
    canvas.store.fail("GET", (503, {}, {}), times=3)
    watching = Watching(staff)
    assert "We will keep asking" in watching.settle(8)
    assert sorted(outcomes(staff)) == ["late", "repeated", "tried"]
    assert "Practice has ended" in text_of(*canvas.pages("cy"))
    for member in ("ann", "bob"):
        assert "Tries left 2" in text_of(*canvas.pages(member))
        assert "A test failed" in text_of(*canvas.pages(member))
    staff.take()
    staff.send()
    staff.send_pages()
    assert "Feedback for Ann" in text_of(canvas.pages("ann")[-1])
    canvas.hand_in("ann", at(9), RIGHT_WORK)
    watching.settle()
    assert len(canvas.pages("ann")) == 2


@pytest.mark.long
def test_the_lms_is_asked_only_once_a_minute(tmp_path, canvas):
    watching = Watching(Connected(tmp_path / "course", canvas))
    watching.settle(1)
    asked = len(canvas.api.requests)
    watching.settle(20)
    assert len(canvas.api.requests) == asked


@pytest.mark.long
def test_moodle_keeps_practice_pages_until_final_feedback_and_forgets_a_withdrawn_upload(tmp_path, monkeypatch, eager):
    with contextlib.closing(MoodleServer()) as site:
        ann, bob, hw = site.enrol("Ann Lee"), site.enrol("Bob Ray"), site.add_assignment("HW", at(10))
        monkeypatch.setenv(tokens.VARIABLE, f"{site.address} {TOKEN}")
        staff = Staff(tmp_path / "course")
        connection.connect(staff.course, f"{site.address}/course/view.php?id=2", {}, lambda has_one: "")
        take_roster(staff.record)
        watching = Watching(staff)
        site.hand_in(hw, bob, at(8), RIGHT_WORK, "draft")
        for day, files in ((7, WRONG_WORK), (8, RIGHT_WORK)):
            hw.attempts[ann, 0].clear()  # Moodle keeps only a student's last upload
            site.hand_in(hw, ann, at(day), files)
            watching.settle()
        assert outcomes(staff) == ["tried", "tried"]
        assert [name[:9] for name in site.mark(hw, ann).files] == ["practice-"] * 2
        assert (site.mark(hw, ann).grade, hw.gradebook) == (-1, {ann: None})

        hw.attempts[ann, 0].clear()
        site.hand_in(hw, ann, at(11), RIGHT_WORK)
        Connected.take(staff)
        assert staff.standings()["ann@example.edu"].is_late  # as it would be if nobody had watched
        Connected.send_pages(staff)
        watching.settle()
        assert [name[:9] for name in site.mark(hw, ann).files] == ["feedback-"]
