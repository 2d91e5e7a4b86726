"""A standing, derived from facts alone."""

import dataclasses

import pytest

from autograder.model.person import Person
from autograder.model.result import Question, Result, Status
from autograder.record.facts import Chosen, Deadline, Extension, Grading, Judged, Kind, Overridden, Retracted, in_force
from autograder.record.judgements import seen_in
from autograder.record.standing import Terms, standing_of
from tests.facts import arrived, entries
from tests.staff import at

TEST = Question("hw", "test", "", 8, 4, False, "return v", cells={"hw/code": "first"})
ESSAY = Question("hw", "why", "", 2, None, True, "Because.")
PLOT = Question("hw", "plot", "", 2, None, True, "plot(data)", output="[picture 1]")
RESULTS = {
    "a": (TEST, ESSAY),
    "same essay": (dataclasses.replace(TEST, answer="return 2 * v", score=8, cells={"hw/code": "second"}), ESSAY),
    "new essay": (TEST, dataclasses.replace(ESSAY, answer="No idea.")),
    "spaced": (TEST, dataclasses.replace(ESSAY, answer="\nBecause.  \n")),
    "blank": (TEST, dataclasses.replace(ESSAY, answer="", score=0)),
    "worth more": (TEST, dataclasses.replace(ESSAY, points=3)),
    "plot": (PLOT,),
    "other plot": (dataclasses.replace(PLOT, output="[picture 2]"),),
}
RESULTS = {name: Result(Status.GRADED, questions=questions) for name, questions in RESULTS.items()}
RESULTS["pdf"] = Result(Status.UNREADABLE, "It is a PDF.")
TERMS = Terms("source", Deadline(at(5)), lambda _, score, due, time: score * (time - due).days / 10)


def handed_in(work, day=1, source="source"):
    return [arrived(work, day=day), Grading(work, source, work, RESULTS[work].status, RESULTS[work].score)]


def given(kind, question, value, cell=None, work="a"):
    return Judged(kind, cell or question.key, seen_in(question, cell or question.key, work), value)


def standing(*facts, terms=TERMS):
    return standing_of("key", Person("ann"), in_force(entries(*facts)), terms, RESULTS)


MARKED = [*handed_in("a"), given(Kind.MARK, ESSAY, 2)]
CASES = {
    "nothing": ([], "missing"),
    "collected": (handed_in("a")[:1], "not graded"),
    "graded by an older source": (handed_in("a", source="old"), "not graded"),
    "unreadable": (handed_in("pdf"), "unreadable"),
    "graded": (handed_in("a"), "not yet marked"),
    "marked": (MARKED, 6),
    "a mark undone": ([*MARKED, given(Kind.MARK, ESSAY, 0), Retracted(4)], 6),
    "a mark follows its answer": ([*MARKED, *handed_in("same essay", 2)], 10),
    "white space is no change": ([*MARKED, *handed_in("spaced", 2)], 6),
    "a mark does not follow another answer": ([*MARKED, *handed_in("new essay", 2)], "not yet marked"),
    "nor a blank, which then needs a look": ([*MARKED, *handed_in("blank", 2)], "not yet marked"),
    "nor other points": ([*MARKED, *handed_in("worth more", 2)], "not yet marked"),
    "nor the same code with another output": (
        [*handed_in("plot"), given(Kind.MARK, PLOT, 2, work="plot"), *handed_in("other plot", 2)],
        "not yet marked",
    ),
    "it counts again with its attempt": ([*MARKED, *handed_in("new essay", 2), Chosen("a")], 6),
    "extra credit": ([*MARKED, given(Kind.EXTRA_CREDIT, TEST, 1)], 7),
    "extra credit for other code": (
        [*MARKED, given(Kind.EXTRA_CREDIT, TEST, 1), *handed_in("same essay", 2)],
        "not yet marked",
    ),
    "an override of a question": ([*MARKED, given(Kind.MARK, TEST, 7)], 9),
    "taken back": ([*MARKED, given(Kind.MARK, TEST, 7), given(Kind.MARK, TEST, None)], 6),
    "late": ([*handed_in("a", 7), given(Kind.MARK, ESSAY, 1)], 4),
    "an extension": ([*handed_in("a", 7), given(Kind.MARK, ESSAY, 1), Extension(at(6))], 4.5),
    "an extension that the class has passed": ([*handed_in("a", 5), given(Kind.MARK, ESSAY, 1), Extension(at(2))], 5),
    "no time": ([*handed_in("blank", None)], "lateness unknown"),
    "a final score, which lateness does not change": ([*handed_in("a", 9), Overridden("a", 7)], 7),
    "a final score for a PDF": ([*handed_in("pdf"), Overridden("pdf", 7)], 7),
    "a final score for no work": ([Overridden(None, 3)], 3),
    "work that comes after it": ([Overridden(None, 3), *handed_in("blank")], "held"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_final_score(case):
    facts, expected = CASES[case]
    derived = standing(*facts)
    assert (derived.status if derived.final_score is None else derived.final_score) == expected


def test_a_comment_on_other_code_is_set_aside_and_holds_nothing_up():
    comment = given(Kind.COMMENT, TEST, "Mind the factor.", "hw/code")
    assert standing(*MARKED, comment).scores[0].comments == {"hw/code": comment}
    after = standing(*MARKED, comment, *handed_in("same essay", 2))
    assert (after.scores[0].comments, after.scores[0].outdated, after.final_score) == ({}, (comment,), 10)


@pytest.mark.parametrize(
    ("deadline", "lacks"),
    [(None, True), (Deadline(None), True), (Deadline(None, True), False), (Deadline(at(1)), False)],
)
def test_a_late_policy_misses_its_deadline(deadline, lacks):
    assert dataclasses.replace(TERMS, deadline=deadline).lacks_deadline is lacks
    assert not Terms("source", deadline).lacks_deadline
