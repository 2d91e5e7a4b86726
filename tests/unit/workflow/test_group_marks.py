"""One score or comment for a group of wrong answers."""

import dataclasses

import pytest

from autograder.analysis.mistakes import mistake_groups, wrong_answers
from autograder.model.errors import Refusal
from autograder.record.versions import version_of
from autograder.workflow.corrections.override import override_question, override_total
from autograder.workflow.marking.group_marks import (
    GroupMark,
    batches_in,
    give_group_mark,
    plan_group_mark,
    undo_group_mark,
)
from autograder.workflow.results.feedback import return_feedback
from tests.staff import RIGHT, WRONG, Staff, at, blackboard, work

KEY = "hw/test_double"


@pytest.fixture
def staff(tmp_path):
    staff = Staff(tmp_path)
    codes = {"ann": WRONG, "bob": WRONG, "cy": WRONG, "dee": "return v / 0", "eve": RIGHT}
    staff.collect({blackboard(id, at(1)): work(code) for id, code in codes.items()})
    staff.grade()
    return staff


def on_screen(staff, students="ann bob cy", **given):
    """What a page that is opened now would send for the largest group."""
    standings = staff.standings()
    group = mistake_groups(wrong_answers(list(standings.values()))[KEY])[0]
    members = {standings[id].key: version_of(standings[id].scores[0]) for id in students.split()}
    return GroupMark(KEY, group.failure, members, **{"score": 3, "reason": "nearly right"} | given)


def give(staff, mark):
    return {standing.person.id: why for standing, why in give_group_mark(staff.record, "hw", mark).left_alone}


def undo_latest(staff):
    with staff.record.assignment("hw") as opened:
        batch = batches_in(opened)[0]
    return undo_group_mark(staff.record, "hw", batch.id)


def test_it_reaches_the_chosen_only_and_a_plan_changes_nothing(staff):
    mark, entries = on_screen(staff, "ann bob"), staff.entries()
    assert len(plan_group_mark(staff.record, "hw", mark).changes) == 2
    assert staff.entries() == entries
    assert give(staff, mark) == {}
    assert staff.finals() == {"ann": 3, "bob": 3, "cy": 0, "dee": 0, "eve": 8}
    assert staff.entries()[-1].why == "nearly right"


def test_a_comment_on_a_test_cell_outlasts_formgrader_and_regrading_and_reaches_the_feedback(staff):
    give(staff, on_screen(staff, score=None, reason="", comment="Multiply by two."))
    staff.formgrader("ann", "double", comment="Tidy code.")
    staff.grade(force=True)
    return_feedback(staff.record, "hw")
    page = (staff.course.feedback("hw", "ann") / "hw.html").read_text()
    assert "Multiply by two." in page and "Tidy code." in page
    assert (staff.finals()["ann"], staff.comments("bob"), staff.comments("dee")) == (0, ["Multiply by two."], [])


def test_a_comment_is_set_aside_when_the_answer_changes_and_holds_up_no_score(staff):
    give(staff, on_screen(staff, score=None, comment="Multiply by two."))
    staff.collect({blackboard("ann", at(2)): work(RIGHT)})
    assert (staff.graded()["ann"], staff.comments("ann")) == (8, [])
    staff.mark(None)
    assert not staff.standings()["ann"].scores[0].outdated


def test_those_who_changed_behind_the_screen_or_fail_otherwise_are_left_alone(staff):
    mark = on_screen(staff, "ann bob cy dee eve", may_replace=True, may_lower=True)
    staff.collect({blackboard("ann", at(2)): work("return v + 1")})
    staff.grade()
    staff.collect({blackboard("cy", at(2)): work(RIGHT)})
    staff.formgrader("bob", "test_double", score=5)
    left = give(staff, mark)
    assert "have changed since" in left["ann"] and left["ann"] == left["bob"] and "graded again" in left["cy"]
    assert "does not fail in the same way" in left["dee"] and left["dee"] == left["eve"]
    assert staff.finals() == {"ann": 0, "bob": 5, "cy": "not graded", "dee": 0, "eve": 8}


def test_a_mark_is_replaced_and_lowered_only_on_purpose_and_undo_brings_it_back(staff):
    give(staff, on_screen(staff, "bob", score=None, comment="First."))
    override_question(staff.record, "hw", "ann", KEY, 6, "asked")
    mark = on_screen(staff, comment="Second.")
    assert [why for _, why in plan_group_mark(staff.record, "hw", mark).left_alone] == [
        "The answer already has a score of 6 from tess.",
        "The answer already has the comment 'First.'.",
    ]
    with pytest.raises(Refusal, match="lowers the score of 1 student"):
        give(staff, dataclasses.replace(mark, may_replace=True))
    assert give(staff, dataclasses.replace(mark, may_replace=True, may_lower=True)) == {}
    override_question(staff.record, "hw", "cy", KEY, 7, "later")
    batch, changed = undo_latest(staff)
    assert changed == ["cy"]
    assert staff.finals() == {"ann": 6, "bob": 0, "cy": 7, "dee": 0, "eve": 8}
    assert [staff.comments(id) for id in ("ann", "bob", "cy")] == [[], ["First."], []]
    with pytest.raises(Refusal, match="already been undone"):
        undo_group_mark(staff.record, "hw", batch.id)


def test_it_never_settles_what_waits_for_a_person(staff):
    override_total(staff.record, "hw", "ann", 5, "appeal")
    override_total(staff.record, "hw", "bob", 5, "appeal")
    override_question(staff.record, "hw", "cy", KEY, 6, "asked")
    staff.collect({blackboard(id, at(2)): work(f"{WRONG}  # again") for id in ("bob", "cy")})
    staff.grade()
    left = give(staff, on_screen(staff, may_replace=True, may_lower=True))
    assert "set by hand" in left["ann"] and "held" in left["bob"] and "set aside" in left["cy"]


def test_bad_input_is_refused_and_changes_nothing(staff):
    mark, entries = on_screen(staff), staff.entries()
    for change, message in (
        ({"score": 8.5}, "between 0 and"),
        ({"score": float("nan")}, "between 0 and"),
        ({"reason": " "}, "needs a reason"),
        ({"score": None, "comment": " \0"}, "a score, a comment, or both"),
        ({"comment": "x" * 10_001}, "may have 10,000"),
        ({"members": {}}, "No student is chosen"),
        ({"members": {"nobody": ""}}, "Reload"),
    ):
        with pytest.raises(Refusal, match=message):
            give(staff, dataclasses.replace(mark, **change))
    assert staff.entries() == entries
