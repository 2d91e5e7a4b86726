"""From an LMS's download to its filled-in sheet. Everyone here is made up."""

import csv
import io
import zipfile

import pytest

from tests import notebooks as nb
from tests.files import zipped
from tests.rounds.test_sheets import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, MOODLE_IN_GERMAN


def week(course, sheet, download, *options, expect=0, roster=True):
    nb.write(course.root / "sheet.csv", sheet if isinstance(sheet, bytes) else sheet.encode())
    nb.write(course.root / "download.zip", zipped(download))
    if roster:
        course.run("roster", "sheet.csv")
    said = course.run("collect", "hw", "download.zip", *options, expect=expect)
    course.grade(expect=None)
    return said


def filled(course, expect=0):
    course.run("export", "hw", "--into", "sheet.csv", expect=expect)
    return (course.root / "outbox/hw-grades.csv").read_bytes()


def returned(course):
    course.run("feedback", "hw")
    return sorted(zipfile.ZipFile(course.root / "outbox/hw-feedback.zip").namelist())


def test_canvas(course, work):
    download = {
        "doejane_1234_900_hw.ipynb": work[2],
        "doejane_1234_1001_hw-1.ipynb": work[0],
        "núñezjosé_LATE_1235_950_my_2_3_try.ipynb": work[1],
        "roesam_1236_951_hw.ipynb": work[0],
        "doejane_7777_952_hw.ipynb": work[0],
    }
    assert "doejane_7777_952_hw.ipynb: matches nobody" in week(course, CANVAS, download, expect=1)
    expected = CANVAS.replace("4.50,,", "4.50,20,").replace("EX,,", "EX,10,")  # the column is out of 24
    assert filled(course).decode() == expected
    assert [path.read_bytes() for path in course.root.glob("submitted/jdoe/.hw.attempts/*/*")] == [work[2]]
    assert returned(course)[:2] == [
        "doejane_1234_1001_feedback.html",
        "núñezjosé_1235_950_feedback.html".replace("_1235", "_LATE_1235"),
    ]
    assert "0 new submissions; 3 already in" in course.run("collect", "hw", "download.zip", expect=1)

    course.configure("c.LatePolicy.percent_per_day = 10")
    course.run("due", "hw", "2026-01-04 12:00")
    assert b"EX,," in filled(course, expect=1)  # late, but by how much?
    assert "has not come yet" in course.run("received", "hw", "2099-01-05 13:00", expect=2)
    course.run("received", "hw", "2026-01-05 13:00")
    assert b"EX,8," in filled(course)


def test_with_no_roster_the_download_is_the_class(course, work):
    week(course, CANVAS, {"doejane_1234_900_hw.ipynb": work[0], "nunezjose_1235_901_hw.ipynb": work[1]}, roster=False)
    assert filled(course, expect=None).decode() == CANVAS.replace("4.50,,", "4.50,20,").replace("EX,,", "EX,10,")
    assert "2 new" in course.run("roster", "sheet.csv")


MOODLE_DOWNLOAD = ("Jane Doe_4711_assignsubmission_file_/hw.ipynb", "Jane Doe_4712_assignsubmission_file_hw.ipynb")


def test_moodle_with_namesakes_and_times(course, work):
    course.configure("c.LatePolicy.percent_per_day = 25")
    course.run("due", "hw", "2027-01-05 12:00")
    week(course, MOODLE, dict(zip(MOODLE_DOWNLOAD, work, strict=False)), "--worksheet", "sheet.csv")
    assert filled(course).decode() == MOODLE.replace(",,12", ",7.5,12", 1).replace(",,12", ",5,12")
    assert returned(course)[0] == "Jane Doe_4711_assignsubmission_file_/feedback.html"


def test_moodle_in_another_language(course, work):
    course.configure("c.LatePolicy.percent_per_day = 25")
    week(course, MOODLE_IN_GERMAN, dict(zip(MOODLE_DOWNLOAD, work, strict=False)))
    course.sql("update grade set extra_credit = 0.125")
    assert filled(course).decode() == MOODLE_IN_GERMAN.replace(";;12", ";10,5;12", 1).replace(";;12", ";5,5;12")


@pytest.mark.parametrize("roster", ["id,name\na,Jane Doe\nb,Jane Doe\n", "id,name\na,Jane Doe\n"])
def test_namesakes_are_never_guessed_between(course, work, roster):
    (course.root / "roster.csv").write_text(roster)
    course.run("roster", "roster.csv")
    nb.write(course.root / "download.zip", zipped(dict(zip(MOODLE_DOWNLOAD, work, strict=False))))
    said = course.run("collect", "hw", "download.zip", expect=1)
    assert all(name in said for name in MOODLE_DOWNLOAD)
    assert not (course.root / "submitted").exists()


def test_brightspace(course, work):
    download = {
        "index.html": "",
        "12345-67890 - Jane Doe - Sep 24, 2027 1126 AM/hw.ipynb": work[2],
        "12345-67890 - Jane Doe - Sep 24, 2027 926 PM/final.ipynb": work[0],
        "12346-67890 - Jose Nunez - Sep 9, 2027 1205 AM - hw.ipynb": work[1],
    }
    week(course, BRIGHTSPACE, download)
    assert filled(course).decode() == BRIGHTSPACE.replace("Jane,", "Jane,10").replace("José,", "José,5")
    assert course.sql("select timestamp from submitted_assignment order by student_id") == [
        ("2027-09-24 21:26:00.000000",),
        ("2027-09-09 00:05:00.000000",),
    ]


def test_blackboard(course, work):
    download = {
        "Home_work 1_j_doe_attempt_2027-01-04-10-00-00.txt": "receipt",
        "Home_work 1_j_doe_attempt_2027-01-04-10-00-00_hw.ipynb": work[1],
        "Home_work 1_j_doe_attempt_2027-01-03-10-00-00_hw.ipynb": work[0],
        "Home_work 1_jn_attempt_2027-01-03-10-00-00_hw.zip": zipped({"hw.ipynb": work[0]}),
    }
    week(course, BLACKBOARD.encode("utf-16"), download)
    assert filled(course) == BLACKBOARD.replace("Needs Grading", "5").replace('""', '"10"').encode("utf-16")


def test_a_plain_folder_and_the_plain_sheet(course, work, tmp_path):
    roster = 'id,first_name,last_name\n007,José,"Núñez, Jr."\nbob,=cmd(),B\ncy,Cy,Young\ndee,,\neve,,\n'
    (course.root / "roster.csv").write_text(roster)
    course.run("roster", "roster.csv")
    files = {
        "007/hw.ipynb": work[0],
        "007/timestamp.txt": b"2000-01-01",
        "hw1_BOB.ipynb": b"%PDF",
        "Young, Cy.ipynb": course.solved(),
    }
    for name, content in (files | {"bob and dee.ipynb": work[0]}).items():
        nb.write(tmp_path / "in/week 1" / name, content)
    assert "could be any of bob, dee" in course.run("collect", "hw", tmp_path / "in", expect=1)
    assert not (course.folder("submitted", "007") / "timestamp.txt").exists()
    course.grade(expect=1)

    def exported(*options, expect):
        course.run("export", "hw", "--output", "out.csv", *options, expect=expect)
        return list(csv.DictReader(io.StringIO((course.root / "out.csv").read_text("utf-8-sig"))))

    rows = exported(expect=1)
    assert [(row["status"], row["score"]) for row in rows[:4]] == [
        ("final", "10"),
        ("unreadable", ""),
        ("not yet marked", ""),
        ("missing", ""),
    ]
    assert (rows[0]["student_id"], rows[0]["last_name"], rows[0]["check_variance"]) == ("007", "Núñez, Jr.", "5")
    assert (rows[1]["first_name"], rows[2]["why"]) == ("'=cmd()", "")
    zeros = exported("--zero", "missing", "--zero", "unreadable", "--zero", "unmarked", expect=0)
    assert [row["score"] for row in zeros] == ["10", "0", "10", "0", "0"]


def test_an_archive_stays_in_its_folder_and_within_bounds(course, work):
    (course.root / "roster.csv").write_text("id\nada\nbob\n")
    course.run("roster", "roster.csv")
    course.configure("c.Autograder.submission_mb = 1")
    nb.write(
        course.root / "in.zip",
        zipped({"ada/../../../escape.ipynb": work[0], "/ada/..\\..\\out": "x", "bob/big": bytes(2 << 20)}),
    )
    assert "bob: not collected: It is larger than 1 MB" in course.run("collect", "hw", "in.zip", expect=1)
    written = {
        path.relative_to(course.root).as_posix()
        for name in ("escape.ipynb", "out")
        for path in course.root.parent.rglob(name)
    }
    assert written == {"submitted/ada/hw/escape.ipynb", "submitted/ada/hw/out"}


def test_a_roster_is_imported_whole_or_not_at_all(course):
    (course.root / "roster.csv").write_text("id,name,email\nada,Ada A,a@example.edu\n")
    course.run("roster", "roster.csv")
    (course.root / "roster.csv").write_text("id,name\nbob,Bob B\n../x,X\nbob,Other Bob\n,No Id\n1.2E+11,Rounded\n")
    said = course.run("roster", "roster.csv", expect=2)
    assert all(f"row {number}" in said for number in (3, 4, 5, 6))
    (course.root / "roster.csv").write_text("id,name\nada,Ada B\n")
    course.run("roster", "roster.csv")
    assert course.sql("select id, last_name, email from student") == [("ada", "B", "a@example.edu")]


def test_a_column_is_never_guessed(course, work):
    week(course, CANVAS.replace("HW (", "Essay ("), {"doejane_1234_900_hw.ipynb": work[0]})
    assert "Quiz (11), Essay (4567)" in course.run("export", "hw", "--into", "sheet.csv", expect=2)
    assert "4.50,20," in course.run("export", "hw", "--into", "sheet.csv", "--column", "essay", "--output", "-")
