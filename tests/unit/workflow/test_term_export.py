"""One sheet of all assignments."""

import csv
import dataclasses
import io
from datetime import datetime

import pytest

from autograder.analysis.similarity import leads
from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.workflow.collecting import collect
from autograder.workflow.grading import grade
from autograder.workflow.results.export import save_sheet
from autograder.workflow.results.term_export import make_term_sheet, save_term_sheet
from autograder.workflow.term import deadlines, enrolment, excusals
from autograder.workflow.views.status import assignment_status
from tests import notebooks as nb
from tests.files import zipped
from tests.staff import CELLS, LATE_POLICY, WRONG, RememberingPool, Staff, at, blackboard, work

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,hw (11),Quiz (12),{lab}\n"
    "    Points Possible,,,,,20,5,10\n"
    '"Lee, Ann",1,,ann,A,,4,\n'
    '"Ray, Bob",2,,bob,B,,3,\n'
)


def add_lab(staff, is_graded=True, **files):
    nb.write(staff.root / "source/lab/hw.ipynb", nb.notebook(CELLS))
    if files:
        download = zipped({blackboard(student, at(3)): content for student, content in files.items()})
        collect.collect_download(staff.record, "lab", staff.file(download, ".zip"), None)
    if files and is_graded:
        grade.grade(staff.record, "lab", RememberingPool())


@pytest.fixture
def staff(tmp_path):
    staff = Staff(tmp_path)
    staff.roster("id,name,section\nann,Ann Lee,A\nbob,Bob Ray,B\n")
    staff.collect({blackboard("ann", at(1)): work(), blackboard("bob", at(1)): work(note="his")})
    staff.grade()
    return staff


def exported(staff, *headings, **options):
    content = make_term_sheet(staff.record, **options).content.decode("utf-8-sig")
    headings = headings or ("hw", "lab", "total", "max_total")
    return {row["student_id"]: [row[each] for each in headings] for row in csv.DictReader(io.StringIO(content))}


def test_missing_work_leaves_the_total_blank_until_staff_ask_for_zeros(staff):
    add_lab(staff, ann=work(WRONG))
    assert exported(staff) == {"ann": ["8", "0", "8", "20"], "bob": ["8", "missing", "", ""]}
    assert exported(staff, zero=["missing"])["bob"] == ["8", "0", "8", "20"]


def test_an_excused_assignment_is_in_neither_the_total_nor_its_maximum(staff):
    add_lab(staff, ann=work(why="Because."))
    excusals.set_excused(staff.record, "lab", {staff.record.find("bob"): True})
    assert exported(staff, zero=["missing"]) == {
        "ann": ["8", "not yet marked", "", ""],
        "bob": ["8", "excused", "8", "10"],
    }


def test_work_that_is_not_yet_due_or_not_graded_is_never_a_zero(staff):
    add_lab(staff, is_graded=False, ann=work())
    assert exported(staff, "lab", "total", zero=["missing"]) == {"ann": ["not graded", ""], "bob": ["missing", ""]}
    grade.grade(staff.record, "lab", RememberingPool())
    deadlines.set_deadline(staff.record, "lab", at(4))
    deadlines.extend(staff.record, "lab", "bob", datetime(2099, 1, 1))
    assert exported(staff, "lab", "total", zero=["missing"]) == {"ann": ["8", "16"], "bob": ["not yet due", ""]}


def test_an_assignment_without_work_and_a_dropped_student_are_left_out(staff):
    add_lab(staff)
    enrolment.set_dropped(staff.record, staff.record.find("bob"), True)
    assert exported(staff, "total", "max_total", zero=["missing"]) == {"ann": ["8", "10"]}
    assert make_term_sheet(staff.record).notes == ["lab is left out, because no work has been collected for it."]


def test_slip_days_add_up_over_the_assignments(staff):
    staff.configure(LATE_POLICY + "c.LatePolicy.slip_days = 2")
    add_lab(staff, ann=work())
    staff.due(at(1, 11))
    deadlines.set_deadline(staff.record, "lab", at(1, 13))
    assert exported(staff, "hw", "lab", "slip_days_used")["ann"] == ["8", "7.2", "2"]


def test_a_section_narrows_both_kinds_of_sheet(staff):
    assert exported(staff, "section", section="B") == {"bob": ["B"]}
    filled = make_term_sheet(staff.record, staff.file(CANVAS.format(lab="lab (13)")), section="B")
    assert filled.content.decode().splitlines()[2:] == ['"Lee, Ann",1,,ann,A,,4,', '"Ray, Bob",2,,bob,B,16,3,']
    with pytest.raises(Refusal, match="This course has: A, B"):
        make_term_sheet(staff.record, section="C")


def test_every_column_of_an_lms_sheet_is_filled_and_scaled(staff):
    add_lab(staff, ann=work())
    sheet = make_term_sheet(staff.record, staff.file(CANVAS.format(lab="Lab (13)")))
    assert sheet.content.decode().splitlines()[2:] == ['"Lee, Ann",1,,ann,A,16,4,8', '"Ray, Bob",2,,bob,B,16,3,']
    assert (sheet.filled, sheet.left_blank) == (3, {"lab, missing": ["bob"]})


def test_an_assignment_without_a_column_is_named_and_does_not_count_as_sent(staff):
    add_lab(staff, ann=work())
    sheet = make_term_sheet(staff.record, staff.file(CANVAS.format(lab="Lab 2 (13)")))
    assert [who for who, what in sheet.problems if "no single column" in what] == ["lab"]
    assert not sheet.is_complete
    save_term_sheet(staff.record, sheet)
    assert assignment_status(staff.record, "hw").sheet.is_current
    assert assignment_status(staff.record, "lab").sheet is None


def test_only_an_unchanged_sheet_of_the_term_is_replaced(staff):
    path = save_term_sheet(staff.record, make_term_sheet(staff.record))
    assert save_term_sheet(staff.record, make_term_sheet(staff.record, section="A"), path) == path
    with pytest.raises(Refusal, match="is not a sheet that `export` wrote"):
        save_term_sheet(staff.record, make_term_sheet(staff.record), save_sheet(staff.record, staff.sheet()))
    path.write_text("my notes")
    save_term_sheet(staff.record, make_term_sheet(staff.record))
    assert path.with_name("term-grades-earlier-1.csv").read_text() == "my notes"


def test_teammates_are_no_similarity_lead_but_a_copy_of_a_large_groups_work_is(staff):
    essay = "Doubling a vector stretches every one of its coordinates by the same factor, so its direction stays put."
    staff.collect({blackboard("ann", at(2)): work(why=essay)})
    staff.grade()
    ann, assignment = staff.standings()["ann"], load_assignment(staff.course, "hw")
    team = [dataclasses.replace(ann, key=f"owl{number}", group="Owls") for number in range(6)]
    assert leads(assignment, team[:2]) == []
    [lead] = leads(assignment, [*team, ann])
    assert [each.key for each in lead.students] == ["owl0", ann.key]


def test_work_that_waits_in_the_exchange_is_named_as_the_cause_also_from_an_unknown_login(staff):
    for login in ("bob", "stranger"):
        nb.write(staff.root / f"exchange/plain/inbound/{login}+hw+{at(2)} UTC/hw.ipynb", work())
    assert staff.sheet().left_blank == {"newer work to collect": ["bob"]}
    term = make_term_sheet(staff.record)
    assert term.left_blank == {"hw, newer work to collect": ["bob"]}
    assert term.problems[0][0] == "hw, bob, stranger"
