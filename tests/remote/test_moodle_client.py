"""The Moodle client, against a small Moodle on loopback."""

import pytest

from autograder.formats.folder import Allowance
from autograder.lms.remote.base import NEVER, Grade, LmsError, Unreachable
from autograder.lms.remote.http import Http
from autograder.lms.remote.moodle import MoodleApi
from autograder.model.limits import Limits
from tests.remote.moodle_server import TOKEN, MoodleServer
from tests.staff import at

ANN, BOB, CAT = 101, 102, 103
WORK = {"hw.ipynb": b"work"}


@pytest.fixture
def site():
    site = MoodleServer()
    site.group_names = {7: "R&D"}
    site.enrol("Ann Lee", group=7)
    site.enrol("Bob Ray", group=7)
    site.enrol("Cat Poe")
    yield site
    site.close()


@pytest.fixture
def moodle(site):
    http = Http(site.address, TOKEN)
    yield MoodleApi(http, "2")
    http.close()


def read(moodle):
    return {int(each.user): each for each in moodle.submissions(moodle.assignments()[0])}


def scores(moodle):
    return [each.grade.score for each in read(moodle).values()]


def write(moodle, grades):
    return moodle.write_grades(moodle.assignments()[0], [(str(user), Grade(score)) for user, score in grades.items()])


def attach(moodle, user):
    moodle.attach_page(moodle.assignments()[0], read(moodle)[user], "feedback.html", b"page")


def test_all_pages_of_students_are_read_with_their_groups_as_sections(site, moodle):
    for number in range(300):
        site.enrol(f"S{number} Made")
    site.users[BOB]["username"] = "bray"
    del site.users[CAT]["email"]
    students = moodle.students()
    assert len({student.lms_user_id for student in students}) == 303
    assert [(each.id, each.section) for each in students[:3]] == [
        ("ann@example.edu", "R&D"),
        ("bray", "R&D"),
        ("moodle-103", ""),
    ]


def test_an_extension_comes_before_an_override_and_that_before_the_due_date(site, moodle):
    hw = site.add_assignment("HW", at(10))
    hw.overrides = {ANN: at(12), BOB: at(12)}
    hw.extensions = {ANN: at(14), CAT: None}
    assert [each.due for each in read(moodle).values()] == [at(14), at(12), at(10)]


def test_an_override_that_switches_the_due_date_off_leaves_no_deadline(site, moodle):
    site.add_assignment("HW", at(10)).overrides = {BOB: None}
    assert [each.due for each in read(moodle).values()] == [at(10), NEVER, at(10)]


def test_drafts_and_earlier_attempts_are_told_and_an_empty_reopened_attempt_is_not(site, moodle):
    hw = site.add_assignment("HW", at(10))
    site.hand_in(hw, ANN, at(7), WORK)
    site.hand_in(hw, ANN, at(8), WORK)
    site.hand_in(hw, ANN, at(11), {}, "reopened")
    site.hand_in(hw, BOB, at(9), {"code/hw é.ipynb": b"draft"}, "draft")
    ann, bob, cat = read(moodle).values()
    assert [(each.time, each.is_draft) for each in ann.attempts + bob.attempts] == [
        (at(7), False),
        (at(8), False),
        (at(9), True),
    ]
    assert cat.attempts == ()
    (file,) = bob.attempts[0].files
    assert (file.name, moodle.download(file, Allowance(Limits()))) == ("code/hw é.ipynb", b"draft")


def test_a_team_shares_its_work_and_not_a_grade_or_a_page(site, moodle):
    hw = site.add_assignment("HW", at(10), teams=True)
    site.hand_in(hw, ANN, at(9), WORK)
    assert write(moodle, {ANN: 8}) == {}
    attach(moodle, ANN)
    assert [(each.group, len(each.attempts), each.grade.score, each.pages) for each in read(moodle).values()] == [
        ("R&D", 1, 8, ("feedback.html",)),
        ("R&D", 1, None, ()),
        ("", 0, None, ()),
    ]


def test_teams_of_one_name_stay_apart(site, moodle):
    site.add_assignment("HW", at(10), teams=True)
    site.group_names[8], site.teams[CAT] = "R&D", 8
    assert [each.group for each in read(moodle).values()] == ["R&D (7)", "R&D (7)", "R&D (8)"]


@pytest.mark.parametrize("settings", [{}, {"blind": True}])
def test_a_page_keeps_the_exact_grade_and_a_teachers_files(site, moodle, settings):
    hw = site.add_assignment("HW", at(10), **settings)
    write(moodle, {ANN: 7.125, BOB: 0})
    site.mark(hw, BOB).files = {"more/notes.txt": b"notes", "feedback.html": b"old"}
    for user in (ANN, BOB, CAT):
        attach(moodle, user)
    assert scores(moodle) == [7.125, 0, None]
    assert site.mark(hw, BOB).files == {"more/notes.txt": b"notes", "feedback.html": b"page"}
    assert not any(TOKEN in request for request in site.requests)


def test_a_page_keeps_a_grade_that_was_changed_since_it_was_read(site, moodle):
    hw = site.add_assignment("HW", at(10))
    before = read(moodle)[ANN]
    site.give_grade(hw, ANN, 9)
    moodle.attach_page(moodle.assignments()[0], before, "feedback.html", b"page")
    assert hw.gradebook == {ANN: 9}


def test_the_grade_from_before_a_reopening_still_counts(site, moodle):
    hw = site.add_assignment("HW", at(10))
    site.give_grade(hw, ANN, 6)
    site.hand_in(hw, ANN, at(11), {}, "reopened")
    assert scores(moodle) == [6, None, None]
    attach(moodle, ANN)
    assert hw.gradebook == {ANN: 6}


def test_grades_that_moodle_would_drop_are_named_and_not_sent(site, moodle):
    hw = site.add_assignment("HW", at(10))
    site.give_grade(hw, BOB, 3)
    hw.gradebook[BOB], hw.overridden = 9.5, {BOB}
    failures = write(moodle, {ANN: 11, BOB: 5, CAT: 10})
    assert "from 0 to 10" in failures["101"]
    assert "overridden" in failures["102"]
    assert (scores(moodle), site.saved) == ([None, 9.5, 10], [CAT])


def test_an_error_for_one_student_does_not_stop_the_rest_of_a_batch(site, moodle):
    site.add_assignment("HW", at(10))
    site.failing["mod_assign_submit_grading_form", BOB] = "dmlwriteexception"
    failures = write(moodle, {ANN: 1, BOB: 2, CAT: 3})
    assert list(failures) == ["102"]
    assert "dmlwriteexception" in failures["102"]
    assert scores(moodle) == [1, None, 3]


def test_a_marking_workflow_gets_grades_at_once_and_pages_after_the_release(site, moodle):
    hw = site.add_assignment("HW", at(10), workflow=True)
    site.mark(hw, ANN).files = {"notes.txt": b"notes"}
    write(moodle, {ANN: 8})
    assert (moodle.assignments()[0].hides_grades, scores(moodle)[0], hw.gradebook) == (True, 8, {})
    with pytest.raises(LmsError, match="Release the grade"):
        attach(moodle, ANN)
    hw.released.add(ANN)
    attach(moodle, ANN)
    assert set(site.mark(hw, ANN).files) == {"notes.txt", "feedback.html"}


@pytest.mark.parametrize(("settings", "words"), [({"grade": -3}, "in points"), ({"method": "rubric"}, "rubric")])
def test_no_points_are_written_to_a_scale_or_a_rubric(site, moodle, settings, words):
    site.add_assignment("HW", at(10), **settings)
    with pytest.raises(LmsError, match=words):
        write(moodle, {ANN: 2})
    assert site.saved == []


def test_a_page_that_moodle_would_not_keep_is_refused(site, moodle):
    hw = site.add_assignment("HW", at(10), feedback_files=False)
    with pytest.raises(LmsError, match="Tick Feedback files"):
        attach(moodle, ANN)
    hw.feedback_files, site.largest_upload = True, 1
    with pytest.raises(LmsError, match="too large"):
        attach(moodle, ANN)
    assert site.saved == []


def test_errors_under_http_200_name_the_next_step(site, moodle):
    site.add_assignment("HW", at(10))
    assert moodle.course_name() == "Learning & Descent"
    with pytest.raises(Unreachable, match="no course 9"):
        MoodleApi(moodle.http, "9").course_name()
    site.failing["mod_assign_get_participant", BOB] = "userisfilteredout"
    with pytest.raises(Unreachable, match="clear the filters"):
        read(moodle)
    site.is_teacher = False
    assert "teacher who may edit" in moodle.assignments()[0].obstacle
    for step in (MoodleApi.course_name, read):
        with pytest.raises(Unreachable, match="teacher who may edit"):
            step(moodle)
    site.token = "another"
    with pytest.raises(Unreachable, match="does not accept the token"):
        moodle.students()
