"""Files that match nobody, and the report and the sheet as the app gives them."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from autograder.model.errors import Refusal
from autograder.model.person import Sender
from autograder.record.class_facts import CLASS
from autograder.record.facts import LeftOut
from autograder.workflow.collecting.left_out import identify
from autograder.workflow.results.feedback import preview_feedback
from autograder.workflow.results.report import write_report
from autograder.workflow.views.status import assignment_status
from tests.staff import ALSO_RIGHT, WRONG, at, blackboard, work

ROSTER = "id,name\nann,Ann Lee\ncal,Cal Jones\ndee,Dee Poe\n"
CALVIN, JOE = "jonescalvin_LATE_7778_902_hw.ipynb", "strangerjoe_7777_903_hw.ipynb"
DOWNLOAD = {"leeann_5001_901_hw.ipynb": work(), CALVIN: work(ALSO_RIGHT), JOE: work(WRONG)}


@pytest.fixture
def collected(staff):
    staff.roster(ROSTER)
    staff.collect(DOWNLOAD)
    return staff


def waiting(staff):
    concerns = assignment_status(staff.record, "hw").concerns
    return {concern.about: concern.left_out.number for concern in concerns if concern.left_out}


def words(element):
    return " ".join(element.get_text(" ").split())


def test_a_file_that_matches_nobody_needs_a_person_until_it_is_filed_or_dismissed(collected):
    assert [concern.about for concern in collected.grade().concerns] == list(waiting(collected)) == [CALVIN, JOE]
    assert collected.exported(zero=["missing"]) == {"ann": "8", "cal": "", "dee": ""}
    assert identify(collected.record, "hw", waiting(collected)[CALVIN], "cal").is_late
    identify(collected.record, "hw", waiting(collected)[JOE], None)
    assert not collected.grade().for_terminal
    assert collected.exported(zero=["missing"]) == {"ann": "8", "cal": "8", "dee": "0"}

    before = collected.entries()
    assert not collected.collect(DOWNLOAD).for_terminal and collected.entries() == before
    later = collected.collect({"jonescalvin_7778_950_hw.ipynb": work(WRONG), "strangerjoe_7777_951_hw.ipynb": work()})
    assert later.new == ["cal"] and collected.graded()["cal"] == 0
    assert list(waiting(collected)) == ["strangerjoe_7777_951_hw.ipynb"]


def test_each_attempt_keeps_its_time(staff):
    staff.roster(ROSTER)
    staff.collect({blackboard("cj7", at(1)): work(), blackboard("cj7", at(3)): work(WRONG)})
    [number] = waiting(staff).values()
    standing = identify(staff.record, "hw", number, "cal")
    assert [attempt.handed_in for attempt in standing.attempts.by_work.values()] == [at(1), at(3)]
    assert standing.handed_in == at(3) and not standing.holds


def test_a_better_roster_and_the_same_download_settle_it_too(collected):
    collected.roster("id,name\njoe,Joe Stranger\n")
    collected.collect(DOWNLOAD)
    assert list(waiting(collected)) == [CALVIN]


def test_dismissed_work_of_a_student_who_joins_later_is_no_zero(collected):
    for number in waiting(collected).values():
        identify(collected.record, "hw", number, None)
    collected.roster("id,name\njoe,Joe Stranger\n")
    collected.grade()
    assert collected.exported(zero=["missing"])["joe"] == ""


def test_a_wrong_choice_can_be_changed_and_holds_the_first_student(collected):
    number = waiting(collected)[CALVIN]
    identify(collected.record, "hw", number, "dee")
    with pytest.raises(Refusal, match="someone has already said"):
        identify(collected.record, "hw", number, "cal", may_change=False)
    identify(collected.record, "hw", number, "cal")
    assert collected.graded() == {"ann": 8, "cal": 8, "dee": "held"}


def test_namesakes_are_told_apart_by_staff(staff):
    staff.roster("id,name\na,Jane Doe\nb,Jane Doe\n")
    download = {"doejane_1111_901_hw.ipynb": work(), "doejane_2222_902_hw.ipynb": work(WRONG)}
    staff.collect(download)
    for number, student in zip(waiting(staff).values(), "ab", strict=True):
        identify(staff.record, "hw", number, student)
    assert not staff.collect(download).for_terminal and staff.graded() == {"a": 8, "b": 0}


def test_a_name_that_anyone_could_type_is_not_remembered(staff):
    staff.roster(ROSTER)
    staff.collect({"Untitled.ipynb": work()})
    identify(staff.record, "hw", waiting(staff)["Untitled.ipynb"], "cal")
    staff.collect({"Untitled.ipynb": work(WRONG)})
    assert list(waiting(staff)) == ["Untitled.ipynb"] and staff.graded()["cal"] == 8


def test_a_file_of_an_older_record_must_be_collected_again(staff):
    staff.roster(ROSTER)
    with staff.record.assignment("hw") as opened:
        sender = Sender("Canvas", number="7777", is_lms_user_id=True, name="strangerjoe")
        opened.facts.add(CLASS, LeftOut(sender, JOE, 903))
    with pytest.raises(Refusal, match="Collect its download again"):
        identify(staff.record, "hw", waiting(staff)[JOE], "cal")
    staff.collect({JOE: work()})
    assert len(assignment_status(staff.record, "hw").concerns) == 1
    assert identify(staff.record, "hw", waiting(staff)[JOE], "cal").attempt


@pytest.mark.long
def test_the_command_that_status_names_settles_it(collected):
    def run(*words):
        command = [sys.executable, "-m", "autograder", *words]
        return subprocess.run(command, cwd=collected.root, capture_output=True, text=True, check=True).stdout

    numbers = waiting(collected)
    assert f"autograder collect hw --left-out {numbers[JOE]} --student ID" in run("status")
    assert "is from cal" in run("collect", "hw", "--left-out", str(numbers[CALVIN]), "--student", "cal")
    assert "not from a student" in run("collect", "hw", "--left-out", str(numbers[JOE]), "--student", "none")
    assert not waiting(collected)


@pytest.mark.long
def test_the_app_files_one_and_dismisses_the_other(app, collected):
    assert app.request("GET", app.url("left-out", number=waiting(collected)[JOE])).content == work(WRONG)
    page = app.browse("overview")
    page.click(f"#queue li:has-text('{JOE}') button[name=nobody]")
    page.click("#ask-yes")
    expect(page.locator("#toast")).to_contain_text("not from a student of this class")
    page.click("#queue >> text=This file is from")
    page.fill("dialog[open] [name=student]", "cal")
    page.keyboard.press("Enter")
    expect(page.locator("#identified")).to_contain_text("It is from Cal Jones.")
    app.finished_job()
    assert collected.finals()["cal"] == 8 and not waiting(collected)


def test_the_downloaded_report_names_no_file_and_no_command(app, collected):
    collected.collect({"poedee_5003_904_hw.ipynb": work(why="Because.")})
    collected.grade()
    report = app.get("report")
    assert all(link["href"].startswith("#") for link in report.select("a"))
    assert JOE in words(report) and "To mark" in words(report) and "autograder " not in words(report)
    assert "../autograded/" in write_report(collected.record, "hw").read_text()


def test_the_sheet_and_the_overview_tell_a_concern_in_the_words_of_the_queue(app, collected):
    collected.grade()
    collected.collect({blackboard("ann", at(1)): work(WRONG), "poedee_5003_904_hw.ipynb": work()})
    collected.grade()
    app.post("return-feedback")
    assert app.finished_job().has_concerns
    for name in ("sheet", "overview"):
        page = app.get(name).main
        assert "It is not clear which attempt counts" in words(page.select_one(".queue"))
        assert not any(swapped in words(page) for swapped in ("autograder ", "the student's page", "overview says"))


def test_only_staff_see_the_assert_that_failed(app, staff):
    staff.roster(ROSTER)
    staff.collect({"ann/hw.ipynb": work(WRONG), "cal/hw.ipynb": work(WRONG, note="another file")})
    staff.grade()
    assert "It fails assert double(2) == 4" in words(app.get("student", student="ann").main)
    for name in ("mistakes", "report"):
        assert "Fails assert double(2) == 4" in words(app.get(name))
    assert b"It fails" not in preview_feedback(staff.record, "hw", "ann")
