"""The feedback page says what it is for, and its numbers add up."""

import random
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from autograder.model.errors import Refusal
from autograder.model.person import Person
from autograder.model.result import Question, Result, Status, Verdict
from autograder.model.rubric import Item, Rubric
from autograder.pages.feedback import feedback_page
from autograder.record.attempts import Attempts
from autograder.record.facts import Judged, Kind, RubricSet, Seen
from autograder.record.graded_files import GradedFiles
from autograder.record.judgements import Scored, seen_in
from autograder.record.standing import Standing
from autograder.scoring.scoring import score_of_verdicts
from autograder.workflow.corrections.override import override_question
from autograder.workflow.results.feedback import preview_feedback, return_feedback
from tests.staff import LATE_POLICY, RIGHT, WRONG, Staff, at, blackboard, work
from tests.unit.pages.reading import parsed, text_of


@pytest.fixture
def staff(tmp_path):
    staff = Staff(tmp_path, LATE_POLICY)
    staff.roster()
    staff.due(at(2))
    return staff


def hand_in(staff, day, code=RIGHT, why="As $2v$."):
    staff.collect({blackboard("ann", at(day)): work(code, why)})
    staff.grade()


def part(staff, anchor):
    return text_of(str(parsed(preview_feedback(staff.record, "hw", "ann")).find(id=anchor)))


def test_the_preview_is_the_page_that_is_sent_and_names_its_submission(staff):
    hand_in(staff, 1, WRONG)
    hand_in(staff, 3)
    preview = preview_feedback(staff.record, "hw", "ann")
    assert not (staff.root / "feedback").exists()
    return_feedback(staff.record, "hw")
    assert (staff.course.feedback("hw", "ann") / "hw.html").read_bytes() == preview
    for words in ("2 of 2", "3 December 2025, 12:00", "Through Blackboard", "hw.ipynb", "1 day late"):
        assert words in part(staff, "submission")
    assert "Late penalty, 10% of the 8 that you earned −0.8 Total so far7.2 / 10" in part(staff, "sum")


def test_there_is_no_preview_for_a_student_who_would_get_no_page(staff):
    staff.collect({blackboard("ann", at(1)): work()})
    for student, reason in (("ann", "not graded yet"), ("bob", "handed in nothing")):
        with pytest.raises(Refusal, match=reason):
            preview_feedback(staff.record, "hw", student)


def test_only_the_applied_items_are_shown_and_never_the_marker(staff):
    hand_in(staff, 1)
    rubric = Rubric((Item("a", -1.5, "No **reason**"), Item("b", -1, "No example"), Item("c", -1, "Unused")), 2, True)
    with staff.record.assignment("hw") as opened:
        ann = opened.standing(opened.roster.keys["ann"])
        seen = seen_in(ann.scores[1].question, "hw/why", ann.attempt.work)
        opened.facts.add("", RubricSet("hw/why", rubric, rubric))
        opened.facts.add(ann.key, Judged(Kind.MARK, "hw/why", seen, 0, items=("a", "b")), by="Zebedee")
    lines = "starts from full points 2 • No reason −1.5 • No example −1 The mark cannot go below 0 +0.5"
    assert lines in part(staff, "hw/why")
    page = preview_feedback(staff.record, "hw", "ann")
    assert b"Unused" not in page and b"Zebedee" not in page


def test_extra_credit_a_mark_by_hand_and_a_mark_under_review_are_explained(staff):
    hand_in(staff, 1, WRONG)
    override_question(staff.record, "hw", "ann", "test_double", 5, "A private reason")
    staff.formgrader("ann", "test_double", extra=1)
    lines = "question 0 Staff set this mark by hand to 5, instead of the automatic 0 +5 Extra credit from staff +1"
    assert lines in part(staff, "hw/test_double")
    assert b"private reason" not in preview_feedback(staff.record, "hw", "ann")
    hand_in(staff, 2)
    assert "under review" in part(staff, "sum") and "it counts as 8 in your total" in part(staff, "hw/test_double")
    text = text_of(preview_feedback(staff.record, "hw", "ann"))
    assert "Up to 2 more points" in text and "The total includes 8 from marks under review" in text


def random_scored(chance, name):
    points = chance.choice([0, 1, 2.5, 10, 10 / 3])
    by_hand, verdicts = chance.random() < 0.5, ()
    score = chance.choice([None, 0]) if by_hand else chance.uniform(0, points)
    if not by_hand and chance.random() < 0.7:
        shares = [points / 3] * 3
        verdicts = tuple(Verdict("A check.", each, chance.choice([0, each, each * 0.7])) for each in shares)
        score, _ = score_of_verdicts(verdicts, points)
    question = Question("hw", name, "", points, score, by_hand, "answer", verdicts=verdicts)
    value, items, start = chance.choice([None, chance.uniform(0, points)]), (), 0
    if chance.random() < 0.4:
        items = tuple(Item(id, chance.uniform(-points, points), "An item") for id in "abc"[: chance.randint(1, 3)])
        rubric = Rubric(items, points, deducts=chance.random() < 0.5)
        value, start = rubric.score("abc"), rubric.start
    mark = None if value is None else Judged(Kind.MARK, question.key, Seen(""), value)
    outdated = chance.choice([(), (Judged(Kind.MARK, question.key, Seen(""), 1),)])
    return Scored(question, mark, chance.choice([None, None, 1, 1 / 3, -0.5]), {}, outdated, items, start)


def amounts(tags):
    return [Decimal(tag.get_text().split()[0].replace("−", "-")) for tag in tags]


def test_the_numbers_on_the_page_add_up_to_the_score():
    chance, ann = random.Random(14), Person("ann")
    for _ in range(150):
        scores = [random_scored(chance, f"q{number}") for number in range(chance.randint(1, 4))]
        standing = Standing("key", ann, Attempts(), result=Result(Status.GRADED), scores=scores)
        if chance.random() < 0.2:
            standing.override = chance.uniform(0, 10)
        elif chance.random() < 0.5:
            standing.penalties = {"hw": max(standing.earned, 0) * chance.choice([0.1, 1 / 3, 1])}
        page = parsed(feedback_page("hw", standing, GradedFiles(Path("absent"), ann), [], ZoneInfo("UTC")))
        for scored in scores:
            section = page.find(id=scored.question.key)
            score = sum(amounts(section.select("h2 .amount")))
            assert sum(amounts(section.select(".sum .amount"))) == score == Decimal(f"{scored.score or 0:.2f}")
        [total] = amounts(page.select(".total"))
        assert sum(amounts(page.select("#sum .amount"))) == total == Decimal(f"{standing.total:.2f}")
        for line in page.select("li.check:-soup-contains('Rounding')"):  # it must not hide a missing term
            assert abs(sum(amounts(line.select(".amount")))) <= Decimal("0.03")
