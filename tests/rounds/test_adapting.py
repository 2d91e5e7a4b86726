"""The shipped course as an instructor adapts it: an exercise dropped, and another convention and seed."""

import re

import pytest

from autograder.course.course import Course as OpenCourse
from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.scoring.worker import Worker
from tests import notebooks as nb
from tests.courses import REPOSITORY, Course, scores

EXERCISES = sorted(
    path.stem.removeprefix("checks_") for path in (REPOSITORY / "reference/gradient_descent").glob("checks_*.py")
)
# For each exercise that later cells need, one of those cells.
NEEDED_BY = {
    "compute_cost": "batch_gradient_descent",
    "compute_gradient": "batch_gradient_descent",
    "normal_equation": "first_descent",
    "batch_gradient_descent": "first_descent",
    "plot_cost_curve": "first_descent",
    "descend_until_converged": "sweep",
    "plot_rates": "three_rates",
    "plot_fit": "two_fits",
    "stochastic_gradient_descent": "three_methods",
    "minibatch_gradient_descent": "three_methods",
    "standardize": "penguin_rates",
    "predict": "scaling_findings",
    "scaling": "penguin_curves",
}
ONE_OVER_M = {
    "compute_cost": "def compute_cost(X, y, theta):\n    return np.mean((X @ theta - y) ** 2)",
    "compute_gradient": "def compute_gradient(X, y, theta):\n    return 2 / len(y) * X.T @ (X @ theta - y)",
}
ONE_OVER_2M = {
    "compute_cost": "def compute_cost(X, y, theta):\n    return np.sum((X @ theta - y) ** 2) / (2 * len(y))",
    "compute_gradient": "def compute_gradient(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)",
}


def delete_cells(course, exercise):
    """Delete an exercise's tests cell, and all back to the text that sets the task."""
    book = nb.read(course.source)
    first = last = nb.place(book, f"check_{exercise}")
    while book["cells"][first]["cell_type"] == "code":
        first -= 1
    del book["cells"][first : last + 1]
    nb.write(course.source, book)


def delete_file(course, exercise):
    (course.root / f"reference/gradient_descent/checks_{exercise}.py").unlink()


def problems_of(course):
    """What trying the solution finds, which is the first thing that `release` does."""
    with Worker() as worker:
        try:
            return "\n".join(
                worker.try_solution(load_assignment(OpenCourse.open(course.root), course.assignment)).problems
            )
        except Refusal as refusal:
            return str(refusal)


def test_dropping_an_exercise_names_the_cells_that_needed_it(tmp_path):
    course = Course.shipped(tmp_path)
    delete_cells(course, "predict")
    delete_file(course, "predict")
    said = problems_of(course)
    assert '(scaling_findings), under "Findings: scaling": it needs predict.' in said
    assert "Define them, for example in a given cell" in said and ".py" not in said


@pytest.mark.long
@pytest.mark.parametrize(
    ("delete", "said"),
    [
        (delete_cells, r"reference/gradient_descent/checks_predict.py:\d+: no cell 'check_predict' .* delete its"),
        (delete_file, r'source/.* \(check_predict\), under "10. Predicting for new rows": .* checks_predict.py. To'),
    ],
)
def test_dropping_half_an_exercise_names_the_other_half(tmp_path, delete, said):
    course = Course.shipped(tmp_path)
    delete(course, "predict")
    assert re.match(said, problems_of(course))


@pytest.mark.long
@pytest.mark.parametrize("exercise", EXERCISES)
def test_each_exercise_can_be_dropped(tmp_path, exercise):
    course = Course.shipped(tmp_path)
    worth = nb.find(course.blank(), f"check_{exercise}")["metadata"]["nbgrader"]["points"]
    delete_cells(course, exercise)
    delete_file(course, exercise)
    if exercise in NEEDED_BY:
        said = " ".join(course.run("release", course.assignment, expect=2).split())
        assert f'({NEEDED_BY[exercise]}), under "' in said and ".py" not in said
    else:
        course.run("release", course.assignment)
        assert f"There are {100 - worth} points: {92 - worth} are marked" in course.blank()["cells"][0]["source"]


@pytest.mark.long
def test_another_convention_and_seed(tmp_path):
    course = Course.shipped(tmp_path)
    course.submit("early", course.solved(**ONE_OVER_M))
    edition = tmp_path / "source/edition.py"
    edition.write_text(edition.read_text().replace('COST = "1/m"', 'COST = "1/(2m)"').replace("SEED = 0", "SEED = 7"))
    course.run("release", course.assignment)
    text = "\n".join(cell["source"] for cell in course.blank()["cells"])
    assert r"J(\theta) = \frac{1}{2m}" in text and "at the rates 0.01, 0.2 and 1.8." in text
    course.submit("right", course.solved(**ONE_OVER_2M))
    course.submit("other", course.solved(**ONE_OVER_M, learning_rate_findings=findings_by_search(course)))
    graded = course.grade(expect=None)
    assert sum(filter(None, scores(graded["right"]).values())) == 92
    lost = {name for name, score in scores(graded["other"]).items() if score != scores(graded["right"])[name]}
    assert [name.rpartition("/")[2] for name in lost] == ["check_compute_cost"]
    assert "this course divides by 2m" in graded["other"]["questions"][lost.pop()]["feedback"]
    assert "it was done in the default edition" in str(graded["early"]) and "held" in str(graded["early"])
    assert "held" not in str(graded["right"]) + str(graded["other"])


@pytest.mark.long
def test_work_on_the_released_notebook_of_another_cost_is_held(tmp_path):
    course = Course.shipped(tmp_path)
    course.run("release", course.assignment)
    nb.write(early := tmp_path / "early.ipynb", course.blank())
    edition = tmp_path / "source/edition.py"
    edition.write_text(edition.read_text().replace('COST = "1/m"', 'COST = "1/(2m)"'))
    book = nb.read(early)
    cell = nb.find(book, "learning_rate_findings")
    cell["source"] = "".join(cell["source"]).replace('"?"', '"crawls"').replace("raise NotImplementedError()", "")
    nb.write(early, book)
    said = " ".join(course.run("check", early, expect=1).split())
    assert "it was done in the default edition" in said and "unreadable" not in said


@pytest.mark.long
def test_checking_the_source_notebook_lists_no_repairs(tmp_path):
    course = Course.shipped(tmp_path)
    said = course.run("check", "source/gradient_descent/gradient_descent.ipynb", "--fail-under", "100%")
    assert "92 of 100 points. A person still has to mark 8 of the 100." in said and "Note:" not in said


def findings_by_search(course):
    """The solution's findings, for a student whose own gradient is twice the course's."""
    return nb.find(course.solved(), "learning_rate_findings")["source"] + "\nlargest_stable_rate /= 2"
