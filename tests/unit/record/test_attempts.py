"""Which attempt counts, and whether it is late."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.lms.canvas import CANVAS
from autograder.model.person import EXCHANGE, FOLDER
from autograder.record.attempts import attempts_of
from autograder.record.facts import Chosen, Contested, Received
from tests.facts import arrived, entries
from tests.staff import at

ASKED = "a person is asked"
MAIL = arrived("mail", FOLDER)


def canvas(work, number, **more):
    return arrived(work, CANVAS, sequence=number, **more)


def counting(*facts):
    attempts = attempts_of(entries(*facts))
    return ASKED if attempts.is_undecided else attempts.counting and attempts.counting.work


CASES = {
    "the later time": ([arrived("b", day=2), arrived("a", day=1)], "b"),
    "the higher number": ([canvas("b", 9), canvas("a", 5)], "b"),
    "with no order, the one collected last": ([arrived("a", "Moodle"), arrived("b", "Moodle")], "b"),
    "or the one from the later download": (
        [arrived("b", "Moodle", packed=at(2)), arrived("a", "Moodle", packed=at(1))],
        "b",
    ),
    "also where only one came with its worksheet": (
        [arrived("b", "Moodle", packed=at(2)), arrived("a", "Moodle", day=1, sequence=1, packed=at(1))],
        "b",
    ),
    "not an old download whose files were copied since": (
        [arrived(work, "Moodle", packed=at(day)) for day, work in enumerate("aba", 1)],
        "b",
    ),
    "one upload with two contents": ([canvas("mended", 5), canvas("a", 5)], ASKED),
    "new work after a note of what counted": (
        [arrived("a", day=1), Chosen("a", is_firm=False), arrived("b", day=2)],
        "b",
    ),
    "what staff filed by hand": ([canvas("a", 5), MAIL], "mail"),
    "which an older download does not displace": ([canvas("a", 5), MAIL, canvas("old", 4)], "mail"),
    "nor the same download": ([canvas("a", 5), MAIL, canvas("a", 5, is_late=False)], "mail"),
    "an upload that may be older than the mail": ([canvas("a", 5), MAIL, canvas("b", 6)], ASKED),
    "an upload after the mail was collected": ([MAIL, arrived("b", day=21)], "b"),
    "two sources with no common clock": ([arrived("a", EXCHANGE, 1), canvas("b", 5)], ASKED),
    "going back to earlier work": ([arrived("a", day=1), arrived("b", day=2), arrived("a", day=3)], "a"),
    "the choice of staff": ([arrived("a", day=1), arrived("b", day=2), Chosen("a")], "a"),
    "new work after a choice": ([arrived("a", day=1), Chosen("a"), arrived("b", day=2)], ASKED),
    "and another choice": ([arrived("a", day=1), Chosen("a"), arrived("b", day=2), Chosen("b")], "b"),
    "none": ([arrived("a", day=1), Chosen(None), arrived("a", day=2)], None),
    "new work after none": ([arrived("a", day=1), Chosen(None), MAIL], "mail"),
    "two merged records": ([MAIL, arrived("a", FOLDER), Contested()], ASKED),
}


@pytest.mark.parametrize("case", CASES)
def test_which_attempt_counts(case):
    facts, expected = CASES[case]
    assert counting(*facts) == expected


@given(st.permutations([arrived(work, day=day) for day, work in enumerate("abacdb", 1)]))
def test_timed_attempts_may_be_collected_in_any_order(arrivals):
    attempt = attempts_of(entries(*arrivals)).counting
    assert (attempt.work, attempt.handed_in) == ("b", at(2))


@pytest.mark.parametrize(
    ("facts", "due", "is_late"),
    [
        ([arrived("a", day=3)], 2, True),
        ([arrived("a", day=2)], 2, False),
        ([arrived("a", day=1), arrived("a", day=3)], 2, False),
        ([arrived("a", day=3), Received("a", at(1))], 2, False),
        ([canvas("a", 5, is_late=False), Received("a", at(3))], 2, True),
        ([canvas("a", 5, is_late=True)], 2, None),
        ([canvas("a", 5, is_late=False), canvas("a", 6, is_late=True)], 2, False),
        ([MAIL], 2, None),
        ([MAIL], 25, False),  # it was collected before the deadline
        ([MAIL], None, False),
        ([arrived("a", day=1), Received("a", at(1)), MAIL], 2, None),
    ],
)
def test_lateness_is_that_of_the_work(facts, due, is_late):
    assert attempts_of(entries(*facts)).counting.is_late(due and at(due)) is is_late


def test_an_upload_read_again_in_the_right_zone_replaces_its_time():
    attempt = attempts_of(entries(arrived("a", day=1, sequence=7), arrived("a", day=2, sequence=7))).counting
    assert attempt.handed_in == at(2)
