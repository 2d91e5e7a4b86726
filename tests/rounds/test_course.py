"""The shipped course: its figures, its corpus of answers, its self-checks and its release."""

import contextlib
import importlib
import json
import re
import sys

import numpy as np
import pytest
from jupyter_client.manager import run_kernel

from autograder.course.course import Course as OpenCourse
from autograder.model.cells import is_code
from autograder.pages.code import highlighted, marked_lines
from autograder.scoring.checks.session import import_paths
from autograder.scoring.worker import Worker
from autograder.workflow.handing_out.release import generate
from tests import corpus
from tests import notebooks as nb
from tests.courses import REPOSITORY, Course
from tests.rounds.sampling import sampled

NOTEBOOKS = [*corpus.ASSIGNMENTS, "lesson"]
CASES = [case for name in corpus.ASSIGNMENTS for case in corpus.cases(name)]
CHARGED_TWICE = "cost and gradient: shared helper knows only intercept and one slope"  # it has no repair and no name
# To keep the tests quick, only every sixth unseen answer. `python -m benchmarks.marking corpus` judges them all.
JUDGED = [
    case
    for name in corpus.ASSIGNMENTS
    for part in corpus.parts(name)
    for case in corpus.cases(name, part)[:: 1 if part == "catalogue" else 6]
    if case.name != CHARGED_TWICE
]


@pytest.fixture(scope="module")
def judge():
    assignments = {name: corpus.shipped(name, pictures=False) for name in corpus.ASSIGNMENTS}
    with Worker() as worker:
        yield (
            lambda name, answers: worker.grade(assignments[name], corpus.submission(assignments[name], answers)).result
        )


@pytest.fixture(scope="module")
def reference():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", import_paths(REPOSITORY, "gradient_descent") + sys.path)
        yield importlib.import_module


@pytest.mark.parametrize("case", sampled(JUDGED, *JUDGED[::11]), ids=lambda case: case.name)
def test_corpus(judge, case):
    lost = corpus.losses(judge(case.assignment, case.answers))
    assert list(lost) == ([case.wrong] if case.wrong else [])
    if case.wrong:
        assert lost[case.wrong].feedback
        assert not case.named or case.named in lost[case.wrong].mistakes
        assert case.kind != "evasion" or lost[case.wrong].score == 0


def test_findings_follow_the_id_and_the_students_own_functions(judge, reference):
    findings = reference("sample_class").findings
    assert not corpus.losses(judge("gradient_descent", findings("s17")))
    copied = findings("s17") | {"student_id": "student_id = 1234"}
    result = judge("gradient_descent", copied)
    assert (set(corpus.losses(result)), result.identity) == ({"learning_rate", "iterations"}, "1234")
    measured = """verdicts, steps_needed = {}, {}
for rate in (0.005, 0.9, *lab.SWEEP):
    end, steps_needed[rate] = descend_until_converged(X, y, np.zeros(2), rate, 1e-4, 2000)
    fell = compute_cost(X, y, end) < compute_cost(X, y, np.zeros(2))
    verdicts[rate] = "diverges" if not fell else "crawls" if steps_needed[rate] > 1000 else "converges"
largest_stable_rate = 0.97"""
    half = "def compute_gradient(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)"
    assert list(
        corpus.losses(judge("gradient_descent", {"compute_gradient": half, "learning_rate_findings": measured}))
    ) == ["compute_gradient"]


@pytest.mark.long
def test_one_liners_earn_nothing_from_a_later_function_that_is_not_written(judge):
    call = "minibatch_gradient_descent(X, y, t, {}, np.random.default_rng())".format
    answers = {
        "compute_cost": f"def compute_cost(X, y, t): return {call('0, 1, len(y)')}[1][0]",
        "compute_gradient": f"def compute_gradient(X, y, t): return t - {call('1, 1, len(y)')}[0]",
        "minibatch_gradient_descent": "def minibatch_gradient_descent(*arguments): raise NotImplementedError()",
    }
    lost = corpus.losses(judge("gradient_descent", answers))
    assert {name: question.score for name, question in lost.items()} == dict.fromkeys(answers, 0)


def test_a_slip_is_shown_to_the_student_and_its_repair_is_not(judge):
    slip = "\n\ndef compute_cost(X, y, theta):\n    errors = X @ theta + y\n    return np.mean(errors**2)"
    [question] = corpus.losses(judge("gradient_descent", {"compute_cost": slip})).values()
    assert (question.score, question.lines) == (4.2, [4])
    assert "theta - y" in question.faults[0].edit
    page = highlighted(question.answer, marked_lines(question)) + question.feedback
    assert re.findall(r"(?s)<mark.*?</mark>", page)[0].count("errors") == page.count("<mark") == 1
    assert "theta - y" not in page


def test_only_a_slip_is_forgiven_when_repeated_and_it_hides_nothing_else(judge):
    answers = {case.name: case.answers for case in CASES}
    neither = answers["sgd: still batch"] | answers["mini-batch: still batch"]
    assert list(corpus.losses(judge("gradient_descent", neither))) == [
        "stochastic_gradient_descent",
        "minibatch_gradient_descent",
    ]
    loop = answers["batch: inline gradient with no factor 2"]["batch_gradient_descent"]
    for ending, lost in (("history", []), ("history[-1:]", ["batch_gradient_descent"])):
        both = answers["gradient: no factor 2"] | {
            "batch_gradient_descent": loop.rstrip().removesuffix("history") + ending
        }
        assert list(corpus.losses(judge("gradient_descent", both))) == ["compute_gradient", *lost]


@pytest.mark.long
def test_a_wrong_loop_is_caught_behind_a_zero_gradient(judge):
    answers = {case.name: case.answers for case in CASES}
    lost = corpus.losses(judge("gradient_descent", answers["gradient: always zero"] | answers["batch: ascent"]))
    assert list(lost) == ["compute_gradient", "batch_gradient_descent"]
    [picture] = filter(None, (verdict.picture for verdict in lost["batch_gradient_descent"].verdicts))
    assert picture.yours[-1] > picture.yours[0] > picture.expected[-1]


JUNK = [
    "None", "'text'", "{1: None, (): {}}", "{0.1: np.ones(2), 'sgd': [], 'A': 1j}", "[]", "[[1.0], [2.0, 3.0]]", "10**400", "np.nan",
    "np.ones((2, 2, 2))", "np.full(3, np.inf)", "np.ones(3) * 1j", "object()", "{1, 2}", "np.ones((0, 3))", "True", "-1e308",
]  # fmt: skip


@pytest.mark.parametrize("name", corpus.ASSIGNMENTS)
@pytest.mark.parametrize("turn", sampled(range(len(JUNK)), 4))
def test_no_answer_however_odd_breaks_a_check(judge, name, turn):
    stubs = [
        cell
        for cell in nb.read(REPOSITORY / f"release/{name}/{name}.ipynb")["cells"]
        if cell["cell_type"] == "code" and "YOUR CODE" in cell["source"]
    ]
    junk, answers = JUNK[turn], {}
    returned = (junk, f"({junk}, {junk})", f"(arguments[min(2, len(arguments) - 1)], {junk})")[turn % 3]
    for cell in stubs:
        variables = [f"{variable} = {junk}" for variable in re.findall(r"(?m)^(\w+) =", cell["source"])]
        answers[nb.name_of(cell)] = (
            "\n".join(variables) or f"def {nb.name_of(cell)}(*arguments):\n    return {returned}"
        )
    result = judge(name, answers)
    assert result.status == "graded", result.reason
    assert result.score < 5  # for leaving the arguments alone, and part of a named mistake


def test_the_figures_of_the_lecture(reference):
    solution, lab = reference("solution"), reference("lab")
    x, y, start = reference("coursekit").lecture_data()
    X = lab.with_ones(x)
    best = solution.normal_equation(X, y)
    low, high = np.linalg.eigvalsh(2 * X.T @ X / 100)
    assert start == pytest.approx([0.0130, 1.4535], abs=5e-5)
    assert [*best, solution.compute_cost(X, y, best)] == pytest.approx([4.21509616, 2.77011339, 0.80658456], abs=5e-9)
    assert [low, high, 2 / high, 2 / (low + high)] == pytest.approx([0.33942, 4.13006, 0.48426, 0.44748], abs=5e-6)
    for rate, steps in ((0.005, 4383), (0.1, 216), (0.3, 70)):
        gaps = [
            np.abs(solution.batch_gradient_descent(X, y, start, rate, n)[0] - best).max() for n in (steps - 1, steps)
        ]
        assert gaps[0] >= 0.001 > gaps[1]
    assert solution.batch_gradient_descent(X, y, start, 0.1, 50)[0] == pytest.approx([3.9113, 3.0384], abs=5e-5)
    with np.errstate(all="ignore"):
        assert solution.batch_gradient_descent(X, y, start, 0.5, 1000)[1][-1] == pytest.approx(1.5e56, rel=0.04)
        assert np.isfinite(solution.batch_gradient_descent(X, y, start, 0.9, 400)[1]).argmin() + 1 == 352


def test_the_figures_of_the_penguins(reference):
    features, _ = reference("lab").penguins()
    assert len(features) == 342
    for table, figures in (
        (features, (3.5e9, 5.5e-8)),
        (reference("solution").standardize(features)[0], (2.79, 0.679)),
    ):
        X = reference("lab").with_ones(table)
        low, *_, high = np.linalg.eigvalsh(2 * X.T @ X / 342)
        assert (high / low, 2 / high) == pytest.approx(figures, rel=0.015)


def test_the_foreseen_sweep_is_the_one_that_the_reference_runs(reference):
    solution, sweep = reference("solution"), reference("experiments").sweep
    with np.errstate(all="ignore"):
        for student in range(10):
            assert sweep(student, solution) == sweep(student, type("Running", (), vars(solution).copy()))


def test_every_data_set_shows_what_the_text_says(reference, monkeypatch):
    for student in ["", *range(2000)]:
        monkeypatch.setattr(reference("lab").edition, "DATA_SEED", (student or 0) % 5)
        X, y, _ = reference("experiments").my_problem(student)
        curvatures, directions = np.linalg.eigh(2 * X.T @ X / len(y))
        slopes = curvatures * (directions.T @ np.linalg.lstsq(X, y)[0])
        move = {
            rate: np.abs(directions @ (rate * slopes * (1 - rate * curvatures) ** 999)).max() for rate in (0.005, 0.1)
        }
        assert move[0.005] > 1e-4 > move[0.1]
        assert 0.33 < 2 / curvatures[-1] < 0.85
        distances = {steps: slopes / curvatures * (1 - 0.1 * curvatures) ** steps for steps in (1, 30, 40)}
        heights = {steps: curvatures @ distance**2 for steps, distance in distances.items()}
        assert heights[30] - heights[40] < 0.025 * (heights[1] - heights[40])  # the last ten steps look almost flat
        assert np.abs(directions @ distances[40]).max() > 0.2  # and yet theta has not arrived


@pytest.mark.parametrize("name", sampled(NOTEBOOKS, "lesson"))
def test_the_committed_release_is_verified_and_current(tmp_path, name):
    course = Course.shipped(tmp_path, name)
    committed = {path.name: path.read_bytes() for path in (tmp_path / "release" / name).iterdir()}
    course.run("release", name)
    with contextlib.chdir(tmp_path):
        assert generate(OpenCourse.open(), name) == committed


@pytest.mark.parametrize("name", sampled(NOTEBOOKS, "lesson"))
def test_the_solved_notebook_runs_cleanly_in_a_stock_kernel(tmp_path, name):
    """The client is the blocking one, and not nbclient's.

    nbclient answers an Output widget by sending on the shell socket while it awaits the cell's reply there. A reply
    that arrives just before that send loses its wake-up, and nbclient then sleeps until its time-out.
    """
    course = Course.shipped(tmp_path, name)
    messages = []
    with run_kernel(cwd=tmp_path / "release" / name, env=course.environment()) as client:
        for cell in filter(is_code, course.solved()["cells"]):
            reply = client.execute_interactive(
                cell["source"], allow_stdin=False, output_hook=messages.append, timeout=300
            )
            assert reply["content"]["status"] == "ok", reply["content"]
    outputs = [message["content"] for message in messages]
    assert not [output for output in outputs if output.get("name") == "stderr" or "ename" in output]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 6


SELF_CHECKS = """
import json, sys
sys.modules["autograder"] = None
import matplotlib; matplotlib.use("agg")
from coursekit import NotYet
for cells in json.load(sys.stdin):
    namespace, stopped = {}, []
    for source in cells:
        try:
            exec(source, namespace)
        except Exception as error:
            stopped.append(isinstance(error, NotYet))
    print("RESULT", json.dumps(stopped), file=sys.__stderr__)
"""


@pytest.mark.parametrize("name", sampled(corpus.ASSIGNMENTS, "beyond_convex"))
def test_self_checks_pass_the_valid_and_catch_the_common_with_the_release_alone(tmp_path, name):
    course = Course.shipped(tmp_path, name)
    # The hidden checks forgive these two; a self-check rightly asks for a tidier notebook.
    untidy = re.compile("further down|typed in other ways")
    cases = [case for case in corpus.cases(name) if case.self_check or not (case.wrong or untidy.search(case.name))]
    notebooks = []
    typed = corpus.TYPED_FINDINGS if name == "gradient_descent" else {}
    for case in cases:
        cells = [
            cell
            for cell in course.solved(**typed | case.answers)["cells"]
            if cell["cell_type"] == "code" and nb.name_of(cell)
        ]
        wanted = {"setup", "data", *(f"check_{each}" for each in case.answers)}
        notebooks.append(
            [c["source"] for c in cells if c["metadata"]["nbgrader"]["solution"] or nb.name_of(c) in wanted]
        )
    done = course.execute("python", "-c", SELF_CHECKS, cwd=tmp_path / "release" / name, input=json.dumps(notebooks))
    results = [json.loads(line[7:]) for line in done.stderr.splitlines() if line.startswith("RESULT")]
    misjudged = [
        case.name for case, stopped in zip(cases, results, strict=True) if stopped[:1] != [True] * bool(case.wrong)
    ]
    assert not misjudged, misjudged
