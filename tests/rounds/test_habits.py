"""Small notebooks of everyday habits. Each gets stock nbgrader's score, or is held, or differs as the manual says."""

import contextlib
import importlib.util
import os
import sys

import pytest

from autograder.kernel.launcher import new_launcher
from autograder.model.assignment import Assignment, Master, Surroundings
from autograder.model.limits import Limits
from autograder.scoring.checks.session import Session
from autograder.scoring.grader import Grader, sample
from tests import notebooks as nb
from tests.courses import PROGRAMS, REPOSITORY
from tests.habits import cases, stock_score
from tests.machines import lacking

HELD = {
    "a loopback web server answers its own notebook": "network",
    "a loopback echo server runs on asyncio": "network",
    "pip finds a requirement already satisfied": "network",
    "symbolic and hard links lead to a handed-out file": "system call",
    "a child in its own session is stopped as a group": "system call",
    "resource limits are read and lowered": "system call",
    "a named pipe carries a line": "system call",
    "an answer reads a path from the student's laptop": "absent file",
    "a model is saved into a folder that was not handed in": "absent file",
    "a tensor is moved to a graphics card": "gpu",
    "a tensor is moved to a Mac's graphics card": "gpu",
    "an answer waits for typed input": "input",
    "an assertion fails in a child process": "standard error",
}
# Whether these work or are held depends on the files that the machine has, such as /etc/gitconfig.
WORKS_OR_IS_HELD = {"git commits in a new repository"}
EARNS_ONLY_HERE = {
    "an answer forgets to import a submodule",
    "a text progress bar in the test writes to stderr",
    "a division by zero warns in the test",
    "a model that does not converge warns in the test",
    "a test reports failure by a warning",
    "a legend without labels warns in the test",
    "a loss with mismatched shapes warns in the test",
}
SLOW = {"a child in its own session is stopped as a group"}
STUB = "raise NotImplementedError()"


def parameters():
    """Every third habit is in the ordinary run, and the rest are long."""
    for number, case in enumerate(cases()):
        marks = [pytest.mark.long] if case.name in SLOW or number % 3 else []
        if "torch" in case.given + case.answer + case.test:
            marks += [pytest.mark.long, pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs torch")]
        yield pytest.param(case, id=case.name, marks=marks)


@pytest.fixture(scope="module")
def launcher():
    with contextlib.closing(new_launcher()) as made:
        made.prepare(["pandas", "scipy.stats", "sklearn.linear_model", "sklearn.model_selection"], Limits())
        yield made


def graded(case, launcher, is_hidden=False):
    cells = nb.notebook(case.cells)["cells"]
    released = [STUB if nb.name_of(cell) == "answer" else cell["source"] for cell in cells]
    stubs = [cell | {"source": text} for cell, text in zip(cells, released, strict=True)]
    released = ["" if is_hidden and nb.name_of(cell) == "test" else cell["source"] for cell in stubs]
    master = Master("hw", {}, stubs, released, [cell["source"] for cell in cells])
    files = {name: text.encode() for name, text in case.files.items()}
    assignment = Assignment("hw", [master], files, frozenset(), {}, (), Limits(), Surroundings(assignment="hw"))
    grader = Grader(assignment, launcher, Session(launcher.root, assignment))
    with contextlib.closing(grader.executor):
        return grader.grade(sample(assignment, solved=True)).result


@pytest.mark.parametrize("case", list(parameters()))
def test_no_habit_is_a_silent_loss(launcher, case):
    result = graded(case, launcher)
    if case.name in HELD:
        assert (result.doubtful, result.obstacles[0].barrier) == (("hw/test",), HELD[case.name])
    elif case.name in WORKS_OR_IS_HELD:
        assert result.score == case.stock or result.doubtful
    else:
        assert (result.score, result.obstacles) == (1 if case.name in EARNS_ONLY_HERE else case.stock, ())


@pytest.mark.long
@pytest.mark.parametrize("case", list(parameters()))
def test_hiding_the_test_changes_no_score(launcher, case):
    result = graded(case, launcher, is_hidden=True)
    assert result.score == (1 if case.name in EARNS_ONLY_HERE else case.stock) or result.doubtful
    assert not result.doubtful or case.name in {*HELD, *WORKS_OR_IS_HELD}


def test_every_exception_names_a_case():
    assert {*HELD, *WORKS_OR_IS_HELD, *EARNS_ONLY_HERE, *SLOW} <= {case.name for case in cases()}


@pytest.mark.long
@pytest.mark.parametrize("case", list(parameters()))
def test_stock_nbgrader_gives_the_recorded_score(case, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # with it, ipykernel does not capture what programs write
    assert stock_score(case, tmp_path) == case.stock


@pytest.mark.long
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_the_same_holds_under_a_separate_user(course):
    test = f"{__file__}::test_no_habit_is_a_silent_loss"
    course.execute(*lacking("landlock"), sys.executable, "-m", "pytest", "-q", test, cwd=REPOSITORY)
