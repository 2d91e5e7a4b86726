"""From an LMS's download to its filled-in sheet. Everyone here is made up."""

import csv
import io
import zipfile

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.collecting.collect import collect_download
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.term.deadlines import set_handed_in
from tests import notebooks as nb
from tests.files import zipped
from tests.sheets import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, MOODLE_IN_GERMAN
from tests.staff import LATE_POLICY, WRONG, at, work

GOOD, BAD = work(), work(WRONG)
MOODLE_DOWNLOAD = {
    "Jane Doe_4711_assignsubmission_file_/hw.ipynb": GOOD,
    "Jane Doe_4712_assignsubmission_file_hw.ipynb": GOOD,
}


def week(staff, sheet, download, worksheet=None):
    staff.roster(sheet)
    collected = staff.collect(download, worksheet)
    staff.grade()
    return collected


def filled(staff, sheet):
    return staff.sheet(sheet).content.decode()


def returned(staff):
    return sorted(zipfile.ZipFile(return_feedback(staff.record, "hw").archive).namelist())


def test_canvas(staff):
    download = {
        "doejane_1234_900_hw.ipynb": BAD,
        "doejane_1234_1001_hw-1.ipynb": GOOD,
        "núñezjosé_LATE_1235_950_my_2_3_try.ipynb": GOOD,
        "roesam_1236_951_hw.ipynb": GOOD,
        "doejane_7777_952_hw.ipynb": GOOD,
    }
    assert [file for file, _ in week(staff, CANVAS, download).for_terminal] == ["doejane_7777_952_hw.ipynb"]
    assert filled(staff, CANVAS) == CANVAS.replace("4.50,,", "4.50,19.2,").replace("EX,,", "EX,19.2,")  # out of 24
    assert returned(staff)[:2] == ["doejane_1234_1001_feedback.ipynb", "núñezjosé_LATE_1235_950_feedback.ipynb"]

    staff.configure(LATE_POLICY)
    staff.due(at(1))
    assert "EX,," in filled(staff, CANVAS)  # late, but by how much?
    with pytest.raises(Refusal, match="is in the future"):
        set_handed_in(staff.record, "hw", None, at(1).replace(year=2099))
    set_handed_in(staff.record, "hw", None, at(6))
    assert "EX,9.6," in filled(staff, CANVAS)


def test_with_no_roster_the_download_is_the_class(staff):
    staff.collect({"doejane_1234_900_hw.ipynb": GOOD, "nunezjose_1235_901_hw.ipynb": BAD})
    staff.grade()
    assert filled(staff, CANVAS) == CANVAS.replace("4.50,,", "4.50,19.2,").replace("EX,,", "EX,0,")


def test_moodle_with_namesakes_and_times(staff):
    staff.configure("c.LatePolicy.percent_per_day = 25")
    staff.due(at(5))
    week(staff, MOODLE, MOODLE_DOWNLOAD, MOODLE)
    assert filled(staff, MOODLE) == MOODLE.replace(",,12", ",7.2,12", 1).replace(",,12", ",9.6,12")
    assert returned(staff)[0] == "Jane Doe_4711_assignsubmission_file_/feedback.html"


def test_moodles_numbers_change_with_the_assignment_and_its_worksheet_still_tells_namesakes_apart(staff):
    assert not week(staff, MOODLE.replace(" 471", " 11"), MOODLE_DOWNLOAD, MOODLE).for_terminal
    assert staff.finals() == {"jdoe": 8, "jane2": 8}


def test_moodle_in_another_language(staff):
    week(staff, MOODLE_IN_GERMAN, MOODLE_DOWNLOAD)
    assert filled(staff, MOODLE_IN_GERMAN) == MOODLE_IN_GERMAN.replace(";;12", ";9,6;12")


@pytest.mark.parametrize("roster", ["id,name\na,Jane Doe\nb,Jane Doe\n", "id,name\na,Jane Doe\n"])
def test_namesakes_are_never_guessed_between(staff, roster):
    staff.roster(roster)
    assert [file for file, _ in staff.collect(MOODLE_DOWNLOAD).for_terminal] == list(MOODLE_DOWNLOAD)
    assert not list(staff.root.glob("submitted/*/hw"))


def test_brightspace(staff):
    download = {
        "index.html": "",
        "12345-67890 - Jane Doe - Sep 24, 2025 1126 AM/hw.ipynb": BAD,
        "12345-67890 - Jane Doe - 24 September, 2025 926 PM/final.ipynb": GOOD,
        "12346-67890 - Jose Nunez - Sep 9, 2025 1205 AM - hw.ipynb": BAD,
    }
    assert not week(staff, BRIGHTSPACE, download).for_terminal
    assert filled(staff, BRIGHTSPACE) == BRIGHTSPACE.replace("Jane,", "Jane,9.6").replace("José,", "José,0")
    assert [str(each.handed_in) for each in staff.standings().values()] == [
        "2025-09-24 21:26:00",
        "2025-09-09 00:05:00",
    ]


def test_blackboard(staff):
    download = {
        "Home_work 1_j_doe_attempt_2025-01-04-10-00-00.txt": "receipt",
        "Home_work 1_j_doe_attempt_2025-01-04-10-00-00_hw.ipynb": BAD,
        "Home_work 1_j_doe_attempt_2025-01-03-10-00-00_hw.ipynb": GOOD,
        "Home_work 1_jn_attempt_2025-01-03-10-00-00_hw.zip": zipped({"hw.ipynb": GOOD}),
    }
    week(staff, sheet := BLACKBOARD.encode("utf-16"), download)
    assert staff.sheet(sheet).content == BLACKBOARD.replace("Needs Grading", "0").replace('""', '"9.6"').encode(
        "utf-16"
    )


def test_a_windows_zip_that_does_not_say_its_encoding(staff):
    staff.roster("id,name\njg,José García\n")
    content = zipped({"Jos# Garc#a.ipynb": GOOD}).replace(b"Jos# Garc#a", "José García".encode("cp437"))
    assert collect_download(staff.record, "hw", staff.file(content, ".zip")).new == ["jg"]


def test_a_plain_folder_and_the_plain_sheet(staff, tmp_path):
    staff.roster('id,first_name,last_name\n007,José,"Núñez, Jr."\nbob,=cmd(),B\ncy,Cy,Young\ndee,,\neve,,\n')
    files = {
        "007/hw.ipynb": GOOD,
        "007/timestamp.txt": b"2000-01-01",
        "hw1_BOB.ipynb": b"%PDF",
        "Young, Cy.ipynb": work(why="x"),
    }
    for name, content in (files | {"bob and dee.ipynb": GOOD}).items():
        nb.write(tmp_path / "in/week 1" / name, content)
    assert "could be from any of bob, dee" in collect_download(staff.record, "hw", tmp_path / "in").for_terminal[0][1]
    assert not (staff.course.submitted("hw", "007") / "timestamp.txt").exists()
    staff.grade()
    rows = list(csv.DictReader(io.StringIO(staff.sheet().content.decode("utf-8-sig"))))
    assert [(row["status"], row["score"]) for row in rows[:4]] == [
        ("final", "8"),
        ("unreadable", ""),
        ("not yet marked", ""),
        ("missing", ""),
    ]
    assert (rows[0]["student_id"], rows[0]["last_name"], rows[0]["test_double"]) == ("007", "Núñez, Jr.", "8")
    assert (rows[1]["first_name"], rows[2]["why"]) == ("'=cmd()", "")
    zeros = staff.exported(zero=["missing", "unreadable", "unmarked"])
    assert list(zeros.values()) == ["8", "0", "8", "", ""]  # the file that was left out may be anyone's


def test_an_archive_stays_in_its_folder(staff):
    staff.roster()
    deep = ("d" * 199 + "/") * 22
    staff.collect({"ann/../../../escape.ipynb": GOOD, "/ann/..\\..\\out": "x", f"ann/{deep}x": "x"})
    written = {
        path.relative_to(staff.root).parts[:2]
        for name in ("escape.ipynb", "out", "x")
        for path in staff.root.parent.rglob(name)
    }
    assert written == {("submitted", "ann")}
    assert sorted(path.name for path in staff.course.submitted("hw", "ann").iterdir()) == ["escape.ipynb", "out"]
