"""The downloads and worksheets that a real Moodle wrote, from the roster to the filled-in worksheet."""

import csv
import io
import zipfile
from datetime import datetime

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.collecting.collect import collect_download
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.results.export import make_sheet
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.term.roster import import_roster
from tests.moodle_files import DUE, FILES, set_up

GRADES = ["10", "10", "10", "10", "10", "6", "", "10"]  # the second Alex Kim is wrong, and Dana has a draft


@pytest.fixture
def moodle(staff):
    set_up(staff)
    import_roster(staff.record, FILES / "second.csv")
    return staff


def collect(staff, download, worksheet=None, zone=""):
    collected = collect_download(staff.record, "hw", FILES / download, worksheet and FILES / worksheet, zone)
    staff.grade()
    return collected


def grades(staff, worksheet, **options):
    sheet = make_sheet(staff.record, "hw", FILES / worksheet, **options)
    return [row["Grade"] for row in csv.DictReader(io.StringIO(sheet.content.decode("utf-8-sig")))]


@pytest.mark.parametrize(
    ("download", "worksheet"), [("plain", "plain"), ("flat", "plain"), ("second", "second"), ("blind", "blind")]
)
def test_namesakes_and_an_extension_get_their_grades(moodle, download, worksheet):
    collect(moodle, f"{download}.zip", f"{worksheet}.csv")
    assert grades(moodle, f"{worksheet}.csv", zero=["missing"]) == GRADES
    assert moodle.standings()["ext"].due == datetime(2026, 12, 23, 12)


def test_a_draft_counts_only_when_a_person_chooses_it(moodle):
    collect(moodle, "plain.zip")
    assert "is a draft" in dict(collect(moodle, "plain.zip", "plain.csv").for_terminal)["draft"]
    assert grades(moodle, "plain.csv", zero=["missing"]) == GRADES
    choose_attempt(moodle.record, "hw", "draft", 1, "")
    assert moodle.finals()["draft"] == 10


def test_a_draft_that_is_submitted_late_is_late(moodle):
    collect(moodle, "plain.zip", "plain.csv")
    draft = '"Draft (not submitted)",,10.00,Yes,"Sunday, 20 December 2026, 11:00 AM"'
    late = '"Submitted for grading - 2 hours 5 mins late",,10.00,Yes,"Sunday, 20 December 2026, 2:05 PM"'
    worksheet = (FILES / "plain.csv").read_text(encoding="utf-8").replace(draft, late)
    collect(moodle, "plain.zip", moodle.file(worksheet))
    assert moodle.finals()["draft"] == 9
    with pytest.raises(Refusal, match="2 hours 5 mins late"):  # as downloaded an hour further west
        collect(moodle, "plain.zip", moodle.file(worksheet.replace("2:05 PM", "1:05 PM")))


def test_a_worksheet_from_another_zone_is_refused_until_the_zone_is_named(moodle):
    with pytest.raises(Refusal, match="--worksheet-zone"):
        collect(moodle, "plain.zip", "tokyo.csv")
    collect(moodle, "plain.zip", "tokyo.csv", "Asia/Tokyo")
    assert grades(moodle, "tokyo.csv") == GRADES
    assert moodle.standings()["jdoe"].handed_in == datetime(2026, 12, 20, 11)


def test_a_deadline_that_is_set_afterwards_charges_nobody_for_the_zone(moodle):
    moodle.due(None)
    collect(moodle, "plain.zip", "tokyo.csv")
    moodle.due(DUE)
    assert moodle.finals()["jdoe"] == "lateness unknown"
    collect(moodle, "plain.zip", "tokyo.csv", "Asia/Tokyo")
    assert grades(moodle, "tokyo.csv") == GRADES


def test_every_member_of_a_team_gets_its_grade_and_its_feedback(moodle):
    collect_download(moodle.record, "hw", FILES / "team.zip")
    assert not collect(moodle, "team.zip", "team.csv").for_terminal
    assert grades(moodle, "team.csv", zero=["missing"]) == ["10"] * 4 + ["0"] * 4
    archive = zipfile.ZipFile(return_feedback(moodle.record, "hw").archive)
    names = ["Team A_1_assignsubmission_file_/feedback.html", "Team B_2_assignsubmission_file_/feedback.html"]
    assert sorted(archive.namelist()) == names
    page = archive.read(names[0]).decode()
    assert "Feedback for Team A" in page and "Jane" not in page


def test_anonymous_work_is_graded_and_follows_its_student_once_names_are_revealed(moodle):
    assert not import_roster(moodle.record, FILES / "blind-no-names.csv").people
    collect(moodle, "blind.zip", "blind-no-names.csv")
    assert grades(moodle, "blind-no-names.csv") == GRADES
    assert moodle.exported(zero=["missing"])["jdoe"] == ""
    moodle.formgrader("participant-29", "t1", score=1)
    collect(moodle, "blind.zip", "blind.csv")
    assert grades(moodle, "blind.csv") == grades(moodle, "blind-no-names.csv") == ["5", *GRADES[1:]]
    assert len(moodle.finals()) == 8


def test_a_scale_gets_its_own_words(moodle):
    collect(moodle, "scale.zip", "scale.csv")
    for scale in ("", "Fail=0, Passed=5", "Pass=5", "Fail=0, Pass=50"):
        with pytest.raises(Refusal, match="words of a scale: Fail Pass"):
            grades(moodle, "scale.csv", scale=scale)
    assert grades(moodle, "scale.csv", scale="Fail=0,Pass=6,5") == ["Pass"] * 5 + ["Fail", "", "Pass"]


def test_a_locked_grade_is_left_out_and_named(moodle):
    collect(moodle, "plain.zip", "plain.csv")
    sheet = moodle.sheet((FILES / "plain.csv").read_text(encoding="utf-8").replace("Yes", "No", 1))
    assert sheet.left_blank["Moodle has locked the grade, and would ignore a new one"] == ["jdoe"]
