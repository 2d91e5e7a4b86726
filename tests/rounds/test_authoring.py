"""Authors run their checks with plain pytest, and `release` finds their slips before students do."""

import pytest

from tests import notebooks as nb
from tests.courses import SAMPLE_VARIANCE
from tests.files import replace
from tests.rounds.sampling import sampled

CHECKS, MISTAKES, SOURCE = "reference/hw/checks.py", "reference/hw/mistakes.py", "source/hw/hw.ipynb"
SLIPS = {
    "points do not add up": (CHECKS, "@points(3,", "@points(2,", "checks.py:9: the checks for check_mean add up to 2"),
    "unknown cell": (CHECKS, '"check_mean"', '"check_maen"', "checks.py:9: no cell 'check_maen'"),
    "a blank passes": (
        CHECKS,
        "expect(student.mean, like=solution.mean, on=SAMPLES)",
        "pass",
        "checks.py:9: a blank notebook earns 3",
    ),
    "no docstring": (
        CHECKS,
        '"""mean gives the mean of lists of any length."""',
        "",
        "checks.py:9: test_mean needs a docstring",
    ),
    "no points": (
        CHECKS,
        '@points(3, cell="check_mean")\ndef test_mean',
        "def test_it",
        "checks.py:9: test_it needs @points",
    ),
    "failing self-check": (SOURCE, "mean([1, 3]) == 2", "mean([1, 3]) == 3", "the solution fails the self-check"),
    "syntax error": (CHECKS, "def test_mean(student):", "def test_mean(student)", "checks.py:10: SyntaxError"),
    "error on import": (MISTAKES, "on=SAMPLES", "on=SAMPELS", "mistakes.py:6: NameError"),
    "error in a check": (CHECKS, "like=solution.mean", "like=solution.maen", "checks.py:12: AttributeError"),
    "mistake not caught": (
        MISTAKES,
        "(len(values) - 1)",
        "len(values)",
        "mistakes.py:9: the mistake 'divides-by-n-minus-1' passes",
    ),
    "mistake not named": (
        CHECKS,
        ", mistakes=VARIANCE",
        "",
        "mistakes.py:9: the mistake 'divides-by-n-minus-1' is caught but not",
    ),
    "wrong solution": (
        SOURCE,
        "sum(values) / len(values)",
        "sum(values)",
        "checks.py:9: the source notebook earns 0 of 3",
    ),
    "solution shown": (
        SOURCE,
        "## 1. The mean",
        "return sum(values) / len(values)",
        "also stands in the released hw.ipynb",
    ),
    "misspelt marker": (SOURCE, "### BEGIN HIDDEN TESTS", "### Begin hidden tests", "still holds 'BEGIN HIDDEN TEST'"),
    "misspelt BEGIN": (SOURCE, "BEGIN SOLUTION", "BEGIN SOLUTON", "END SOLUTION has no BEGIN SOLUTION"),
    "both misspelt": (SOURCE, "HIDDEN TESTS", "HIDEN TESTS", "HIDEN TESTS' would be handed out"),
    "no guard": (SOURCE, "Marked by hidden checks", "", "no cell 'check_mean' is marked by hidden checks"),
}


@pytest.mark.parametrize(
    "slip", sampled(SLIPS, "points do not add up", "syntax error", "mistake not named", "solution shown")
)
def test_a_slip_is_named_and_nothing_is_released(course, slip):
    path, old, new, said = SLIPS[slip]
    replace(course.root / path, old, new)
    before = {
        file: file.read_bytes() for pattern in ("release/*/*", "gradebook.db") for file in course.root.glob(pattern)
    }
    assert said in course.run("release", "hw", expect=2)
    assert all(file.read_bytes() == content for file, content in before.items())


def test_a_hidden_file_in_source_is_not_released(course):
    (course.source.parent / "notes.py").write_bytes((course.root / CHECKS).read_bytes())
    assert "source/hw/notes.py looks like a hidden file" in course.run("release", "hw", expect=2)


@pytest.mark.long
def test_plain_pytest_runs_the_checks_on_the_solution_or_any_notebook(course, tmp_path):
    course.run("new", "second")
    replace(course.root / "source/second/second.ipynb", "mean(", "average(")
    replace(course.root / "reference/second/checks.py", "mean, like=solution.mean", "average, like=solution.average")
    assert "6 passed" in course.execute("pytest", "reference").stdout
    nb.write(path := tmp_path / "theirs.ipynb", course.solved(variance=SAMPLE_VARIANCE))
    printed = course.execute("pytest", CHECKS, f"--notebook={path}", expect=1).stdout
    assert "You divide by n - 1" in printed and "1 failed, 2 passed" in printed


@pytest.mark.long
def test_plain_pytest_confines_a_notebook_unless_told_not_to(course, tmp_path):
    (tmp_path / "letter").write_text("b")
    nb.write(path := tmp_path / "theirs.ipynb", course.solved(shift=f"shift = open('{tmp_path}/letter').read()"))
    command = ("pytest", "reference/hw", "--strict-markers", "-k", "shift", "--notebook", path)
    assert "shift is not defined" in course.execute(*command, expect=1).stdout
    assert "1 passed" in course.execute(*command, "--no-sandbox").stdout


def test_new_overwrites_nothing(course):
    assert "already there" in course.run("new", "hw", expect=2)
    assert "cannot name an assignment" in course.run("new", "../out", expect=2)
