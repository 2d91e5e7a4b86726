"""Marking by hand, alone and beside others."""

import contextlib

import pytest

from autograder.model.errors import Refusal
from autograder.workflow.feedback import return_feedback
from autograder.workflow.mark import MarkingSession
from autograder.workflow.override import override_question, override_total
from tests import notebooks as nb
from tests.staff import CELLS, at, blackboard, work


@pytest.fixture
def alike(strict):
    """Ann and Bob have written the same."""
    strict.collect({blackboard(student, at(1)): work(why="Signs.", note=student) for student in ("ann", "bob")})
    strict.grade()
    return strict


def session(staff, **options):
    return contextlib.closing(MarkingSession(staff.record, "hw", **options))


def test_nothing_given_to_one_student_by_name_reaches_another(alike):
    alike.formgrader("ann", "why", score=0, comment="See me.")
    with session(alike) as marking:
        assert (marking.inherited, marking.comments["hw/why"]) == (0, [])
    assert alike.finals() == {"ann": 8, "bob": "not yet marked"} and alike.comments("bob") == []


def test_a_personal_comment_survives_marking_and_stays_personal(alike):
    alike.formgrader("ann", "why", comment="See me.")
    with session(alike) as marking:
        for answer in marking.answers:
            marking.give(answer, 2, f"{answer.comment}\nGood.".strip())
    assert (alike.comments("ann"), alike.comments("bob")) == (["See me.\nGood."], ["Good."])
    with session(alike, again=True) as marking:
        assert marking.comments["hw/why"] == ["Good."]


def test_an_identical_answer_gets_a_blind_mark_but_no_comment(alike):
    assert len(alike.mark(1, "Say more.").answers) == 1
    alike.roster("id\ncy\n")
    alike.collect({blackboard("cy", at(1)): work(why="Signs.  \n")})
    alike.grade()
    assert alike.mark(0).inherited == 1
    assert alike.finals() == {"ann": 9, "bob": 9, "cy": 9} and alike.comments("cy") == []


def test_two_markers_never_get_the_same_answer(alike):
    with session(alike) as first, session(alike) as second:
        assert first.claim(first.answers[0]) and not second.claim(second.answers[0])
        first.give(first.answers[0], 2)
        first.close()
        assert not second.claim(second.answers[0])
    assert alike.finals() == {"ann": 10, "bob": 10}


def test_a_mark_is_not_saved_over_what_changed_while_it_was_on_screen(alike):
    with session(alike) as marking:
        assert marking.claim(marking.answers[0])
        alike.formgrader("ann", "why", score=1)
        alike.collect({blackboard("bob", at(1, 13)): work(why="No idea.")})
        alike.grade()
        assert marking.give(marking.answers[0], 2) == 2
    assert alike.finals() == {"ann": 9, "bob": "not yet marked"}


def test_undoing_a_mark_flags_the_outdated_one_again(alike):
    alike.mark(2)
    alike.collect({blackboard("bob", at(1, 13)): work()})
    alike.grade()
    with session(alike) as marking:
        marking.give(marking.answers[0], None)
        assert alike.finals()["bob"] == 7.2
        marking.undo(marking.answers[0])
    assert alike.finals()["bob"] == "not yet marked"


def test_overrides(alike):
    assert override_question(alike.record, "hw", "ann", "why", 1.5, "asked").final_score == 9.5
    assert override_total(alike.record, "hw", "bob", 3, "copied").final_score == 3
    assert not alike.mark(2).answers
    assert override_total(alike.record, "hw", "bob", None, "cleared").status == "not yet marked"
    for question, score, reason, said in (
        ("why", 3, "x", "the 2 points"),
        ("how", 1, "x", "test_double, why"),
        ("why", 1, " ", "reason"),
    ):
        with pytest.raises(Refusal, match=said):
            override_question(alike.record, "hw", "ann", question, score, reason)


def test_taking_an_override_back_restores_the_mark_beneath_it(alike):
    alike.mark(2)
    for score, final in ((1, 9), (0, 8), (None, 10), (None, 10)):
        assert override_question(alike.record, "hw", "ann", "why", score, "asked").final_score == final


@pytest.mark.parametrize("score", [3, -1, None])
def test_a_mark_must_fit_its_question(alike, score):
    with pytest.raises(Refusal, match="between 0 and the 2 points"):
        alike.mark(score)


def test_a_task_that_is_done_in_a_file_is_not_the_same_answer_as_none(strict):
    nb.write(strict.root / "source/hw/hw.ipynb", nb.notebook([*CELLS, nb.task("report", "Write report.txt")]))
    strict.collect(
        {
            blackboard("ann", at(1)): work(),
            blackboard("ann", at(1), "report.txt"): "Mine.",
            blackboard("bob", at(1)): work(),
        }
    )
    strict.grade()
    assert len(strict.mark(2).answers) == 2


def test_a_student_whose_only_score_is_an_override_gets_a_page(strict):
    strict.collect({blackboard("ann", at(1)): work()})
    strict.grade()
    override_total(strict.record, "hw", "bob", 5, "oral exam")
    assert return_feedback(strict.record, "hw").pages == 2
    assert "set your final score by hand" in (strict.course.feedback("hw", "bob") / "hw.html").read_text()
