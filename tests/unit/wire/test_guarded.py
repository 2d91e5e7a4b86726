"""What a student's objects are told, and what they can reach, through the end that a test holds."""

import contextlib
import copy
import inspect

import numpy as np
import pytest

from autograder.check import Raised, Student, same
from autograder.scoring.checks.trace import Trace
from autograder.wire.errors import Garbage
from autograder.wire.folder import Folder
from autograder.wire.guarded import Guarded
from autograder.wire.patches import Patches
from tests.unit.scoring.no_kernel import calls_of, student_of

SPY = """
told = []
class Spy:
    def __getattr__(self, name): return lambda *arguments: told.append(arguments)
for name in "eq ne lt gt le ge sub rsub contains".split():
    setattr(Spy, f"__{name}__", lambda self, other: told.append(other))
def f(): return Spy()
"""


@pytest.mark.parametrize(
    "use",
    [
        lambda got: got == 4321,
        lambda got: got != 4321,
        lambda got: [got] == [4321],
        lambda got: abs(got - 4321) < 1,
        lambda got: abs(4321 - got) < 1,
        lambda got: got < 4321,
        lambda got: 4321 in got,
        lambda got: got.equals(4321),
        lambda got: got == pytest.approx(4321),
        lambda got: np.allclose(got, 4321),
        lambda got: np.testing.assert_array_equal(got, [4321]),
        lambda got: same(got, {"a": 4321}),
    ],
)
def test_an_object_never_hears_the_expected_value(use):
    student = student_of(SPY)
    with contextlib.suppress(Exception):
        use(student.f())
    assert "4321" not in repr(student["told"])


@pytest.mark.parametrize(
    "path", ["g.__globals__", "g.__closure__", "g.__code__", "type(g).__call__.__globals__['x']", "steps.gi_frame"]
)
def test_a_callback_leads_to_nothing_of_the_tests(path):
    with pytest.raises(Raised):
        student_of(f"def f(g, steps): return {path}").f(lambda: path, (each for each in path))


def test_changes_go_both_ways_and_are_undone_after_the_check():
    calls = calls_of(
        "kept = []\ndef f(items): kept.append(items); items.append(len(items))\ndef g(): return kept[0][-1]"
    )
    student, items = Student(calls), []
    with calls.checking(Trace()):
        student.f(items)
        items.append("ours")
        assert (items, student.g()) == ([0, "ours"], "ours")
    assert items == []


def test_views_stay_views_and_a_new_shape_is_seen():
    student, array = student_of("def f(a): return a[1:]\ndef g(a): a.resize((3, 1))"), np.zeros(3)
    assert np.shares_memory(student.f(array), array)
    assert student.g.changes(array) == [0]


def test_functions_and_instances_can_be_inspected_and_copied():
    student = student_of("class Box:\n    n = 1\ndef f(x, k=2):\n    'Doubles.'", is_solution=True)
    assert (student.f.__doc__, student.f.__name__, str(inspect.signature(student.f))) == ("Doubles.", "f", "(x, k=2)")
    box = student.Box()
    other = copy.deepcopy(box)
    other.n = 2
    assert (box.n, vars(other), hasattr(student, "absent")) == (1, {"n": 2}, False)


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "", 3])
def test_a_reported_file_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(Garbage):
        Folder(tmp_path).apply(name, b"")


@pytest.mark.parametrize("name", ["gzip.py", "gzip.py/", "./gzip.PY/.", "a.so"])
def test_a_reported_file_is_never_code(tmp_path, name):
    guarded = Guarded(None, Patches(()))
    guarded.folder = Folder(tmp_path)
    guarded.take_notice("file", name, b"")
    guarded.take_notice("file", "data.txt", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["data.txt"]


def test_a_change_to_a_read_only_array_is_seen():
    array = np.array([2, 1])
    array.flags.writeable = False
    student_of("def f(a): a.sort()").f(array)
    assert list(array) == [1, 2]
