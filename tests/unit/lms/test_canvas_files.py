"""Canvas's groups, anonymous grading, excusals, late policy and feedback. Everyone here is made up."""

import io
import zipfile

import nbformat
import pytest

from autograder.lms.canvas_feedback import as_file_named
from autograder.workflow.results.export import save_sheet
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.term.deadlines import set_handed_in
from autograder.workflow.term.excusals import set_excused
from autograder.workflow.term.groups import set_groups
from tests import notebooks as nb
from tests.files import zipped
from tests.staff import LATE_POLICY, WRONG, at, work

SHEET = """Student,ID,SIS Login ID,Section,hw (77)
    Points Possible,,,,10
"Lee, Ann",101,ann,A,
"Ray, Bob",102,bob,A,
"Poe, Cy",103,cy,A,
"""


def week(staff, download):
    staff.roster(SHEET)
    collected = staff.collect(download)
    staff.grade()
    return collected


def column(sheet):
    return [line.rpartition(",")[2] for line in sheet.content.decode().splitlines()[2:]]


def test_no_teammate_gets_a_zero_while_the_groups_are_unknown(staff):
    assert "looks like a group's work" in week(staff, {"teama_101_9001_hw.ipynb": work()}).remarks[0]
    sheet = staff.sheet(SHEET, zero=["missing"])
    assert column(sheet) == ["8", "", ""] and not sheet.is_complete
    set_groups(staff.record, "hw", {staff.record.find(each, "hw"): "Team A" for each in ("ann", "bob")})
    staff.grade()
    assert column(staff.sheet(SHEET, zero=["missing"])) == ["8", "8", "0"]


def test_anonymous_work_keeps_its_marks_when_names_are_revealed(staff):
    ann, bob = work(why="So."), work(WRONG)
    assert not week(staff, {"anon_acJ4Q_9001_hw.ipynb": ann, "LATE_anon_12345_9002_hw.ipynb": bob}).for_terminal
    staff.mark(2)
    assert column(staff.sheet(SHEET, zero=["missing"])) == ["", "", ""]
    assert not staff.collect({"leeann_101_9001_hw.ipynb": ann, "raybob_LATE_102_9002_hw.ipynb": bob}).for_terminal
    assert staff.graded() == {"ann": 10, "bob": 0, "cy": "missing"}
    assert column(staff.sheet(SHEET, zero=["missing"])) == ["10", "0", "0"]


def test_an_excusal_is_read_from_either_sheet_and_is_never_a_zero(staff):
    week(staff, {"leeann_101_9001_hw.ipynb": work()})
    staff.roster(SHEET.replace("bob,A,", "bob,A,EX"))
    assert staff.exported(zero=["missing"]) == {"ann": "8", "bob": "", "cy": "0"}
    sheet = staff.sheet(SHEET.replace("cy,A,", "cy,A,ex"))
    assert sheet.is_complete and staff.finals()["cy"] == "missing"  # looking at a sheet changes nothing
    save_sheet(staff.record, sheet)
    assert staff.exported(zero=["missing"]) == {"ann": "8", "bob": "", "cy": ""}


def test_an_excused_student_is_ex_for_canvas_and_blank_elsewhere(staff):
    week(staff, {"leeann_101_9001_hw.ipynb": work()})
    set_excused(staff.record, "hw", {staff.record.find("ann", "hw"): True})
    assert column(staff.sheet(SHEET, zero=["missing"])) == ["EX", "0", "0"]
    assert staff.sheet("id,hw\nann,\nbob,\n", zero=["missing"]).content == b"id,hw\nann,\nbob,0\n"


def test_a_second_late_policy_is_warned_of(staff):
    staff.configure(LATE_POLICY)
    staff.due(at(1))
    week(staff, {"leeann_LATE_101_9001_hw.ipynb": work()})
    set_handed_in(staff.record, "hw", None, at(2))
    sheet = staff.sheet(SHEET)
    assert column(sheet)[0] == "7.2" and "already taken from ann" in sheet.notes[0]
    staff.due(None)
    sheet = staff.sheet(SHEET)
    assert column(sheet)[0] == "8" and not sheet.notes


@pytest.mark.parametrize("maximum", ["1,000.00", "1.000,00", "1 000", "1000", "1.00E+03"])
def test_split_names_and_a_large_maximum(staff, maximum):
    week(staff, {"leeann_101_9001_hw.ipynb": work()})
    sheet = f'LastName,FirstName,ID,Section,hw (77)\n    Points Possible,,,,"{maximum}"\nLee,Ann,101,A,\n'
    assert column(staff.sheet(sheet)) == ["800"]


def test_feedback_opens_under_the_name_of_the_students_own_file(staff):
    download = {
        "leeann_101_9001_hw.ipynb": work(why="It costs $5 or $6.\n\n$\\frac{a}{b} x^2$\n\n<script>x</script>"),
        "leeann_101_9002_report.pdf": b"%PDF",
        "raybob_102_9003_all.zip": zipped({"hw.ipynb": work()}),
        "poecy_103_9004_hw.pdf": b"%PDF",
    }
    week(staff, download)
    returned = return_feedback(staff.record, "hw")
    archive = zipfile.ZipFile(returned.archive)
    assert archive.namelist() == ["leeann_101_9001_feedback.ipynb", "raybob_102_9003_feedback.zip"]
    notebook = nbformat.reads(archive.read("leeann_101_9001_feedback.ipynb").decode(), 4)
    nbformat.validate(notebook)
    text = "".join(cell.source for cell in notebook.cells)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    assert "Feedback for Ann Lee" in text and "&#36;5" in text and "<script" not in text and "assert" not in text
    assert "(a)/(b)x^(2)" in text
    assert zipfile.ZipFile(io.BytesIO(archive.read("raybob_102_9003_feedback.zip"))).namelist() == ["feedback.html"]
    assert "not in the zip" in dict(returned.problems)["cy"]


def test_feedback_as_comments_keeps_labels_with_their_values_and_code_as_it_was(staff):
    week(staff, {"leeann_101_9001_hw.ipynb": work(why="Since\n\n```\nif x:\n    y()\n```")})
    return_feedback(staff.record, "hw")
    page = staff.record.course.feedback("hw", "ann") / "hw.html"
    lines = as_file_named("feedback.py", page.read_bytes()).decode().splitlines()
    assert {"# Feedback for Ann Lee", "# Attempt: 1 of 1", "# Your answer", "# if x:", "#     y()"} <= set(lines)
    assert all(line.startswith("# ") and not line.startswith("# :") for line in lines)


def test_before_duedate_is_said_to_have_no_effect(staff):
    staff.configure("c.ExchangeCollect.before_duedate = True")
    staff.due(at(2))
    for student, day, code in (("ann", 1, work()), ("ann", 3, work(WRONG)), ("bob", 3, work())):
        nb.write(staff.root / f"exchange/plain/inbound/{student}+hw+{at(day)} UTC/hw.ipynb", code)
    [(who, what)] = staff.collect_exchange().problems
    assert who == "ann" and "ignores c.ExchangeCollect.before_duedate" in what
