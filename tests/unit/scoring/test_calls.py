import pytest

from autograder.check import Raised
from autograder.scoring.calls import MOST_STOPS, Calls
from tests.unit.scoring.no_kernel import RunInThread


def raised_by(calls, name, *arguments):
    with pytest.raises(Raised) as caught:
        calls.call(name, arguments)
    return caught.value


def test_the_same_call_is_made_once_for_a_cell():
    calls = Calls(RunInThread("seen = []\ndef f(x):\n    seen.append(x)\n    return len(seen)"))
    assert [calls.call("f", (x,)).value for x in (1, 1, 2)] == [1, 1, 2]
    calls.begin({})
    assert calls.call("f", (1,)).value == 3


def test_a_function_that_keeps_hanging_is_given_up_until_the_next_cell():
    run = RunInThread("def f(x): return x or hang()")
    calls = Calls(run)
    for falsy in (0, "", None)[:MOST_STOPS]:
        assert "Does every loop in it end?" in raised_by(calls, "f", falsy).message
    assert "was not tried again" in raised_by(calls, "f", 1).message
    assert run.incidents == ["f ran for more than 5 seconds."] * MOST_STOPS
    calls.begin({})
    assert calls.call("f", (1,)).value == 1


def test_a_lent_function_is_used_and_noted_but_never_answers_for_itself():
    calls = Calls(RunInThread("def f(): return 'own'\ndef g(): return f()"))
    calls.begin({"f": lambda: "lent"})
    assert (calls.call("f", ()).value, calls.borrowed) == ("own", set())
    assert (calls.call("g", ()).value, calls.borrowed) == ("lent", {"f"})


@pytest.mark.parametrize(
    ("source", "message", "mistakes", "is_unknown_name"),
    [
        ("", "f is not defined.", ("not-defined",), True),
        ("def f(): return later", "f raised NameError: name 'later' is not defined.", (), True),
        ("def f(): raise NotImplementedError", "f is not written yet", ("not-answered",), False),
        ("def f(): raise SystemExit(3)", "f raised SystemExit: 3.", (), False),
        ("def f(): return np.mat([1])", "np.mat is gone", ("old-numpy-idiom",), False),
        ("def f(): return np.zeros(1 << 22)", "could not be read: the array is too large.", (), False),
    ],
)
def test_errors_are_worded_for_the_student(source, message, mistakes, is_unknown_name):
    calls = Calls(RunInThread(source))
    raised = raised_by(calls, "f")
    assert message in raised.message
    assert (raised.mistakes, calls.met_unknown_name) == (mistakes, is_unknown_name)


def test_one_list_for_all_calls_is_seen():
    calls = Calls(RunInThread("def f(x, history=[]):\n    history.append(x)\n    return history"))
    assert calls.call("f", (1,)).value == [1]
    assert raised_by(calls, "f", 2).mistakes == ("shared-list",)
