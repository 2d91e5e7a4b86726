"""Marks that are made of a rubric's items, and what happens to them when the rubric or the points change."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.rubric import guides
from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.model.rubric import Item, Rubric
from autograder.workflow.corrections.override import override_question, override_total
from autograder.workflow.marking.points import set_points
from autograder.workflow.marking.rubrics import add_item, change_item, new_item, set_deducting
from tests import notebooks as nb
from tests.staff import at, blackboard, work

WHY = "hw/why"


def write_rubric(staff, text):
    (staff.root / "reference/hw").mkdir(parents=True, exist_ok=True)
    (staff.root / "reference/hw/rubric.toml").write_text(text)


def items(staff):
    return staff.board().rubric(WHY).items


@pytest.fixture
def graded(strict):
    write_rubric(strict, 'why.items = [[1, "Names signs."], [1, "Names size."], [-0.5, "Too long."]]')
    strict.collect({blackboard(student, at(1)): work(why=student) for student in ("ann", "bob")})
    strict.grade()
    return strict


def give(staff, student, *places, score=None):
    deducts = staff.board().rubric(WHY).deducts
    ids = tuple(items(staff)[place].id for place in places)
    return staff.give(staff.board().answer_of(WHY, staff.record.find(student)), score, items=ids, deducts=deducts)


def change_source(staff, points):
    book = nb.read(staff.root / "source/hw/hw.ipynb")
    nb.find(book, "why")["metadata"]["nbgrader"]["points"] = points
    nb.write(staff.root / "source/hw/hw.ipynb", book)
    return staff.graded()


def in_formgrader(staff):
    with staff.nbgrader() as book:
        rows = [book.find_grade("why", "hw", "hw", student) for student in ("ann", "bob")]
        return [(row.manual_score, row.max_score) for row in rows]


def test_a_changed_item_changes_every_mark_that_used_it(graded):
    give(graded, "ann", 0, 1, 2), give(graded, "bob", 1)
    assert graded.finals() == {"ann": 9.5, "bob": 9}
    board = graded.board()
    change_item(graded.record, "hw", WHY, items(graded)[1], replace(items(graded)[1], points=0.75))
    assert in_formgrader(graded) == [(1.25, 2), (0.75, 2)]
    assert graded.exported() == {"ann": "9.25", "bob": "8.75"}
    board.refresh(graded.record)
    assert sorted(answer.scored.score for answer in board.answers(WHY)) == [0.75, 1.25]


def test_a_mark_that_loses_its_last_item_waits_and_is_no_zero(graded):
    give(graded, "ann", 0, 1), give(graded, "bob", 1)
    gone, answer = items(graded)[1], graded.to_mark(again=True)[0]
    change_item(graded.record, "hw", WHY, gone, None)
    assert graded.finals() == {"ann": 9, "bob": "not yet marked"}
    with pytest.raises(Refusal, match="no longer in the rubric"):
        graded.give(answer, items=(gone.id,))
    give(graded, "bob", 0)
    assert graded.finals() == {"ann": 9, "bob": 9}


def test_an_item_is_not_changed_over_a_colleagues_change(graded):
    shown = items(graded)[0]
    change_item(graded.record, "hw", WHY, shown, replace(shown, points=2))
    with pytest.raises(Refusal, match="changed or deleted this item in the meantime"):
        change_item(graded.record, "hw", WHY, shown, replace(shown, comment="Signs."))


def test_points_changed_in_the_source_scale_marks_by_the_rubric_and_set_typed_ones_aside(graded):
    give(graded, "ann", 0, 1, 2), give(graded, "bob", 0, 1), give(graded, "bob", score=1)
    assert change_source(graded, 4) == {"ann": 11, "bob": "not yet marked"}
    assert change_source(graded, 2) == {"ann": 9.5, "bob": 9}


def test_points_changed_in_the_app_keep_every_share_and_run_nothing(graded):
    give(graded, "ann", 0, 1, 2)
    override_question(graded.record, "hw", "bob", "why", 0.5, "asked")
    set_points(graded.record, "hw", WHY, 2, 1)
    assert graded.finals() == {"ann": 8.75, "bob": 8.25} and in_formgrader(graded) == [(0.75, 1), (0.25, 1)]
    assert not graded.grade().ran
    carried = {student: each.result for student, each in graded.standings().items()}
    graded.grade(force=True)
    assert {student: each.result for student, each in graded.standings().items()} == carried
    with pytest.raises(Refusal, match="points to 1 in the meantime"):
        set_points(graded.record, "hw", WHY, 2, 3)


def test_points_changed_before_marking_scale_the_written_rubric(graded):
    set_points(graded.record, "hw", WHY, 2, 0.5)
    assert [item.points for item in items(graded)] == [0.25, 0.25, -0.125]
    assert not graded.board().is_file_overruled(WHY)


def test_the_file_counts_until_marking_begins_and_a_later_change_is_noticed(graded):
    write_rubric(graded, 'why.items = [[-1, "Vague."], [0, "Fine."]]')
    give(graded, "ann", 1), give(graded, "bob", 0)
    assert not graded.board().is_file_overruled(WHY)
    write_rubric(graded, 'why.items = [[-2, "Vague."], [0, "Fine."]]')
    assert graded.board().is_file_overruled(WHY) and graded.finals() == {"ann": 10, "bob": 9}


def test_the_way_of_counting_changes_only_before_it_is_used(graded):
    write_rubric(graded, '[why]\nlevels = [[2, "Good."], [1, "Thin."], [0, "No."]]\nitems = [[-0.5, "Too long."]]')
    set_deducting(graded.record, "hw", WHY, True)
    assert [item.points for item in items(graded)] == [0, -1, -2, -0.5]
    give(graded, "ann", 1)
    with pytest.raises(Refusal, match="cannot switch between adding and deducting"):
        set_deducting(graded.record, "hw", WHY, False)
    assert graded.finals()["ann"] == 9


@pytest.mark.parametrize(
    ("points", "comment", "said"),
    [
        (3, "Much.", "worth 3 of"),
        (float("nan"), "Odd.", "worth nan"),
        (1, " ", "needs a comment"),
        (1, "Too long.", "same"),
    ],
)
def test_a_faulty_item_is_refused(graded, points, comment, said):
    with pytest.raises(Refusal, match=said):
        add_item(graded.record, "hw", WHY, new_item(points, comment))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('how = "x"', "how is not the id of a cell"),
        ('why.item = [[1, "x"]]', "unknown field"),
        ('why.items = [[5, "x"]]', "worth 5"),
    ],
)
def test_a_faulty_file_is_refused(graded, text, said):
    write_rubric(graded, text)
    with pytest.raises(Refusal, match=said):
        items(graded)


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=6), st.booleans(), st.floats(0.5, 50))
def test_a_score_stays_within_the_points_and_keeps_its_share(worths, deducts, points):
    rubric = Rubric(tuple(Item(str(place), worth, "") for place, worth in enumerate(worths)), 3, deducts)
    ids = [item.id for item in rubric.items]
    assert 0 <= rubric.score(ids) <= 3
    assert rubric.scaled_to(points).score(ids) / points == pytest.approx(rubric.score(ids) / 3, abs=1e-5)


def test_a_mark_has_at_most_one_level(graded):
    write_rubric(graded, '[why]\nlevels = [[2, "Good."], [1, "Thin."]]\nitems = [[-0.5, "Too long."]]')
    with pytest.raises(Refusal, match="only one"):
        give(graded, "ann", 0, 1)
    give(graded, "ann", 1, 2)
    assert graded.finals()["ann"] == 8.5


def test_a_mark_that_loses_its_level_waits(graded):
    write_rubric(graded, '[why]\nlevels = [[2, "Good."], [1, "Thin."]]\nitems = [[-0.5, "Too long."]]')
    give(graded, "ann", 0, 2), give(graded, "bob", 1, 2)
    level = items(graded)[0]
    change_item(graded.record, "hw", WHY, level, None)
    assert graded.finals() == {"ann": "not yet marked", "bob": 8.5}
    board = graded.board()
    add_item(graded.record, "hw", WHY, level, was_deleted=True)
    board.refresh(graded.record)
    assert graded.finals()["ann"] == 9.5 and not board.submissions_left()


def test_items_that_were_chosen_before_the_counting_was_switched_are_refused(graded):
    answer, ids = graded.to_mark()[0], (items(graded)[0].id,)
    set_deducting(graded.record, "hw", WHY, True)
    with pytest.raises(Refusal, match="changed how the rubric's items are counted"):
        graded.give(answer, items=ids)


def test_a_final_score_by_hand_is_held_when_the_points_change(graded):
    override_total(graded.record, "hw", "ann", 10, "oral exam")
    set_points(graded.record, "hw", WHY, 2, 12)
    assert graded.finals()["ann"] == "held"
    assert override_total(graded.record, "hw", "ann", 20, "oral exam").final_score == 20


def test_the_mark_beneath_an_override_keeps_its_share_too(graded):
    give(graded, "ann", score=0.5)
    override_question(graded.record, "hw", "ann", "why", 2, "asked")
    set_points(graded.record, "hw", WHY, 2, 4)
    assert override_question(graded.record, "hw", "ann", "why", None, "a slip").final_score == 9
    set_points(graded.record, "hw", WHY, 4, 2)
    assert graded.finals()["ann"] == 8.5


def test_a_rubric_of_deductions_has_an_item_for_full_marks(graded):
    write_rubric(graded, 'why.items = [[-1, "Vague."]]')
    give(graded, "ann", 0), give(graded, "bob", 1)
    assert graded.finals() == {"ann": 10, "bob": 9}


def test_the_model_answer_has_its_saved_output_and_no_markers(graded):
    book = nb.read(graded.root / "source/hw/hw.ipynb")
    output = {"output_type": "stream", "name": "stdout", "text": "4"}
    source = "### BEGIN SOLUTION\nprint(4)\n### END SOLUTION"
    nb.find(book, "why").update(cell_type="code", source=source, outputs=[output], execution_count=1)
    nb.write(graded.root / "source/hw/hw.ipynb", book)
    model = guides(graded.course, load_assignment(graded.course, "hw"))[WHY].model
    assert (model["source"], model["outputs"]) == ("print(4)", [output])
