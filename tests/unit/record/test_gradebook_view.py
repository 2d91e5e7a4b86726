"""nbgrader's tables show the record, and what a person changes there is read in."""

import contextlib
import sqlite3
from datetime import timedelta

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.views.history import history_of
from tests.staff import ALSO_RIGHT, WRONG, RememberingPool, at, blackboard, work


@pytest.fixture
def graded(strict):
    strict.collect({blackboard("ann", at(3)): work(why="Signs.")})
    strict.grade()
    return strict


def test_formgrader_shows_the_same_total(graded):
    graded.mark(2)
    graded.due(at(2), "ann")
    with graded.nbgrader() as book:
        submission = book.find_submission("hw", "ann")
        assert (submission.score - submission.late_submission_penalty, submission.duedate) == (9, at(2))
    assert graded.finals()["ann"] == 9


def test_an_edit_is_for_the_answer_that_formgrader_showed(graded):
    graded.collect({blackboard("ann", at(4)): work(ALSO_RIGHT, "No idea.")})
    graded.formgrader("ann", "why", score=2)
    graded.formgrader("ann", "double", comment="Neat.")
    assert graded.graded()["ann"] == "not yet marked" and graded.comments("ann") == []
    with graded.nbgrader() as book:
        grade = book.find_grade("why", "hw", "hw", "ann")
        assert (grade.manual_score, grade.needs_manual_grade) == (None, True)
        assert book.find_comment("double", "hw", "hw", "ann").manual_comment is None
    assert "comment on double of attempt 1: 'Neat.'" in [
        event.what for event in history_of(graded.record, "ann").events
    ]


def test_extra_credit_does_not_outlive_its_answer(graded):
    graded.formgrader("ann", "test_double", extra=2)
    graded.collect({blackboard("ann", at(4)): work(WRONG)})
    assert "extra credit on Doubling" in graded.grade().for_terminal[0][1]
    graded.mark(None)
    assert graded.finals()["ann"] == 0


def test_extensions_keep_their_dates_when_the_deadline_moves_in_either_place(graded):
    graded.mark(2)
    with graded.nbgrader() as book:
        book.find_submission("hw", "ann").extension = timedelta(days=2)
    graded.due(at(20))
    with graded.nbgrader() as book:
        book.update_or_create_assignment("hw", duedate=at(2))
    assert [standing.due for standing in graded.standings().values()] == [at(3), at(2)]
    with graded.nbgrader() as book:
        assert book.find_submission("hw", "ann").duedate == at(3)


def test_students_are_added_changed_and_removed_through_nbgrader(graded):
    with graded.nbgrader() as book:
        book.add_student("cy", last_name="Young")
        book.find_student("ann").last_name = "Li"
        book.remove_student("bob")
    assert {id: standing.person.name for id, standing in graded.standings().items()} == {"ann": "Ann Li", "cy": "Young"}


def test_rows_that_nbgrader_deletes_are_rebuilt_with_their_marks(graded):
    graded.mark(1)
    with graded.nbgrader() as book:
        book.remove_assignment("hw")
    assert graded.graded()["ann"] == 7.2
    with graded.nbgrader() as book:
        assert (book.find_submission("hw", "ann").score, book.find_assignment("hw").duedate) == (9, at(1))


def test_a_locked_gradebook_says_so(staff):
    staff.configure("c.CourseDirectory.db_url = 'sqlite:///gradebook.db?timeout=0.05'")
    staff.roster()
    with contextlib.closing(sqlite3.connect(staff.root / "gradebook.db", isolation_level=None)) as other:
        other.execute("begin immediate")
        with pytest.raises(Refusal, match=r"is locked\. Another program"):
            staff.due(at(1))


def test_a_gradebook_of_a_later_version_is_left_alone(staff):
    staff.roster()
    with contextlib.closing(sqlite3.connect(staff.root / "gradebook.db")) as database, database:
        database.execute("update autograder_version set version = 99")
    with pytest.raises(Refusal, match="format version 99"):
        staff.due(at(1))


def test_an_edit_outlasts_the_emptying_of_the_autograded_folder(graded):
    """`nbgrader autograde --force` does that before it calls the bridge."""
    graded.mark(2)
    graded.formgrader("ann", "why", score=0.5, comment="Thin.")
    (graded.course.autograded("hw", "ann") / "hw.ipynb").rename(graded.course.autograded("hw", "ann") / "data.csv")
    assert graded.graded()["ann"] == 6.8 and graded.comments("ann") == ["Thin."]


def test_a_mark_that_stock_nbgrader_has_flagged_is_set_aside(graded):
    graded.formgrader("ann", "why", score=2, comment="Well argued.")
    for folder in (graded.course.submitted("hw", "ann"), graded.course.autograded("hw", "ann")):
        (folder / "hw.ipynb").write_bytes(work(why="No idea."))
    with graded.nbgrader() as book:
        book.find_grade("why", "hw", "hw", "ann").needs_manual_grade = True
    assert graded.graded()["ann"] == "not yet marked" and graded.comments("ann") == []


def test_an_extension_in_nbgrader_waits_for_a_deadline(staff):
    staff.collect({blackboard("ann", at(3)): work()})
    staff.grade()
    with staff.nbgrader() as book:
        book.find_submission("hw", "ann").extension = timedelta(days=2)
    staff.grade()
    staff.due(at(1))
    assert staff.standings()["ann"].due == at(3)


@pytest.mark.parametrize("score", [40, -2])
def test_an_impossible_mark_is_listed(graded, score):
    graded.formgrader("ann", "why", score=score)
    assert "not between 0 and its 2 points" in graded.grade().for_terminal[0][1] and not graded.sheet().is_complete
    graded.mark(2)
    assert graded.sheet().is_complete


def test_rebuilding_autograded_moves_no_score(graded, monkeypatch):
    graded.mark(2)
    (graded.course.autograded("hw", "ann") / "hw.ipynb").write_bytes(work(WRONG))
    submit = RememberingPool.submit  # as if a library had changed since
    monkeypatch.setattr(
        RememberingPool, "submit", lambda *call: submit(*call[:3], *({"hw.ipynb": work(WRONG)} for _ in call[3:]))
    )
    assert "got 0 points. Its earlier score still counts" in graded.grade().for_terminal[0][1]
    assert graded.finals()["ann"] == 8 and not graded.grade().ran


def test_the_history_shows_that_an_earlier_result_applies_again(graded):
    source = graded.root / "source/hw/hw.ipynb"
    first = source.read_text()
    for text in (first.replace("== 4", "== 2 + 2"), first):
        source.write_text(text)
        graded.grade()
    last = history_of(graded.record, "ann").events[-1]
    assert (last.what, last.why) == ("attempt 1 was graded: 8 automatic points", "the earlier result applies again")
