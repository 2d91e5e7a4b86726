import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.check import Failure, Option, choice


def credit(answer):
    try:
        choice(answer, right="bd", neutral="f", wrong={letter: Option(letter, "No.") for letter in "ace"})
    except Failure as failure:
        return failure.credit
    return 1


@pytest.mark.parametrize(
    ("answer", "share"),
    [
        ("b, d", 1),
        ("DB", 1),
        ("b and d", 1),
        (["d", "B)"], 1),
        ("b) and d)", 1),
        ("options b and d", 1),
        ("bdf", 1),
        ("b. It stays the same", 0.5),
        ("b", 0.5),
        ("bf", 0.5),
        ("abd", 0.5),
        ("ab", 0),
        ("abcdef", 0),
        ("?", 0),
        (None, 0),
        (3, 0),
        ("bz", 0),
    ],
)
def test_choices(answer, share):
    assert credit(answer) == share


@given(st.sets(st.sampled_from("abcdef")), st.sampled_from("ace"))
def test_a_wrong_tick_never_helps(chosen, wrong):
    assert credit(sorted(chosen | {wrong})) <= credit(sorted(chosen))


def test_a_wrong_letter_gets_its_reply_and_its_name():
    with pytest.raises(Failure) as caught:
        choice("a", right="b", wrong={"a": Option("shifts", "The mean moves too."), "c": Option("scales", "No.")})
    assert (caught.value.message, caught.value.mistakes) == ("The mean moves too.", ("shifts",))


def test_no_answer_is_named_as_such():
    with pytest.raises(Failure) as caught:
        choice("?", right="b", wrong={})
    assert caught.value.mistakes == ("not-answered",)
