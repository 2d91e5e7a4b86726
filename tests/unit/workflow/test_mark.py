"""Marking by hand, alone and beside others."""

import contextlib
import itertools
import random
from dataclasses import replace

import msgspec
import pytest

from autograder.model.errors import Refusal
from autograder.scoring.answers import outputs_shown
from autograder.workflow.corrections.override import override_question, override_total
from autograder.workflow.marking.answers import Selection, usual_comments
from autograder.workflow.marking.claims import Claims
from autograder.workflow.marking.markers import Progress, markers_of, progress_of
from autograder.workflow.marking.marks import undo
from autograder.workflow.marking.order import similar_together
from autograder.workflow.results.feedback import return_feedback
from tests import notebooks as nb
from tests.staff import CELLS, at, blackboard, work


@pytest.fixture
def alike(strict):
    """Ann and Bob have written the same."""
    strict.collect({blackboard(student, at(1)): work(why="Signs.", note=student) for student in ("ann", "bob")})
    strict.grade()
    return strict


WHY = Selection("hw/why")


def claims(staff):
    return contextlib.closing(Claims(staff.record, "hw"))


def offered_comments(staff):
    return usual_comments(staff.board().column("hw/why"))


def test_nothing_given_to_one_student_by_name_reaches_another(alike):
    alike.formgrader("ann", "why", score=0, comment="See me.")
    assert (alike.pass_marks_on(), offered_comments(alike)) == (0, [])
    assert alike.finals() == {"ann": 8, "bob": "not yet marked"} and alike.comments("bob") == []


def test_a_personal_comment_survives_marking_and_stays_personal(alike):
    alike.formgrader("ann", "why", comment="See me.")
    for answer in alike.to_mark():
        alike.give(answer, 2, f"{answer.scored.comment}\nGood.".strip())
    assert (alike.comments("ann"), alike.comments("bob")) == (["See me.\nGood."], ["Good."])
    assert offered_comments(alike) == ["Good."]


def test_an_identical_answer_gets_a_blind_mark_but_no_comment(alike):
    [answer] = alike.to_mark()
    alike.give(answer, 1, "Say more.", user="uma")
    alike.roster("id\ncy\n")
    alike.collect({blackboard("cy", at(1)): work(why="Signs.  \n")})
    alike.grade()
    assert alike.board() and alike.finals()["cy"] == "not yet marked"  # looking changes nothing
    assert alike.pass_marks_on() == 1
    assert alike.finals() == {"ann": 9, "bob": 9, "cy": 9} and alike.comments("cy") == []
    assert alike.standings()["cy"].scores[1].marker == "uma"


def test_two_markers_never_get_the_same_answer(alike):
    boards = alike.board(), alike.board()
    with claims(alike) as first, claims(alike) as second:
        answer = first.take(boards[0], WHY)
        assert len(answer.students) == 2 and second.take(boards[1], WHY) is None
        first.close()
        assert second.take(boards[1], WHY).id == answer.id and first.hold_only([answer.id]) == [answer.id]
        alike.give(answer, 2)
        second.close()
        assert first.take(boards[0], WHY) is None
    assert alike.finals() == {"ann": 10, "bob": 10}


def test_a_board_follows_resubmissions_and_sections(alike):
    board = alike.board()
    alike.roster("id,section\nann,A\nbob,B\n")
    alike.collect({blackboard("bob", at(1, 13)): work(why="No idea.")})
    alike.grade()
    with claims(alike) as own:
        answer = own.take(board, Selection("hw/why", "B"))
    assert board.find_section("b") == "B"
    assert answer.scored.question.answer == "No idea."
    alike.give(answer, 0)
    board.refresh(alike.record)
    assert [progress_of(board.column("hw/why"), each) for each in ("", "A", "B")] == [
        Progress(1, 1),
        Progress(0, 1),
        Progress(1, 0),
    ]
    with pytest.raises(Refusal, match="have graded work: A, B"):
        board.find_section("C")


def test_a_mark_is_not_saved_over_what_changed_while_it_was_on_screen(alike):
    [answer] = alike.to_mark()
    alike.formgrader("ann", "why", score=1)
    alike.collect({blackboard("bob", at(1, 13)): work(why="No idea.")})
    alike.grade()
    assert sorted(alike.give(answer, 2).conflicts.values()) == [
        "nbgrader changed the answer's mark or comment in the meantime, and it now has 1 of 2",
        "the answer or the question has changed",
    ]
    assert alike.finals() == {"ann": 9, "bob": "not yet marked"}


def test_a_mark_that_is_sent_twice_is_recorded_once(alike):
    [answer] = alike.to_mark()
    first, entries = alike.give(answer, 1, "Thin."), alike.entries()
    assert alike.give(answer, 1, "Thin.") == first and alike.entries() == entries


def test_undo_leaves_a_colleagues_later_mark_alone(alike):
    [answer] = alike.to_mark()
    saved = alike.give(answer, 1)
    alike.give(alike.to_mark(again=True)[0], 2, user="uma")
    with pytest.raises(Refusal, match="Nothing was undone, because uma changed"):
        undo(alike.record, "hw", "hw/why", answer.students, saved.versions)
    assert alike.finals() == {"ann": 10, "bob": 10}


def test_undoing_a_mark_flags_the_outdated_one_again(alike):
    alike.mark(2)
    alike.collect({blackboard("bob", at(1, 13)): work()})
    alike.grade()
    [answer] = alike.to_mark()
    saved = alike.give(answer, None)
    assert alike.finals()["bob"] == 7.2
    undo(alike.record, "hw", "hw/why", answer.students, saved.versions)
    assert alike.finals()["bob"] == "not yet marked"


def test_similar_answers_come_together():
    chance = random.Random(1)
    topics = [[f"word{topic}x{number}" for number in range(30)] for topic in range(6)]
    texts = {f"{chance.random()}:{place % 6}": " ".join(chance.sample(topics[place % 6], 15)) for place in range(120)}
    order = similar_together(texts | {"blank:b": ""})
    assert sorted(order) == sorted([*texts, "blank:b"])
    assert len(list(itertools.groupby(key[-1] for key in order))) < 10  # a random order has about 100 runs


@pytest.mark.parametrize(
    ("uma", "harder"),
    [([0, 1] * 6, ["uma"]), ([1, 2, 2, 1, 1, 2] * 2, []), ([0] * 7, []), ([0, 2, 2] * 4, [])],
    ids=["a clear gap", "the same", "too few", "within chance"],
)
def test_who_marks_harder(alike, uma, harder):
    alike.mark(2)
    [model] = alike.to_mark(again=True)

    def marked(number, marker, score):
        mark = msgspec.structs.replace(model.scored.mark, value=score)
        return replace(model, id=str(number), scored=replace(model.scored, mark=mark, marker=marker))

    given = [("tess", score) for score in [1, 2] * 6] + [("uma", score) for score in uma]
    markers = markers_of([marked(number, *each) for number, each in enumerate(given)])
    assert [marker.name for marker in markers if marker.is_harder] == harder
    assert (markers[0].answers, markers[0].mean, markers[1].others) == (12, 1.5, 1.5)


def test_overrides(alike):
    assert override_question(alike.record, "hw", "ann", "why", 1.5, "asked").final_score == 9.5
    assert override_total(alike.record, "hw", "bob", 3, "copied").final_score == 3
    assert not alike.mark(2)
    assert override_total(alike.record, "hw", "bob", None, "cleared").status == "not yet marked"
    for question, score, reason, said in (
        ("why", 3, "x", "maximum of 2 points"),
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
    with pytest.raises(Refusal, match="between 0 and the question's 2 points"):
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
    assert len(strict.mark(2)) == 2


def test_a_student_whose_only_score_is_an_override_gets_a_page(strict):
    strict.collect({blackboard("ann", at(1)): work()})
    strict.grade()
    override_total(strict.record, "hw", "bob", 5, "oral exam")
    assert return_feedback(strict.record, "hw").pages == 2
    assert "set your final score by hand" in (strict.course.feedback("hw", "bob") / "hw.html").read_text()


def test_the_same_code_with_other_rich_output_is_another_answer():
    def shown(html):
        data = {"text/plain": "<IPython.core.display.HTML object>", "text/html": html}
        return outputs_shown([{"outputs": [{"data": data}]}])

    assert shown("<b>1</b>") == shown("<b>1</b>") != shown("<b>2</b>")
    lines = [[{"outputs": [{"data": {"text/plain": f"[<Line2D at {place}>]"}}]}] for place in ("0x7f1a", "0x7f2b")]
    assert outputs_shown(lines[0]) == outputs_shown(lines[1])


def test_an_answer_keeps_its_notebook_when_the_class_is_graded_again(alike):
    board = alike.board()
    alike.grade(force=True)
    with claims(alike) as own:
        assert list(own.take(board, WHY).files.notebooks()) == ["hw"]


@pytest.mark.parametrize(("correction", "finals"), [(None, "not yet marked"), (2, 10)])
def test_the_copy_of_a_mark_follows_when_that_is_undone_or_corrected(alike, correction, finals):
    alike.formgrader("bob", "why", comment="See me.")  # which keeps the two apart

    def anns():
        return alike.board().answer_of("hw/why", alike.record.find("ann"))

    answer = anns()
    saved = alike.give(answer, 0)
    assert alike.pass_marks_on() == 1
    if correction:
        alike.give(anns(), correction)
    else:
        undo(alike.record, "hw", "hw/why", answer.students, saved.versions)
    assert alike.pass_marks_on() == 0 and alike.finals() == {"ann": finals, "bob": finals}


def test_the_same_mark_from_a_colleague_is_no_repeat(alike):
    [answer] = alike.to_mark()
    alike.give(answer, 1)
    assert len(alike.give(answer, 1, user="uma").conflicts) == 2
