"""Groups, dropping, excusing, slip days and accommodations."""

import shutil
import zipfile

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.collecting import collect
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.corrections.override import give_comment, give_extra_credit, override_question
from autograder.workflow.grading import grade
from autograder.workflow.marking.answers import answers_to_mark
from autograder.workflow.results.feedback import return_feedback
from autograder.workflow.term import deadlines, enrolment, excusals, extensions, groups
from autograder.workflow.term.students import merge
from autograder.workflow.views.history import history_of
from tests.files import zipped
from tests.staff import WRONG, RememberingPool, at, blackboard, work


def group(staff, source="", **names):
    return groups.set_groups(staff.record, "hw", {staff.record.find(id): name for id, name in names.items()}, source)


class CountingPool(RememberingPool):
    runs = 0

    def submit(self, method, assignment, *files):
        self.runs += bool(files)
        return super().submit(method, assignment, *files)


@pytest.mark.parametrize("is_set_first", [True, False])
def test_a_group_is_run_once_and_marked_once_with_each_members_own_deadline(strict, is_set_first):
    if is_set_first:
        group(strict, ann="Team 1", bob=" team  1")
    strict.collect({blackboard("ann", at(2)): work(why="Signs.")})
    group(strict, ann="Team 1", bob="TEAM 1")
    strict.due(at(3), "bob")
    grade.grade(strict.record, "hw", pool := CountingPool())
    assert answers_to_mark(list(strict.standings().values())) == 1
    assert pool.runs == 1 and len(strict.mark(2)) == 1
    assert strict.finals() == {"ann": 9, "bob": 10}
    override_question(strict.record, "hw", "bob", "why", 0, "asked")
    assert strict.finals() == {"ann": 7.2, "bob": 8}


def test_the_latest_attempt_of_any_member_counts_and_one_is_chosen_for_all(strict):
    group(strict, ann="A", bob="A")
    strict.collect({blackboard("ann", at(1, 9)): work(), blackboard("bob", at(1, 10)): work(WRONG)})
    assert strict.graded() == {"ann": 0, "bob": 0}
    choose_attempt(strict.record, "hw", "ann", 1)
    assert strict.graded() == {"ann": 8, "bob": 8}
    group(strict, bob="")
    assert strict.graded() == {"ann": 8, "bob": 0}
    assert "no longer in the group" in " ".join(event.why for event in history_of(strict.record, "bob").events)


def test_members_who_hand_in_different_work_in_no_order_are_held(staff):
    staff.roster()
    group(staff, ann="A", bob="A")
    staff.collect({"ann/hw.ipynb": work(), "bob/hw.ipynb": work(WRONG)})
    assert staff.graded() == {"ann": "held", "bob": "held"}
    choose_attempt(staff.record, "hw", "ann", 1)
    assert staff.graded() == {"ann": 8, "bob": 8}


def test_one_who_leaves_a_group_loses_its_work(strict):
    group(strict, ann="A", bob="A")
    strict.collect({blackboard("ann", at(1)): work()})
    assert strict.graded() == {"ann": 8, "bob": 8}
    group(strict, bob="")
    assert strict.graded() == {"ann": 8, "bob": "missing"}


def test_a_source_never_undoes_what_staff_have_set(strict):
    group(strict, ann="A")
    assert group(strict, "Canvas", ann="", bob="B") == []
    assert [who for who, _ in group(strict, "Canvas", ann="B", bob="")] == ["ann"]
    assert [each.group for each in strict.standings().values()] == ["A", ""]


def test_dropped_and_excused_students_never_get_a_zero(strict):
    strict.roster("id\ncy\n")
    strict.collect({blackboard(id, at(1)): work() for id in ("ann", "cy")})
    strict.grade()
    enrolment.set_dropped(strict.record, strict.record.find("cy"), True)
    excusals.set_excused(strict.record, "hw", {strict.record.find("bob"): True})
    assert strict.exported(zero=["missing"]) == {"ann": "8", "bob": ""}
    enrolment.set_dropped(strict.record, strict.record.find("cy"), False)
    assert strict.finals() == {"ann": 8, "bob": "excused", "cy": 8}


def hand_in_earlier(staff, files):
    """An assignment that was due on 20 November."""
    shutil.copytree(staff.root / "source/hw", staff.root / "source/zero")
    deadlines.set_deadline(staff.record, "zero", at(20).replace(month=11))
    collect.collect_download(staff.record, "zero", staff.file(zipped(files), ".zip"))


def test_slip_days_are_one_budget_for_the_term(strict):
    strict.configure("c.LatePolicy.slip_days = 3")
    hand_in_earlier(strict, {blackboard("ann", at(21, 13).replace(month=11)): work()})
    strict.collect({blackboard(id, at(3, 11)): work() for id in ("ann", "bob")})
    assert strict.graded() == {"ann": 7.2, "bob": 8}
    assert [(each.slip_days, each.slip_days_left) for each in strict.standings().values()] == [(1, 0), (2, 1)]
    deadlines.extend(strict.record, "zero", "ann", at(21).replace(month=11))
    assert strict.finals()["ann"] == 8


def test_slip_days_that_an_earlier_assignment_may_have_used_hold_the_score(strict):
    strict.configure("c.LatePolicy.slip_days = 1")
    hand_in_earlier(strict, {"ann/hw.ipynb": work(), "bob/hw.ipynb": work()})
    strict.collect({blackboard("ann", at(2)): work(), blackboard("bob", at(1)): work()})
    assert strict.graded() == {"ann": "held", "bob": 8}


def test_a_sheet_of_extensions_and_accommodations(strict):
    strict.collect({blackboard(id, at(4)): work() for id in ("ann", "bob")})
    sheet = "Requests\n\nID;Assignment;Due;Extra Days;Slip days\nANN;HW;3 Dec 2025 12:00;;\nbob;;;1,0;1\n"
    assert extensions.import_sheet(strict.record, strict.file(sheet)) == []
    assert strict.graded() == {"ann": 7.2, "bob": 7.2}
    entries = strict.entries()
    with pytest.raises(Refusal, match=r"(?s)row 3: zed is not on the roster.*row 4: Cannot take"):
        extensions.import_sheet(strict.record, strict.file("id,due\nann,none\nzed,none\nbob,soon\n"), "hw")
    assert strict.entries() == entries


def test_nobody_gets_a_zero_before_their_own_deadline(strict):
    strict.collect({blackboard("ann", at(1)): work()})
    strict.grade()
    strict.due(at(1).replace(year=2099), "bob")
    assert strict.exported(zero=["missing"]) == {"ann": "8", "bob": ""}


def test_extra_days_are_added_to_a_deadline_from_the_lms(strict):
    key = strict.record.find("ann")
    enrolment.accommodate(strict.record, key, 2, None)
    extensions.set_extensions(strict.record, "hw", {key: at(5)}, "Canvas")
    assert strict.standings()["ann"].due == at(7)
    strict.due(at(5), "bob")
    enrolment.accommodate(strict.record, strict.record.find("bob"), 2, None)
    assert strict.standings()["bob"].due == at(5)


def test_a_groups_one_page_holds_nothing_that_is_one_members_own(strict):
    group(strict, ann="A", bob="A")
    strict.collect({"Ann Lee_7_assignsubmission_file/hw.ipynb": work(why="Signs.")})
    strict.grade()
    strict.mark(1, "For you all.")
    give_comment(strict.record, "hw", "ann", "test_double", "Get well soon.")
    give_extra_credit(strict.record, "hw", "ann", "why", 0.25, "kind")
    excusals.set_excused(strict.record, "hw", {strict.record.find("ann"): True})
    with zipfile.ZipFile(return_feedback(strict.record, "hw").archive) as archive:
        [page] = (archive.read(name).decode() for name in archive.namelist())
    assert "For you all." in page and not any(own in page for own in ("Get well", "0.25", "excused"))


def test_a_move_between_groups_changes_nobodys_work_silently(strict):
    strict.roster("id\ncy\ndee\n")
    group(strict, ann="A", cy="A", bob="B", dee="B")
    strict.collect({blackboard("ann", at(1, 11)): work(WRONG), blackboard("bob", at(1, 10)): work()})
    assert strict.graded() == {"ann": 0, "bob": 8, "cy": 0, "dee": 8}
    group(strict, ann="B")
    assert set(strict.graded().values()) == {"held"}
    choose_attempt(strict.record, "hw", "bob", 1)
    choose_attempt(strict.record, "hw", "cy", 1)
    assert strict.graded() == {"ann": 8, "bob": 8, "cy": 0, "dee": 8}


def test_a_new_member_gets_the_groups_overrides_and_its_time(strict):
    group(strict, ann="A")
    strict.collect({blackboard("ann", at(3)): work(WRONG)})
    strict.grade()
    override_question(strict.record, "hw", "ann", "test_double", 6, "nearly")
    deadlines.set_handed_in(strict.record, "hw", "ann", at(1))
    group(strict, bob="A")
    assert strict.graded() == {"ann": 6, "bob": 6}


def test_work_that_a_merge_brings_reaches_the_group(strict):
    group(strict, ann="A", bob="A")
    (strict.root / "submitted/alee/hw").mkdir(parents=True)
    (strict.root / "submitted/alee/hw/hw.ipynb").write_bytes(work())
    merge(strict.record, "alee", "ann", force=True)
    assert strict.standings()["bob"].attempt


def test_a_dropped_students_row_in_a_sheet_is_left_alone(strict):
    strict.collect({blackboard(id, at(1)): work() for id in ("ann", "bob")})
    strict.grade()
    enrolment.set_dropped(strict.record, strict.record.find("bob"), True)
    sheet = strict.sheet("id,name,hw\nann,Ann Lee,\nbob,Bob Ray,3\n")
    assert sheet.is_complete and sheet.content.decode().split()[-3:] == ["Lee,8", "bob,Bob", "Ray,3"]
