"""Which wrong answers stand together."""

from autograder.analysis.mistakes import mistake_groups
from autograder.model.person import Person
from autograder.model.result import Fault, Question, Verdict
from autograder.record.attempts import attempts_of
from autograder.record.judgements import Scored
from autograder.record.standing import Standing

PASSED = Verdict("It is quick.", 2, 2)


def wrong(code, *verdicts, feedback=""):
    score = sum(verdict.earned for verdict in verdicts)
    return Scored(Question("hw", "test", "", 6, score, False, code, feedback=feedback, verdicts=verdicts))


def slip(old, new, names=("slip-operator",), elsewhere=""):
    fault = Fault(2, old, "slip-operator", "", elsewhere, f"-     {old}\n+     {new}")
    return wrong(f"def f(v):\n    {old}", Verdict("It is right.", 4, 2, "No.", names, faults=(fault,)), PASSED)


def grouped(*others, **answers):
    standings = [Standing(id, Person(id), attempts_of([]), scores=[each, *others]) for id, each in answers.items()]
    return mistake_groups([(standing, standing.scores[0]) for standing in standings])


def members(groups):
    return sorted((" ".join(each.key for each, _ in group.answers), group.is_one_mistake) for group in groups)


def test_slips_are_grouped_by_their_repair_and_identical_code_stands_once():
    same = slip("return v + 2", "return v * 2")
    groups = grouped(a=slip("return v - 2", "return v * 2"), b=slip("return 2 + w", "return 2 * w"), c=same, d=same)
    assert members(groups) == [("a", True), ("c d b", True)]
    assert [(len(code.answers), code.lines) for code in groups[0].codes] == [(2, ((2, 2),)), (1, ((2, 2),))]


def test_a_named_mistake_is_one_group_whatever_mends_it():
    [group] = grouped(a=slip("return v", "return 2 * v", ("half",)), b=slip("return v / 2", "return v", ("half",)))
    assert (group.title, group.is_one_mistake) == ("half", True)


def test_a_second_mistake_is_never_among_those_with_only_the_first():
    half = Verdict("It is right.", 4, 2, "No.", ("half",))
    groups = grouped(
        a=wrong("x = 1", half, Verdict("It is quick.", 2, 0, "This fails in the same way.", follows=True)),
        b=wrong("x = 1", half, Verdict("It is quick.", 2, 0, "This uses the same function.", follows=True)),
        c=wrong("x = 1", half, Verdict("It is quick.", 2, 0, "Slow.", ("too-slow",))),
        d=wrong("x = 1", half, PASSED),
        e=wrong("x = 2", half, PASSED),
    )
    assert members(groups) == [("a", True), ("b", True), ("c", True), ("d e", False)]
    assert "half and too-slow" in [group.title for group in groups]


def test_without_checks_the_same_program_is_a_group_and_the_rest_are_by_message():
    codes = {
        "a": "def f(v):\n    w = v\n    return w",
        "b": "def f(x):  # mine\n    y=x\n    return (y)",
        "c": "def f(v):\n    w = v\n    return v",
        "d": "def f(" + "(" * 5000,
    }
    answers = {id: wrong(code, feedback=f"A test failed: got {len(code)}.") for id, code in codes.items()}
    groups = grouped(**answers, e=wrong(codes["a"], feedback="A test failed with NameError."))
    assert members(groups) == [("a b", True), ("c d", False), ("e", True)]


def test_a_fault_in_another_answer_is_shown_in_that_answer():
    [verdict, _] = slip("v += 1", "v = v + 1", elsewhere="f").question.verdicts
    [group] = grouped(wrong("def f(v):\n    v += 1"), a=wrong("choice = 'b'", verdict))
    assert (group.codes[0].text, group.codes[0].lines) == ("def f(v):\n    v += 1", ((2, 2),))
