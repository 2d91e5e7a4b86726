"""Merging two records, and correcting an id."""

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.corrections.attempts import choose_attempt
from autograder.workflow.corrections.override import override_question
from autograder.workflow.term.deadlines import set_handed_in
from autograder.workflow.term.students import merge, rename
from autograder.workflow.views.history import history_of
from tests.staff import WRONG, at, blackboard, work


def test_work_marks_and_extension_follow_a_corrected_id(strict):
    strict.collect(download := {blackboard("ann", at(3)): work(why="Signs.")})
    strict.grade()
    strict.formgrader("ann", "why", score=2, comment="Good.")
    strict.due(at(3), "ann")
    rename(strict.record, "ann", "alee", "a typo")
    strict.collect(download)
    assert strict.finals() == {"alee": 10, "bob": "missing"} and strict.comments("alee") == ["Good."]
    assert not strict.grade().ran
    with strict.nbgrader() as book:
        assert [student.id for student in book.students] == ["alee", "bob"]
        assert book.find_submission("hw", "alee").score == 10
    assert "a typo" in [event.why for event in history_of(strict.record, "ann").events]


def test_two_ids_can_be_swapped(strict):
    strict.collect({"leeann_1_5_hw.ipynb": work(), "raybob_2_6_hw.ipynb": work(WRONG)})
    strict.grade()
    with pytest.raises(Refusal, match="autograder merge ann bob"):
        rename(strict.record, "ann", "BOB")
    for old, new in (("ann", "spare"), ("bob", "ann"), ("spare", "bob")):
        rename(strict.record, old, new, force=True)
    assert strict.finals() == {"ann": 0, "bob": 8}


@pytest.mark.parametrize(("first", "second"), [("ann", "alee"), ("alee", "ann")])
def test_of_two_merged_records_the_later_attempt_counts_with_its_marks(strict, first, second):
    strict.roster("id,name\nalee,Ann Lee\n")
    strict.collect({blackboard(second, at(2)): work(why="Later.")})
    strict.collect({blackboard(first, at(1)): work(WRONG, "Earlier.")})
    strict.grade()
    strict.formgrader(first, "why", score=1)
    strict.formgrader(second, "why", score=2)
    assert not merge(strict.record, "alee", "ann", force=True).problems
    assert strict.finals() == strict.graded() == {"ann": 9, "bob": "missing"}
    choose_attempt(strict.record, "hw", "alee", 2)
    assert strict.graded()["ann"] == 1


def test_merged_attempts_with_no_order_are_held(strict):
    strict.roster("id,name\nalee,Ann Lee\n")
    strict.collect({"ann/hw.ipynb": work(), "alee/hw.ipynb": work(WRONG)})
    assert "which attempt should count" in merge(strict.record, "alee", "ann", force=True).problems[0][1]
    assert strict.graded()["ann"] == "held"


def test_two_people_are_not_merged_by_a_slip(strict):
    with pytest.raises(Refusal, match="may be two people"):
        merge(strict.record, "bob", "ann")
    merge(strict.record, "bob", "ann", force=True)
    assert list(strict.finals()) == ["ann"]


def test_another_id_tells_namesakes_apart(staff):
    staff.roster("id,name\na,Jane Doe\nb,Jane Doe\n")
    assert not merge(staff.record, "5001", "b").had_record
    assert not staff.collect({"5001-7 - Jane Doe - Dec 1, 2025 926 PM/hw.ipynb": work()}).for_terminal
    assert staff.graded() == {"a": "missing", "b": 8}


def test_a_former_id_is_not_given_to_another_by_a_slip(strict):
    rename(strict.record, "ann", "alee")
    with pytest.raises(Refusal, match="ann is another id of alee"):
        rename(strict.record, "bob", "ann")


def test_namesakes_stay_apart_when_an_id_is_moved_and_a_wrong_merge_can_be_mended(staff):
    staff.roster(sheet := "id,name\nkim1,Alex Kim\nkim2,Alex Kim\n")
    with pytest.raises(Refusal, match="may be two people"):
        merge(staff.record, "kim1", "kim2")
    merge(staff.record, "5001", "kim1")
    merge(staff.record, "5001", "kim2")
    assert {id: each.person.other_ids for id, each in staff.standings().items()} == {"kim1": (), "kim2": ("5001",)}
    merge(staff.record, "kim1", "kim2", force=True)
    with pytest.raises(Refusal, match="--trust-ids"):
        staff.roster(sheet)
    staff.roster(sheet, trust_ids=True)
    assert list(staff.finals()) == ["kim1", "kim2"]


def test_correcting_a_senders_id_makes_no_roster(staff):
    staff.collect({blackboard("nna", at(1)): work()})
    rename(staff.record, "nna", "ann")
    assert not staff.collect({blackboard("bob", at(1)): work(WRONG)}).for_terminal
    staff.roster()
    assert staff.graded() == {"ann": 8, "bob": 0}


def test_the_manuals_steps_mend_a_wrong_merge(strict):
    merge(strict.record, "br42", "bob")
    strict.collect({blackboard("ann", at(2)): work(WRONG), blackboard("bob", at(3)): work(WRONG, note="Bob's")})
    strict.grade()
    strict.due(at(3), "bob")
    override_question(strict.record, "hw", "bob", "test_double", 6, "asked")
    before = strict.finals()
    merge(strict.record, "bob", "ann", force=True)

    strict.roster(trust_ids=True)
    merge(strict.record, "br42", "bob")
    strict.collect({"bob/hw.ipynb": work(WRONG, note="Bob's")})
    set_handed_in(strict.record, "hw", "bob", at(3))
    choose_attempt(strict.record, "hw", "ann", 1)
    strict.grade()
    for student, due, score in (("ann", None, None), ("bob", at(3), 6)):
        strict.due(due, student)
        override_question(strict.record, "hw", student, "test_double", score, "a wrong merge")
    assert strict.finals() == before == {"ann": 0, "bob": 6}
    assert strict.record.find("br42") == strict.record.find("bob") != strict.record.find("ann")
