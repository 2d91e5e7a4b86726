"""Saying whose a left-out file is, when that is wrong or comes late."""

import pytest

from autograder.formats.dates import now
from autograder.workflow.collecting import collect
from autograder.workflow.collecting.left_out import identify
from autograder.workflow.grading import grade
from autograder.workflow.views.status import assignment_status
from tests import notebooks as nb
from tests.files import zipped
from tests.staff import CELLS, LATE_POLICY, WRONG, RememberingPool, at, blackboard, work


def claim(staff, student):
    [number] = [each.left_out.number for each in assignment_status(staff.record, "hw").concerns if each.left_out]
    identify(staff.record, "hw", number, student)
    return number


@pytest.mark.parametrize(("student", "bobs"), [("bob", 8), (None, "missing")])
def test_a_correction_moves_the_accounts_later_work_in_every_assignment(strict, student, bobs):
    nb.write(strict.root / "source/hw2/hw.ipynb", nb.notebook(CELLS))
    strict.collect({blackboard("x7", at(1, 1)): work(WRONG)})
    number = claim(strict, "ann")
    for name in ("hw", "hw2"):
        collect.collect_download(strict.record, name, strict.file(zipped({blackboard("x7", at(1, 2)): work()}), ".zip"))
    identify(strict.record, "hw", number, student)
    for name in ("hw", "hw2"):
        grade.grade(strict.record, name, RememberingPool())
        with strict.record.assignment(name) as opened:
            assert [each.final_score or each.status for each in opened.standings()] == ["held", bobs]


def test_an_old_file_does_not_displace_the_students_own_upload_unasked(strict):
    strict.collect({"Untitled.ipynb": work(WRONG)})
    strict.collect({blackboard("ann", at(1, 1)): work()})
    claim(strict, "ann")
    assert strict.graded()["ann"] == "held"


def test_a_file_that_is_surely_later_counts(strict):
    strict.collect({blackboard("ann", at(1, 1)): work(WRONG), blackboard("x7", at(1, 2)): work()})
    claim(strict, "ann")
    assert strict.graded()["ann"] == 8


def test_a_student_whose_work_was_given_to_another_gets_no_zero(strict):
    strict.collect({blackboard("x7", at(1, 1)): work()})
    claim(strict, "ann")
    strict.roster("id,name\nx7,Xi Wu\n")
    strict.grade()
    assert strict.exported(zero=["missing"]) == {"ann": "", "bob": "0", "x7": ""}


def test_a_file_with_no_time_is_on_time_if_it_was_left_out_before_the_deadline(strict):
    strict.configure(LATE_POLICY)
    strict.collect({"Untitled.ipynb": work()})
    strict.due(now())
    claim(strict, "ann")
    assert strict.graded()["ann"] == 8
