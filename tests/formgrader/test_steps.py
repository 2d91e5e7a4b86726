"""nbgrader's steps, through the API that Formgrader's buttons call and through its commands."""

from datetime import datetime

import pytest
from nbgrader.apps import NbGraderAPI
from traitlets.config import Config

import autograder.formgrader  # noqa: F401
from autograder.course.course import Course as OpenCourse
from autograder.course.takeover import takeover_advice
from autograder.formgrader import steps
from tests import notebooks as nb
from tests.courses import STOCK_LINE, Course
from tests.formgrader.server import installed
from tests.staff import CELLS, WRONG, RememberingPool, Staff, work

HIDDEN = "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(31337) == 62674\n### END HIDDEN TESTS"
EARLIER_LINES = """
c.Autograde.exporter_class = "autograder.grade.bridge.Exporter"
c.Autograde.pre_convert_hook = "autograder.grade.bridge.accept_any_file_name"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = []
c.ExportApp.plugin_class = "autograder.grade.bridge.Export"
"""


def write_source(root, test=HIDDEN):
    nb.write(root / "source/hw/hw.ipynb", nb.notebook([*CELLS[:2], nb.asserts("test_double", test, 8), CELLS[3]]))


def with_settings(root, lines):
    staff = Staff(root)
    settings = root / "nbgrader_config.py"
    settings.write_text(settings.read_text().replace(STOCK_LINE, lines))
    write_source(root)
    return staff


@pytest.fixture
def staff(tmp_path):
    return with_settings(tmp_path, 'c.ExchangeFactory.exchange = "autograder.formgrader.Toolkit"\n')


@pytest.fixture
def press(staff, monkeypatch):
    monkeypatch.setattr(steps, "LocalPool", RememberingPool)
    (staff.root / "exchange").mkdir()

    def press(button, *arguments, succeeds=True):
        course = OpenCourse.open(staff.root)
        result = getattr(NbGraderAPI(course.directory, config=course.config), button)("hw", *arguments)
        assert (result["success"], result.get("error")) == (succeeds, None), result
        return result["log"]

    return press


def hand_in(staff, student, hour, book, name="hw.ipynb"):
    folder = staff.root / f"exchange/plain/inbound/{student}+hw+2025-12-09 {hour}:00:00.000000 UTC+abcdefghijkl"
    nb.write(folder / name, book)
    nb.write(folder / "submission_secret.txt", f"{student}{hour}".encode())


def test_a_round(staff, press):
    outbound = staff.root / "exchange/plain/outbound/hw"
    assert "Verified" in press("generate_assignment")
    assert (staff.root / "release/hw/hw.ipynb").exists() and not outbound.exists()
    nb.write(staff.root / "release/hw/left_by_stock.txt", b"62674")
    press("release_assignment")
    assert [path.name for path in outbound.iterdir()] == ["hw.ipynb"]

    hand_in(staff, "ann", 10, work(WRONG))
    hand_in(staff, "bob", 10, work()[:90])
    assert "Collected 2 new submissions" in press("collect")
    hand_in(staff, "ann", 11, work(), "final (2).ipynb")
    assert "Collected 1 new submission. 1 had been collected before" in press("collect")
    assert len(list(staff.root.glob("submitted/ann/.hw.attempts/*/*.ipynb"))) == 2

    assert "ann: final, 8 of 10" in press("autograde", "ann")
    assert "bob: unreadable: hw.ipynb is truncated" in press("autograde", "bob", succeeds=False)
    nb.write(staff.root / "feedback/ann/hw/hw.html", b"Stock's page, with 62674.")
    assert "Returned 1 page through the exchange" in press("release_feedback", "ann")
    [page] = staff.root.glob("exchange/plain/feedback/*.html")
    assert "Doubling" in page.read_text() and "62674" not in page.read_text()
    press("unrelease")
    assert not outbound.exists() and len(list(staff.root.glob("exchange/plain/inbound/*"))) == 3


@pytest.mark.parametrize("button", ["generate_assignment", "release_assignment"])
def test_a_misspelt_marker_is_refused(staff, press, button):
    write_source(staff.root, HIDDEN.replace("HIDDEN TESTS", "HIDEN TESTS"))
    assert "hw is not released" in press(button, succeeds=False)
    assert not (staff.root / "release").exists() and not list(staff.root.glob("exchange/*/outbound/*"))


def test_settings_that_a_script_gives_to_the_api_count(staff, monkeypatch):
    monkeypatch.setattr(steps, "LocalPool", RememberingPool)
    (staff.root / "trial").mkdir()
    config = Config(CourseDirectory={"root": str(staff.root)}, Exchange={"root": str(staff.root / "trial")})
    assert NbGraderAPI(config=config).release_assignment("hw")["success"]
    assert [path.parts[-5] for path in staff.root.glob("*/plain/outbound/hw/hw.ipynb")] == ["trial"]


def test_options_that_would_give_other_scores_are_declined(staff, press):
    hand_in(staff, "ann", 10, work())
    staff.configure("c.ExchangeCollect.before_duedate = True\nc.Execute.enabled = False")
    assert "--before-duedate" in press("collect", succeeds=False)
    assert not (staff.root / "submitted").exists()
    assert "--no-execute" in press("autograde", "ann", succeeds=False)


@pytest.mark.long
def test_nbgrader_db_reads_a_due_date_in_the_courses_zone(staff):
    def due_after(*words, expect=0):
        done = Course(staff.root, "hw").execute("nbgrader", "db", "assignment", *words, expect=expect)
        assert "Traceback" not in done.stderr
        return staff.standings()["ann"].due

    staff.configure("c.Autograder.timezone = 'America/New_York'")
    staff.roster()
    assert due_after("add", "hw", "--duedate", "2026-07-01 17:00:00") == datetime(2026, 7, 1, 21)
    assert due_after("import", staff.file("name,duedate\nhw,2026-01-05 17:00:00 UTC\n")) == datetime(2026, 1, 5, 17)
    assert due_after("add", "hw", "--duedate", "2026-07-01 17:00:00 PST", expect=1) == datetime(2026, 1, 5, 17)


@pytest.mark.long
def test_generate_keeps_back_the_files_of_hidden_tests(staff):
    write_source(staff.root, HIDDEN.replace("31337", "int(open('holdout.txt').read())"))
    nb.write(staff.root / "source/hw/holdout.txt", b"31337")
    assert "Kept back" in Course(staff.root, "hw").execute("nbgrader", "generate_assignment", "hw").stderr
    assert [path.name for path in staff.root.glob("release/hw/*")] == ["hw.ipynb"]


@pytest.mark.long
def test_a_course_with_only_the_earlier_lines(tmp_path):
    staff, course = with_settings(tmp_path, EARLIER_LINES), Course(tmp_path, "hw")
    course.submit("ann", work(), name="final.ipynb")
    course.submit("bob", work(why="So."))
    assert "Graded 2 submissions" in course.execute("nbgrader", "autograde", "hw").stderr
    course.execute("nbgrader", "export")
    rows = [line.split(",") for line in (staff.root / "grades.csv").read_text().splitlines()[1:]]
    assert {row[3]: row[-4:] for row in rows} == {"ann": ["8.0", "0.0", "8.0", "10.0"], "bob": ["", "", "", "10.0"]}


@pytest.mark.long
def test_a_course_with_no_line_is_stock_until_the_toolkit_is_used_in_it(tmp_path):
    staff, course = with_settings(tmp_path, ""), Course(tmp_path, "hw")

    def nbgrader(*words, **options):
        return course.execute("nbgrader", *words, "hw", env=installed(course), **options).stderr

    assert "Converting notebook" in nbgrader("generate_assignment")
    course.submit("ann", work())
    staff.grade()
    assert "Wrote 1 feedback page" in nbgrader("generate_feedback")
    assert "62674" not in (course.folder("feedback", "ann") / "hw.html").read_text()
    (tmp_path / "nbgrader_config.py").write_text("raise RuntimeError")
    assert "nbgrader_config.py fails with RuntimeError" in nbgrader("autograde", "--force", expect=1)


def test_a_course_whose_plugin_has_replaced_the_line_is_told_what_to_add(staff):
    assert not takeover_advice(OpenCourse.open(staff.root).config)
    staff.configure("c.ExchangeFactory.exchange = 'nbgrader.exchange.default.ExchangeList'")
    assert takeover_advice(staff.course.config).endswith('= "autograder.formgrader.Toolkit"')
