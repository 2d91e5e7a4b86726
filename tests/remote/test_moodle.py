"""A week's commands, against a small Moodle on loopback."""

import contextlib

import pytest
from typer.testing import CliRunner

from autograder.cli import app, grading, returning, students  # noqa: F401 - they register commands
from autograder.formats import tokens
from autograder.lms.remote.base import LmsError
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.remote.taking import collect_remote
from autograder.workflow.term.deadlines import set_deadline
from tests.remote.moodle_server import TOKEN, MoodleServer
from tests.staff import LATE_POLICY, WRONG, Staff, at, work

RIGHT_WORK, WRONG_WORK = {"hw.ipynb": work()}, {"hw.ipynb": work(WRONG)}
ANN, BOB, CAT, DAN = 101, 102, 103, 104
SEND = ("export", "hw", "--send", "--yes")


@pytest.fixture
def site(monkeypatch):
    with contextlib.closing(MoodleServer()) as site:
        site.group_names = {7: "R&D"}
        for name, group in (("Ann Lee", 7), ("Bob Ray", 7), ("Cat Poe", 0), ("Dan Oak", 0)):
            site.enrol(name, group)
        monkeypatch.setenv(tokens.VARIABLE, f"{site.address} {TOKEN}")
        yield site
    assert not any(TOKEN in request for request in site.requests)


@pytest.fixture
def staff(tmp_path, monkeypatch):
    staff = Staff(tmp_path / "course", LATE_POLICY)
    monkeypatch.chdir(staff.root)
    return staff


def run(*words):
    result = CliRunner().invoke(app.app, words, catch_exceptions=False, env={"COLUMNS": "300"})
    assert TOKEN not in result.output
    return result.output


def collect_and_grade(site, staff):
    run("connect", f"{site.address}/course/view.php?id=2")
    run("roster")
    said = run("collect", "hw")
    staff.grade()
    return said


def test_a_week_goes_to_moodle_and_back_and_leaves_a_changed_grade_alone(site, staff):
    hw = site.add_assignment("HW", at(10), grade=20)
    site.hand_in(hw, ANN, at(11), RIGHT_WORK)
    site.hand_in(hw, BOB, at(11), RIGHT_WORK)
    site.hand_in(hw, CAT, at(9), WRONG_WORK)
    site.hand_in(hw, DAN, at(9), RIGHT_WORK, "draft")
    hw.extensions[BOB] = at(12)
    assert "has a draft in Moodle" in collect_and_grade(site, staff)

    run("export", "hw", "--send", "--yes", "--zero", "missing")
    assert hw.gradebook == {ANN: 14.4, BOB: 16, CAT: 0}
    site.mark(hw, ANN).files = {"notes.txt": b"notes"}
    run("feedback", "hw", "--send", "--yes")
    assert hw.gradebook == {ANN: 14.4, BOB: 16, CAT: 0}
    (first,) = site.mark(hw, ANN).files.keys() - {"notes.txt"}
    assert b"Ann Lee" in site.mark(hw, ANN).files[first]

    site.saved.clear()
    site.give_grade(hw, CAT, 5)
    assert "was given 5 by someone in Moodle" in run("export", "hw", "--send", "--yes")
    assert "nothing new" in run("feedback", "hw", "--send", "--yes")
    assert site.saved == []

    hw.overrides[ANN] = at(12)
    run("collect", "hw")
    run("export", "hw", "--send", "--yes")
    run("feedback", "hw", "--send", "--yes")
    assert hw.gradebook == {ANN: 16, BOB: 16, CAT: 5}
    assert len(site.mark(hw, ANN).files) == 2
    assert site.mark(hw, ANN).files.keys() & {first, "notes.txt"} == {"notes.txt"}


def test_each_member_of_a_team_gets_a_grade_by_their_own_deadline(site, staff):
    hw = site.add_assignment("HW", at(10), teams=True)
    site.hand_in(hw, ANN, at(11), RIGHT_WORK)
    hw.extensions[BOB] = at(12)
    collect_and_grade(site, staff)
    run("export", "hw", "--send", "--yes")
    assert hw.gradebook == {ANN: 7.2, BOB: 8}


def test_only_students_whose_grade_is_released_are_offered_a_page(site, staff):
    hw = site.add_assignment("HW", at(10), workflow=True)
    for user in (ANN, BOB, CAT):
        site.hand_in(hw, user, at(9), RIGHT_WORK)
    hw.released.add(CAT)
    collect_and_grade(site, staff)
    said = run("feedback", "hw", "--send", "--yes")
    assert "1 feedback page would be sent" in said
    assert "ann@example.edu, bob@example.edu: no page is sent" in said
    assert site.saved == [CAT]


def test_a_deadline_set_by_hand_is_settled_by_sending_our_grade(site, staff):
    hw = site.add_assignment("HW", at(12))
    site.hand_in(hw, ANN, at(11), RIGHT_WORK)
    said = collect_and_grade(site, staff)
    assert "The deadline is now" in said and "Not changed" not in said
    set_deadline(staff.record, "hw", at(10), "from Moodle")
    assert "The deadline here was set by hand" in run("collect", "hw")
    said = run("feedback", "hw", "--send", "--yes")
    assert "--overwrite ann@example.edu" in said and "Collect again" not in said
    assert "Sent 1 grade to 'HW' in Moodle, and read it back" in run(*SEND, "--overwrite", "ann@example.edu")
    assert "later deadline" not in run(*SEND)
    assert "Sent 1 feedback page" in run("feedback", "hw", "--send", "--yes")
    hw.extensions[ANN] = at(13)
    assert "the 7.2 that was sent may be out of date. Collect again." in run(*SEND)


def test_the_default_groups_work_is_held_for_those_who_have_left_it_until_staff_choose(site, staff):
    site.teams.clear()
    site.group_names[8] = "Eight"
    hw = site.add_assignment("HW", at(10), teams=True)
    site.hand_in(hw, ANN, at(9), WRONG_WORK)
    collect_and_grade(site, staff)
    site.teams.update({ANN: 7, BOB: 7, CAT: 8, DAN: 8})
    site.hand_in(hw, CAT, at(8), RIGHT_WORK)
    assert run("collect", "hw").count("no longer their submission in Moodle") == 4
    assert set(staff.graded().values()) == {"held"}
    assert set(staff.exported().values()) == {""}
    run(*SEND)
    assert hw.gradebook == {}
    choose_attempt(staff.record, "hw", "ann@example.edu", 1)
    choose_attempt(staff.record, "hw", "cat@example.edu", 2)
    run("collect", "hw")
    staff.grade()
    run(*SEND)
    assert hw.gradebook == {ANN: 0, BOB: 0, CAT: 8, DAN: 8}


def test_an_overridden_grade_is_not_offered_an_overwrite_and_an_odd_answer_is_told(site, staff):
    hw = site.add_assignment("HW", at(10))
    site.hand_in(hw, ANN, at(9), RIGHT_WORK)
    collect_and_grade(site, staff)
    hw.gradebook[ANN] = 9
    hw.overridden.add(ANN)
    said = run(*SEND)
    assert "overridden in Moodle's gradebook. Undo that there" in said and "--overwrite" not in said
    site.mod_assign_get_participant = lambda assignid, userid: {}
    with pytest.raises(LmsError, match="does not have the form of Moodle's API"):
        collect_remote(staff.record, "hw")
