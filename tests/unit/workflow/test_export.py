"""An export replaces no other item's marks, no other student's, and no file that is not ours."""

import io

import openpyxl
import pytest

from autograder.model.errors import Refusal
from autograder.workflow.results.export import save_sheet
from tests import notebooks as nb
from tests.sheets import MOODLE
from tests.staff import CELLS, WRONG, work

CANVAS = 'Student,ID,SIS Login ID,Section,{}\n    Points Possible,,,,10,10\n"Lee, Ann",1,ann,A,,4\n'


@pytest.fixture
def graded(staff):
    staff.roster("id,name,email\nann,Ann Lee,ann@u.edu\nbob,Bob Ray,bob@u.edu\n")
    staff.collect({"ann/hw.ipynb": work()})
    staff.grade()
    return staff


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_column_is_never_guessed_and_is_always_named(graded):
    sheet = CANVAS.format("Homework 1 (76),HW Survey (77)")
    with pytest.raises(Refusal, match=r"no column for hw.*Homework 1 \(76\), HW Survey \(77\)"):
        graded.sheet(sheet)
    filled = graded.sheet(sheet, column="homework 1")
    assert (filled.column, filled.content.decode()) == ("Homework 1 (76)", sheet.replace("A,,4", "A,8,4"))


def test_replaced_scores_are_told_and_another_assignments_are_refused(graded):
    assert "ann (4 -> 8)" in graded.sheet(CANVAS.format("hw2 (76),HW (77)")).notes[0]
    nb.write(graded.root / "source/hw2/hw2.ipynb", nb.notebook(CELLS))
    with pytest.raises(Refusal, match="holds the marks of hw2"):
        graded.sheet(CANVAS.format("hw (76),hw2 (77)"), column="hw2")
    with pytest.raises(Refusal, match="no column for email"):
        graded.sheet("id,email,hw\nann,ann@u.edu,\n", column="email")


def test_another_assignments_worksheet_is_refused(staff):
    staff.roster(MOODLE)
    staff.collect({"Jane Doe_4711_assignsubmission_file_hw.ipynb": work()})
    staff.grade()
    with pytest.raises(Refusal, match="another assignment's worksheet"):
        staff.sheet(MOODLE.replace(" 471", " 999"))


@pytest.mark.parametrize(
    "row", ["ann,Cy Poe,cy@u.edu", "ann,Bob Ray,", "ann,Ann Lee,bob@u.edu", "x,Ann Lee,other@u.edu"]
)
def test_a_row_that_may_be_anothers_is_listed(graded, row):
    sheet = graded.sheet(content := f"id,name,email,hw\n{row},\n")
    assert sheet.content.decode() == content and not sheet.is_complete


@pytest.mark.parametrize("content", [workbook(["item", "cost"]), b"PK\x03\x04", b"id,hw\n"], ids=range(3))
def test_a_file_that_is_not_ours_stays(graded, content):
    sheet = graded.sheet()
    sheet.into, sheet.content = graded.file(workbook(["id", "hw"]), ".xlsx"), workbook(["id", "hw"], ["ann", 8])
    target = graded.file(content, ".xlsx")
    with pytest.raises(Refusal, match="It was not replaced"):
        save_sheet(graded.record, sheet, target)
    assert target.read_bytes() == content


def test_an_earlier_export_is_replaced_unless_someone_has_changed_it(graded):
    path = save_sheet(graded.record, graded.sheet())
    graded.collect({"ann/hw.ipynb": work(WRONG)})
    graded.grade()
    assert b"final,0," in save_sheet(graded.record, graded.sheet()).read_bytes()
    path.write_bytes(path.read_bytes() + b"my own notes")
    with pytest.raises(Refusal, match="changed since"):
        save_sheet(graded.record, graded.sheet(), path)
    save_sheet(graded.record, graded.sheet())
    assert path.with_name("hw-grades-earlier-1.csv").read_bytes().endswith(b"my own notes")
    with pytest.raises(Refusal, match=r"Name the file out\.csv"):
        save_sheet(graded.record, graded.sheet(), graded.root / "out.xlsx")


def test_no_zero_for_work_that_is_in_the_exchange_or_under_a_second_record(graded):
    nb.write(graded.root / "exchange/plain/inbound/bob+hw+2025-12-01 10:00:00 UTC/hw.ipynb", work())
    graded.roster("id,name\nalee,Ann Lee\ncy,Cy Poe\n")
    assert graded.exported(zero=["missing"]) == {"alee": "", "ann": "8", "bob": "", "cy": "0"}


def test_moodle_gets_no_grade_that_it_would_drop(staff):
    staff.roster(MOODLE)
    staff.collect({"Jane Doe_4711_assignsubmission_file_hw.ipynb": work()})
    staff.grade()
    staff.formgrader("jdoe", "test_double", extra=3)
    sheet = staff.sheet(MOODLE)
    assert sheet.content.decode() == MOODLE.replace(",,12", ",12,12", 1) and "13.2 was cut" in sheet.notes[-1]
