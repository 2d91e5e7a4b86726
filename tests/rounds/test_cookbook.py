"""The three assignments of docs/cookbook.md: no solution.py, no points in the checks, and no adapter cell."""

import ast
import contextlib
import re
import shutil
from pathlib import Path

import pytest

from autograder.formats.python import names_bound
from autograder.model.cells import GUARD
from tests import notebooks as nb
from tests.conftest import Engine
from tests.courses import REPOSITORY, Course

COOKBOOK = Path(__file__).parent.parent / "cookbook"
# For each exercise: an edit to the solution, and part of the feedback that it earns. None if it is still right.
EDITS = {
    "regression": [
        ("LinearRegressionGD", "self.lr * 2 * X.T", "self.lr * X.T", "coef_ is not right."),
        ("LinearRegressionGD", "np.zeros(X.shape[1])", "0 * np.linalg.lstsq(X, y)[0]", "numpy.linalg"),
        ("mse", "raise ValueError", "raise KeyError", "mse raised KeyError"),
        ("mse", "raise ValueError", "print", "should raise ValueError"),
        ("batches", "len(X), size", "len(X) - size, size", "has 3 items, and should have 4"),
        ("batches", "yield X[start : start + size]", "yield list(X[start : start + size])", None),
        ("make_schedule", "1 + decay", "2 + decay", "make_schedule(...)(t: 0) returned 0.25"),
        ("pairwise", "((A[:, None] - B[None]) ** 2).sum(-1)", "np.array([((a - B) ** 2).sum(1) for a in A])", "loop"),
    ],
    "tables": [
        (
            "clean",
            'pd.to_datetime(kept["date"], errors="coerce", format="%Y-%m-%d")',
            'kept["date"]',
            "'date' holds text",
        ),
        ("clean", 'subset=["city"])', 'subset=["city"]).reset_index(drop=True)', None),
        ("mean_by_city", ".mean()", ".mean().sort_values()", None),
        ("mean_by_city", ".mean()", ".mean().set_axis(['Paris', 'Oslo', 'Rome'])", "'Oslo'"),
        ("monthly", "total=", "sum=", "'total'"),
        ("tidy", "clean(raw)", "raw", "Call clean."),
    ],
    "networks": [
        ("softmax", "powers.sum(dim=1, keepdim=True)", "powers.sum()", "softmax(z: a tensor of shape (2, 3))"),
        ("make_mlp", "nn.ReLU()", "nn.Tanh()", "The output is not right."),
        ("train_line", "slope.detach()", "slope", None),
        ("train_line", "Adam", "SGD", "train_line"),
        ("fit_model", ".fit(X, y)", "", "NotFittedError"),
        ("plot_hist", "bins=5", "bins=6", "The bars are not right."),
        ("plot_confusion", "(y, predicted), annot", "(predicted, y), annot", "The matrix is not right."),
    ],
}


def cookbook_course(root, name):
    """Each statement of notebook.py that a check names is an exercise, and the rest are given."""
    text, checks = (COOKBOOK / name / "notebook.py").read_text(), (COOKBOOK / name / "checks.py").read_text()
    cells = []
    for number, node in enumerate(ast.parse(text).body):
        source, exercise = ast.get_source_segment(text, node), min(names_bound(node))
        if f"def test_{exercise}(" in checks:
            cells.append(nb.answer(exercise, f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"))
            cells.append(nb.asserts(f"check_{exercise}", f"### BEGIN HIDDEN TESTS\n{GUARD}\n### END HIDDEN TESTS", 2))
        else:
            cells.append(nb.given(f"given_{number}", source))
    course = Course.ordinary(root, cells)
    (root / "reference/ps").mkdir(parents=True)
    shutil.copy(COOKBOOK / name / "checks.py", root / "reference/ps")
    return course


@pytest.mark.long
@pytest.mark.parametrize("name", EDITS)
def test_an_ordinary_assignment(tmp_path, name):
    course = cookbook_course(tmp_path, name)
    course.run("release", "ps")
    with contextlib.closing(Engine(course)) as engine:
        for exercise, old, new, feedback in EDITS[name]:
            book = course.solved()
            assert old in nb.find(book, exercise)["source"]
            nb.find(book, exercise)["source"] = nb.find(book, exercise)["source"].replace(old, new)
            result = engine.graded(book).result
            assert result.status == "graded" and not result.obstacles, result
            losses = {each.id: each.feedback for each in result.questions if each.score != 2}
            assert list(losses) == ([f"check_{exercise}"] if feedback else []), (new, losses)
            assert not feedback or feedback in losses[f"check_{exercise}"]


def test_plain_pytest_runs_the_checks_with_no_solution_file(tmp_path):
    assert "5 passed" in cookbook_course(tmp_path, "regression").execute("pytest", "-q", "reference/ps").stdout


def test_the_page_shows_only_checks_that_are_tested():
    tested = "".join(path.read_text() for path in COOKBOOK.glob("*/checks.py"))
    page = (REPOSITORY / "docs/cookbook.md").read_text()
    shown = re.findall(r"(?ms)^def test_.*?(?=\n\n\n|\n```)", page.partition("## Check input, files")[0])
    assert len(shown) > 8
    assert [check for check in shown if check not in tested] == []
