"""What becomes of marks and their copies when the original, the rubric or the points change."""

import pytest

from autograder.record.facts import Judged, Kind
from autograder.workflow.corrections.override import give_comment, override_question
from autograder.workflow.marking.marks import Mark, give
from autograder.workflow.marking.points import set_points
from autograder.workflow.marking.rubrics import add_item, change_item, new_item, set_deducting
from tests.staff import at, blackboard, work
from tests.unit.workflow.test_rubrics import WHY, change_source, items


def hand_in(staff, hour, student, why="Size."):
    staff.collect({blackboard(student, at(1, hour)): work(why=why, note=f"{student}{hour}")})


def answer_of(staff, student):
    return staff.board().answer_of(WHY, staff.record.find(student))


def give_personally(staff, student, score):
    key = staff.record.find(student)
    give(staff.record, "hw", WHY, {key: answer_of(staff, student).students[key]}, Mark(score, is_personal=True))


@pytest.fixture
def one(strict):
    hand_in(strict, 1, "ann")
    strict.grade()
    return strict


@pytest.fixture
def copied(one):
    """Ann has 0.5, and Bob has a copy of that."""
    one.mark(0.5)
    hand_in(one, 2, "bob")
    one.grade()
    assert one.pass_marks_on() == 1
    return one


def test_a_copy_follows_after_the_points_have_changed(copied):
    give_comment(copied.record, "hw", "bob", "why", "Welcome.")
    set_points(copied.record, "hw", WHY, 2, 4)
    copied.give(answer_of(copied, "ann"), 4)
    assert copied.finals() == {"ann": 12, "bob": 12}


def test_a_copy_is_taken_back_while_a_resubmission_waits_to_be_graded(copied):
    hand_in(copied, 3, "bob")
    copied.give(answer_of(copied, "ann"), 2)
    assert copied.graded()["bob"] == "not yet marked"
    assert copied.pass_marks_on() == 1 and copied.finals()["bob"] == 10


def test_a_copy_beneath_an_override_is_taken_back(copied):
    override_question(copied.record, "hw", "bob", "why", 1, "asked")
    copied.give(answer_of(copied, "ann"), 2)
    assert copied.finals()["bob"] == 9
    assert override_question(copied.record, "hw", "bob", "why", None, "a slip").final_score is None


@pytest.mark.parametrize("cy_resubmits", [True, False])
def test_a_copy_of_two_originals_follows_only_if_those_that_remain_agree(one, cy_resubmits):
    one.roster("id\ncy\n")
    hand_in(one, 1, "cy")
    one.grade(), one.mark(0.5), hand_in(one, 2, "bob"), one.grade(), one.pass_marks_on()
    for student in ("bob", "cy"):
        give_comment(one.record, "hw", student, "why", "Welcome.")
    if cy_resubmits:
        hand_in(one, 3, "cy", "Other."), one.grade()
    one.give(answer_of(one, "ann"), 2)
    assert one.finals()["bob"] == (10 if cy_resubmits else "not yet marked")


def test_a_personal_mark_leaves_the_copy_alone(copied):
    give_personally(copied, "ann", 2)
    assert copied.finals() == {"ann": 10, "bob": 8.5}


def test_a_copy_that_is_confirmed_for_one_student_no_longer_follows(copied):
    give_personally(copied, "bob", 0.5)
    copied.give(answer_of(copied, "ann"), 2)
    assert copied.finals() == {"ann": 10, "bob": 8.5}


def test_a_mark_that_lost_its_level_still_waits_when_the_last_level_is_deleted(one):
    levels, slip = items(one), new_item(-0.5, "Notation.")
    add_item(one.record, "hw", WHY, slip)
    one.give(answer_of(one, "ann"), items=(levels[0].id, slip.id))
    for level in levels:
        change_item(one.record, "hw", WHY, level, None)
    assert one.finals()["ann"] == "not yet marked"


def test_a_deleted_item_comes_back_at_the_present_points_and_way_of_counting(one):
    half = items(one)[1]
    change_item(one.record, "hw", WHY, half, None)
    set_deducting(one.record, "hw", WHY, True)
    set_points(one.record, "hw", WHY, 2, 4)
    add_item(one.record, "hw", WHY, half, was_deleted=True)
    assert (items(one)[-1].id, items(one)[-1].points) == (half.id, -2)


@pytest.mark.parametrize(
    ("later", "final"),
    [("nothing", 8.5), ("marking", "not yet marked"), ("Formgrader", "not yet marked"), ("an older record", 8.5)],
)
def test_a_typed_mark_returns_with_its_points_unless_another_was_given_meanwhile(one, later, final):
    one.mark(0.5)
    set_points(one.record, "hw", WHY, 2, 4)
    if later == "marking":
        one.give(answer_of(one, "ann"), 4)
    elif later == "Formgrader":
        one.formgrader("ann", "why", 4)
    elif later == "an older record":
        with one.record.assignment("hw") as opened:
            ann = opened.standing(opened.roster.keys["ann"])
            opened.facts.add(ann.key, Judged(Kind.MARK, WHY, ann.scored(WHY).mark.seen, 4))
    one.finals()
    assert change_source(one, 2)["ann"] == final
