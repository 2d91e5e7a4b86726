"""A teaching week through the course's page and the overview."""

import contextlib
import csv
import io
import os
import re
import threading
import time
import zipfile

import pytest
from playwright.sync_api import expect

from autograder.grade.pool import LocalPool
from autograder.web.jobs import Outcome
from autograder.web.wording import BUTTONS, FIELDS, in_app_words
from autograder.workflow.corrections import override
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.views.status import Step, assignment_status
from tests import notebooks as nb
from tests.courses import REPOSITORY, Course
from tests.files import replace, zipped
from tests.sheets import MOODLE
from tests.staff import ANN_AND_BOB, CELLS, LATE_POLICY, RIGHT, WRONG, at, blackboard, work
from tests.web.app import App

ROSTER = f"{ANN_AND_BOB}cy,Cy Fox\n"
DOWNLOAD = {blackboard("ann", at(1)): work(why="It doubles."), blackboard("bob", at(3)): work(WRONG)}
GRADE_SHEET = "id,name,Quiz,Week 1\nann,Ann Lee,5,\nbob,Bob Ray,4,\ncy,Cy Fox,3,\n"


def upload(app, name, content):
    return app.request("POST", app.url("upload").replace("assignment=hw", f"name={name}"), data=content).json()["id"]


def words(element):
    return " ".join(element.get_text().split())


def sheet_link(app, **choices):
    return app.base + app.get("sheet", **choices).select_one("#result a.primary")["href"].rpartition("/")[2]


def scores(content):
    return {row["student_id"]: row["score"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}


@pytest.fixture
def graded(staff):
    staff.roster(ROSTER)
    staff.collect(DOWNLOAD)
    staff.grade()
    return staff


def test_the_course_shows_each_assignment_with_counts_that_lead_to_students(app, graded):
    nb.write(graded.root / "source/<b>draft/x.ipynb", nb.notebook(CELLS))
    page = app.get("")
    draft, hw = page.select(".assignment")
    assert "3 students on the roster" in words(page.header)
    assert draft.h2.text == "<b>draft" and "Release the assignment" in words(draft)
    assert "Mark 1 submission" in words(hw)
    links = {words(link): link["href"].partition("students?")[2] for link in hw.select(".counts a")}
    assert links == {
        "1 final": "assignment=hw&status=final",
        "1 not yet marked": "assignment=hw&status=not+yet+marked",
        "1 missing": "assignment=hw&status=missing",
    }


def test_a_folder_that_is_no_course_is_explained(server, tmp_path):
    assert "is not a course: it has no source/ folder" in words(App(server, tmp_path).get("").main)


def test_a_roster_takes_the_choices_of_the_command(app, staff):
    polish = "id,name\nann,Łukasz Wałęsa\n".encode("cp1250")
    refused = app.post("roster", file=upload(app, "class.csv", polish))["error"]
    assert refused.startswith("class.csv is not UTF-8") and refused.endswith("with the field “Encoding”.")
    app.post("roster", file=upload(app, "class.csv", polish), encoding="cp1250")
    assert "Wałęsa" in words(app.get("roster").table)
    assert "Trust the ids" in app.post("roster", file=upload(app, "class.csv", ANN_AND_BOB))["error"]
    app.post("roster", file=upload(app, "class.csv", ANN_AND_BOB), trust="on")
    page = app.get("roster")
    assert "Imported 2 students (1 new)." in words(page.select_one(".outcome")) and "Lee" in words(page.table)


def test_moodle_gets_its_times_from_the_uploaded_worksheet(app, staff):
    staff.roster(MOODLE)
    download = upload(app, "moodle.zip", zipped({"Jane Doe_4711_assignsubmission_file/hw.ipynb": work()}))
    app.post("collect", download=download, worksheet=upload(app, "grades.csv", MOODLE.encode()))
    assert app.finished_job().message == "Collected 1 new submission."
    assert staff.standings()["jdoe"].handed_in == at(5, 21).replace(minute=26)


def test_grading_tells_which_scores_moved(app, graded):
    app.post("grade")
    assert app.finished_job().message.startswith("Graded 0 submissions")
    app.post("grade", force="1")
    assert app.finished_job().message.startswith("Graded 2 submissions")
    replace(graded.root / "source/hw/hw.ipynb", '"points": 8', '"points": 6')
    app.post("grade")
    app.finished_job()
    assert "Scores that changed 1 ann (Ann Lee): from 8 to 6" in words(app.get("overview").select_one(".outcome"))


def test_grading_can_be_stopped_and_refuses_a_second_job(app, graded):
    def endless(on_progress):
        while True:
            on_progress(1, 2)
            time.sleep(0.01)

    app.site.jobs.start("hw", "Grading", "tess", endless, can_stop=True)
    assert "Grading is still running. tess started it" in app.post("grade")["error"]
    app.post("stop-grading", user="tom")
    assert app.finished_job().message.startswith("Grading was stopped by tom.")


def test_pages_show_progress_while_a_job_holds_the_record(app, staff):
    may_end = threading.Event()

    def holding(on_progress):
        with staff.record.locks.writing():
            may_end.wait(60)
        return Outcome("Done.")

    app.site.jobs.start("hw", "Collecting", "tom", holding, holds_record=True)
    try:
        assert all(app.get(name).select_one("#job progress") for name in ("", "overview", "sheet"))
    finally:
        may_end.set()
    assert app.finished_job().message == "Done."


def test_feedback_needs_consent_to_its_missing_marks(app, graded):
    assert "Marks are still missing on 1 page" in words(app.get("overview").select_one("#feedback-dialog"))
    assert "marks are now missing on 1 page" in app.post("return-feedback", unmarked="0")["error"]
    assert not (graded.root / "feedback").exists()
    app.post("return-feedback", unmarked="1")
    assert app.finished_job().message == "Wrote 2 feedback pages."


def test_an_outdated_feedback_zip_is_not_handed_out(app, graded):
    def is_offered():
        status = app.request("GET", app.url("feedback.zip")).status_code
        assert ("feedback.zip" in str(app.get("overview"))) == (status == 200)
        return status == 200

    assert not is_offered()
    return_feedback(graded.record, "hw")
    assert is_offered()
    graded.mark(2)
    assert not is_offered()
    return_feedback(graded.record, "hw")
    replace(graded.root / "source/hw/hw.ipynb", "# Doubling", "# Twice")  # the pages change, and no number does
    graded.grade()
    assert not is_offered()


def test_a_release_zip_that_is_older_than_the_source_says_so(app, staff):
    nb.write(staff.course.release_archive("hw"), zipped({}))
    assert app.request("GET", app.url("release.zip")).ok
    os.utime(staff.course.release_archive("hw"), (1, 1))
    assert "changed since this file was made" in app.request("GET", app.url("release.zip")).json()["error"]
    assert "Download the older zip" in words(app.get("overview").select_one("#step-release"))


def test_the_one_file_notebooks_are_offered_and_no_other_file(app, staff):
    assert "Colab" not in words(app.get("overview").select_one("#step-release"))
    nb.write(staff.course.one_file("hw") / "hw.ipynb", b"{}")
    assert "For Colab" in words(app.get("overview").select_one("#step-release"))
    assert app.request("GET", app.url("one-file.ipynb", notebook="hw.ipynb")).content == b"{}"
    assert not app.request("GET", app.url("one-file.ipynb", notebook="../../source/hw/hw.ipynb")).ok
    nb.write(staff.course.release_archive("hw"), zipped({}))
    os.utime(staff.course.release_archive("hw"), (1, 1))
    assert not app.request("GET", app.url("one-file.ipynb", notebook="hw.ipynb")).ok
    step = app.get("overview").select_one("#step-release")
    assert "the older notebook" in words(step) and "older=1" in step.find("a", string="hw.ipynb")["href"]


def test_the_sheet_shows_its_blanks_and_counts_as_taken_only_when_downloaded(app, graded):
    told = words(app.get("sheet").select_one("#result"))
    assert "1 left blank: not yet marked Ann Lee" in told and "1 left blank: missing Cy" in told
    assert assignment_status(graded.record, "hw").sheet is None
    assert scores(app.request("GET", sheet_link(app)).content) == {"ann": "", "bob": "0", "cy": ""}
    zeroed = app.request("GET", sheet_link(app, missing="zero", unmarked="zero")).content
    assert scores(zeroed) == {"ann": "8", "bob": "0", "cy": "0"}
    assert assignment_status(graded.record, "hw").sheet.is_current


def test_a_sheet_that_has_changed_since_it_was_shown_is_shown_again(app, graded):
    link = sheet_link(app)
    override.override_total(graded.record, "hw", "bob", 5, "an appeal")
    response = app.request("GET", link)
    assert "Content-Disposition" not in response.headers and "Nothing was downloaded" in response.text


def test_advice_names_the_controls_of_the_app(app):
    app.post("grade")
    app.finished_job()
    assert "Use “Collect” first." in words(app.get("overview").select_one(".outcome"))
    assert in_app_words("Try `autograder check` or --force.") == "Try `autograder check` or --force."


def test_each_control_that_advice_names_is_in_the_app():
    templates = "".join(path.read_text() for path in REPOSITORY.glob("autograder/web/templates/*"))
    for label in re.findall("“(.+?)”", " ".join([*BUTTONS.values(), *FIELDS.values()])):
        assert re.search(rf'[>"] ?{label}\b', templates), label
    assert in_app_words("ann--scale.ipynb needs --scale.") == "ann--scale.ipynb needs the field “Scale”."


def choose(page, selector, name, content):
    page.set_input_files(selector, {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def drop(page, name, content):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    page.evaluate(script, [name, list(content)])


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def test_a_dropped_download_is_collected_and_graded(app, staff):
    page = app.browse("overview")
    page.set_viewport_size({"width": 800, "height": 450})
    page.mouse.wheel(0, 2000)
    drop(page, "notes.zip", b"not a zip")
    page.click("#collect-dialog .primary")
    expect(page.locator(".outcome.bad > b")).to_contain_text("notes.zip is neither", timeout=60_000)
    page.wait_for_selector("#next")
    expect(page.locator(".outcome.bad")).to_be_in_viewport()
    page.wait_for_load_state()
    drop(page, "download.zip", zipped(DOWNLOAD))
    page.click("#collect-dialog .primary")
    page.click("#next button:text-is('Grade')")
    expect(page.locator("#next h2")).to_have_text("Mark 1 submission", timeout=60_000)
    assert staff.finals() == {"ann": "not yet marked", "bob": 0}


@pytest.mark.long
def test_a_whole_week_in_the_browser_gives_what_the_commands_give(server, browser, staff, tmp_path):
    staff.configure(LATE_POLICY)
    twin = Course(staff.root, "hw").copy(tmp_path / "twin")
    download = zipped(DOWNLOAD | {blackboard("bob", at(3)): work(RIGHT)})
    for name, content in {"r.csv": ROSTER.encode(), "d.zip": download, "g.csv": GRADE_SHEET.encode()}.items():
        (twin.root / name).write_bytes(content)
    for command in ("roster r.csv", "release hw", "due hw 2025-12-02", "collect hw d.zip", "grade hw"):
        twin.run(*command.split())
    twin.run("override", "hw", "1.5", "--student", "ann", "--question", "why", "--reason", "marked")
    twin.run("feedback", "hw")
    twin.run("export", "hw", "--into", "g.csv", "--column", "Week 1", "--zero", "missing")

    with contextlib.closing(App(server, staff.root, lambda: browser)) as app:
        app.site.make_pool = LocalPool
        page = app.browse("")
        page.set_default_timeout(180_000)

        def next_is(text):
            page.wait_for_selector(f"#next h2:has-text('{text}')")
            page.wait_for_load_state()

        page.click("text=Import a roster")
        choose(page, "[data-field=file]", "r.csv", ROSTER.encode())
        page.click("#roster-dialog .primary")
        page.click("text=Back to the course")
        page.click("text=Release the assignment")
        page.click("#next .primary")
        next_is("Collect the work, once")
        assert downloaded(page, "#step-release a") == (twin.root / "outbox/hw.zip").read_bytes()
        page.click("#step-deadline button")
        page.fill("#step-deadline [name=when]", "2025-12-02")
        page.keyboard.press("Enter")
        page.wait_for_selector("header >> text=Tuesday 2 December 2025")
        page.wait_for_load_state()
        page.click("#next .primary")
        choose(page, "[data-field=download]", "d.zip", download)
        page.click("#collect-dialog .primary")
        next_is("Grade 2 submissions")
        page.click("#next .primary")
        next_is("Mark 1 submission")
        override.override_question(staff.record, "hw", "ann", "why", 1.5, "marked")
        page.reload()
        page.click("#next .primary")
        page.click("#feedback-dialog .primary")
        next_is("Get the grade sheet")
        pages = downloaded(page, "#step-feedback a.button")
        assert pages == (twin.root / "outbox/hw-feedback.zip").read_bytes()
        assert len(zipfile.ZipFile(io.BytesIO(pages)).namelist()) == 2
        assert b"<html" in downloaded(page, "text=Download the report")
        page.click("#next .primary")
        page.wait_for_selector("#result")
        page.wait_for_load_state()
        choose(page, "[data-field=file]", "g.csv", GRADE_SHEET.encode())
        assert not page.is_visible("#result a.primary")
        page.click("button:has-text('Apply')")
        page.wait_for_selector("#result .error:has-text('g.csv has no column for hw')")
        page.wait_for_load_state()
        page.select_option("[name=column]", "Week 1")
        page.check("[name=missing]")
        page.click("button:has-text('Apply')")
        sheet = downloaded(page, "#result a.primary")
        assert sheet == (twin.root / "outbox/hw-grades.csv").read_bytes()
        assert [row.rpartition(",")[2] for row in sheet.decode().splitlines()[1:]] == ["9.5", "7.2", "0"]
        page.click("text=Back to the overview")
        next_is("Nothing.")
    assert not app.errors and assignment_status(staff.record, "hw").next_step is Step.NOTHING
