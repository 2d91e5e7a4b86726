"""Collecting again, or collecting the wrong thing, never changes a grade unnoticed."""

import json

import pytest

from tests import notebooks as nb
from tests.files import zipped
from tests.rounds.test_lms import MOODLE_DOWNLOAD, week
from tests.rounds.test_sheets import CANVAS, MOODLE


def collect(course, files, *options, expect):
    nb.write(course.root / "next.zip", zipped(files))
    return course.run("collect", "hw", "next.zip", *options, expect=expect)


def finals(course):
    return [each["final_score"] for each in course.grade(expect=None).values()]


def test_another_assignments_download_displaces_nothing(course, work):
    week(course, CANVAS, {"doejane_1234_900_hw.ipynb": work[0]})
    other = json.dumps(nb.notebook([nb.text("# Sorting"), nb.answer("q1", "def sort(v): pass")]))
    for files in ({"doejane_1234_2000_hw2.ipynb": other}, {"doejane_1234_2000_feedback.html": "<html>"}):
        assert "few or no notebooks of hw" in collect(course, files, expect=2)
    assert finals(course) == [10]


def test_a_time_given_by_hand_and_the_later_attempt_survive_collecting_again(course, work):
    course.configure("c.LatePolicy.percent_per_day = 25")
    course.run("due", "hw", "2026-01-05 12:00")
    week(course, MOODLE, {MOODLE_DOWNLOAD[0]: work[1]}, "--worksheet", "sheet.csv")
    collect(course, {MOODLE_DOWNLOAD[0]: work[0]}, "--worksheet", "sheet.csv", expect=0)
    [student] = course.grade()
    assert "on time" in course.run("received", "hw", "2026-01-05 11:00", "--student", student)
    assert "0 new" in collect(course, {MOODLE_DOWNLOAD[0]: work[0]}, "--worksheet", "sheet.csv", expect=0)
    assert "another has replaced" in collect(course, {MOODLE_DOWNLOAD[0]: work[1]}, expect=1)
    assert finals(course) == [10]
    collect(course, {f"{student}/hw.ipynb": work[2]}, expect=0)
    assert finals(course) == [None]  # nothing says when that came in


def test_a_refused_attempt_does_not_leave_the_old_score(course, work):
    course.configure("c.Autograder.submission_mb = 1")
    week(course, "id\nada\nbob\n", {"ada/hw.ipynb": work[1], "bob/hw.ipynb": work[1]})
    deep = ("d" * 199 + "/") * 22
    collect(
        course,
        {"ada/hw.ipynb": work[0], "ada/big": bytes(2 << 20), f"bob/{deep}x": "x", "bob/hw.ipynb": work[0]},
        expect=1,
    )
    assert finals(course) == [None, 10]


@pytest.mark.parametrize(
    ("own", "strangers"),
    [
        ("HW1_smith_attempt_2026-11-30-10-00-00_hw.ipynb", "HW1_j_smith_attempt_2026-11-30-11-00-00_hw.ipynb"),
        ("smith/hw.ipynb", "Mark Jones.ipynb"),
    ],
)
def test_a_stranger_is_not_taken_for_a_student(course, work, own, strangers):
    roster = "id,name\nsmith,Ann Smith\nmark,Mark Brown\n"
    assert f"{strangers}: matches nobody" in week(course, roster, {own: work[0], strangers: work[2]}, expect=1)
    assert finals(course) == [10]


def test_an_export_overwrites_only_an_earlier_export(course, work):
    week(course, CANVAS, {"doejane_1234_900_hw.ipynb": work[0]})
    assert "use --into" in course.run("export", "hw", "--output", "sheet.csv", expect=2)
    assert (course.root / "sheet.csv").read_bytes() == CANVAS.encode()
    assert "Name the file out.csv" in course.run("export", "hw", "--output", "out.xlsx", expect=2)
    for _ in range(2):
        course.run("export", "hw", "--output", "out.csv")
