"""What the self-checks of the shipped course say to a student."""

import sys
from types import SimpleNamespace

import matplotlib
import pytest
from IPython.core.events import EventManager, available_events

from tests.courses import REPOSITORY
from tests.selfchecks import Notebook, cells, course_modules

GRADIENT = "def compute_gradient(X, y, theta):\n    slopes = 2 / len(y) * X.T @ (X @ theta - y)\n    return {}"
LOOP = """def batch_gradient_descent(X, y, theta, rate, steps):
    history = []
    for _ in range(steps):
        theta = theta - rate * compute_gradient(X, y, theta)
        history.append(compute_cost(X, y, theta))
    return theta, history"""
RAISE = "raise NotImplementedError()"
JUNK = [
    "None", "'text'", "'12.375'", "[]", "[None, None, None]", "[[1.0], [2.0, 3.0]]", "np.nan", "np.full(3, np.inf)", "10**5000",
    "np.ones(7)", "np.ones((2, 2, 2))", "np.ones((0, 3))", "np.ones(3) * 1j", "(each for each in [1, 2])", "object()", "{1: None, (): {}}",
    "{1, 2}", "np.array(['a', 'b'])", "[np.ones((2, 2)), np.ones((2, 3))]",
]  # fmt: skip


@pytest.fixture
def notebook():
    matplotlib.use("agg")
    with course_modules("gradient_descent") as modules:
        yield lambda **answers: Notebook("gradient_descent", modules, **answers)


@pytest.fixture
def shell(monkeypatch):
    """Stands in for IPython while the course's modules are imported."""
    shell = SimpleNamespace(showtraceback=lambda: pytest.fail("The hook crashed."))
    shell.events = EventManager(shell, available_events)
    monkeypatch.setattr(sys.modules["IPython"], "get_ipython", lambda: shell)
    return shell


def run_cell(shell, book, source):
    """Run a cell, and tell the hooks as IPython does."""
    result = SimpleNamespace(error_in_exec=None, info=SimpleNamespace(raw_cell=source))
    try:
        book.run("answer", source)
    except Exception as error:
        result.error_in_exec = error
    shell.events.trigger("post_run_cell", result)


@pytest.mark.parametrize("name", ["coursekit.py", "edition.py"])
def test_a_shared_module_is_stored_once(name):
    assert {path.resolve() for path in (REPOSITORY / "source").rglob(name)} == {REPOSITORY.resolve() / "source" / name}


@pytest.mark.parametrize("assignment", ["gradient_descent", "beyond_convex"])
def test_junk_is_refused_in_words(assignment):
    with course_modules(assignment) as modules:
        book = Notebook(assignment, modules)
        functions = [name for name in modules["coursekit"].CHECKS if not name.startswith("plot")]
        for junk in JUNK:
            for name in functions:
                for result in (junk, f"{junk}, {junk}", f"{junk}, {junk}, {junk}"):
                    book.run(name, f"def {name}(*arguments):\n    return {result}")
                    assert book.check(name).startswith("Not yet."), (name, result)
            for name, source in cells(assignment)[1].items():
                variables = set(compile(source, name, "exec").co_names) & book.names.keys() - {"selfcheck"}
                book.run(name, "\n".join(f"{variable} = {junk}" for variable in variables))
                book.check(name)


@pytest.mark.parametrize("typed", ['""', '"  "', "None", '"?"'])
def test_an_empty_id_fails_a_cell_that_validate_reads(notebook, typed):
    assert notebook(student_id=f"student_id = {typed}").check("learning_rate").startswith("Not yet. `student_id` is")


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ("slopes / 2", "does not pass its own self-check"),
        ("None", "does not pass its own self-check"),
        ("list(slopes)", "returns a list, not a NumPy array of shape (3,)"),
        ("slopes[:, None]", "returns shape (3, 1), not (3,)"),
    ],
)
def test_a_right_loop_is_not_blamed_for_its_gradient(notebook, result, said):
    book = notebook(compute_gradient=GRADIENT.format(result), batch_gradient_descent=LOOP)
    gradient = book.names["compute_gradient"]
    assert f"calls `compute_gradient`, which {said}" in book.check("batch_gradient_descent")
    assert book.names["compute_gradient"] is gradient


def test_a_list_is_not_blamed_for_a_loop_that_copes_with_it(notebook):
    loop = LOOP.replace("- rate * compute_gradient(X, y, theta)", "+ rate * np.array(compute_gradient(X, y, theta))")
    book = notebook(compute_gradient=GRADIENT.format("list(slopes)"), batch_gradient_descent=loop)
    assert "But `compute_gradient` returns a list" in book.check("compute_gradient")
    assert "uphill" in book.check("batch_gradient_descent")


def test_a_forgotten_last_return_is_named(notebook):
    source = cells("gradient_descent")[0]["descend_until_converged"].rpartition("\n")[0]
    assert "returns None" in notebook(descend_until_converged=source).check("descend_until_converged")


def test_a_crash_shows_its_line_and_names_notebook_variables_only_if_they_are_read(notebook):
    said = notebook(compute_cost="def compute_cost(X, y, theta):\n    return theta @ X - y").check("compute_cost")
    assert "line 2:  return theta @ X - y" in said and "X has shape (4, 3)" in said and "notebook" not in said
    said = notebook(compute_cost="def compute_cost(X, t, theta):\n    return X @ theta - y").check("compute_cost")
    assert "takes `y` from the notebook" in said


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ([RAISE, "return cost"], f"Not yet. `compute_cost` stopped at line 3, `{RAISE}`"),
        ([RAISE], f"Not yet. `compute_cost` stopped at line 3, `{RAISE}`"),
        (["return cost", RAISE], "did not reach your leftover"),
    ],
)
def test_a_leftover_raise_in_a_function_is_explained(notebook, body, said):
    source = "\n    ".join(["def compute_cost(X, y, theta):", "cost = np.mean((X @ theta - y) ** 2)", *body])
    assert said in notebook(compute_cost=source).check("compute_cost")


def test_a_leftover_raise_in_a_cell_is_explained_and_fails_its_self_check(shell, notebook, capsys):
    book = notebook()
    run_cell(shell, book, f'zero_start = "c"\n{RAISE}')
    assert f"This cell stopped at line 2, `{RAISE}`" in capsys.readouterr().out
    assert book.check("zero_start").startswith("Not yet. The cell that sets `zero_start` stopped")
    assert book.check("trade_off").startswith("The form of your answer is fine")
    run_cell(shell, book, 'zero_start = "c"')
    assert book.check("zero_start").startswith("The form of your answer is fine")


def test_an_overwritten_label_function_is_blamed_on_one_plot(notebook):
    book = notebook(plot_cost_curve="def plot_cost_curve(costs):\n    plt.plot(costs)\n    plt.xlabel = 'step'")
    assert "overwrites `plt.xlabel`" in book.check("plot_cost_curve")
    assert book.check("plot_fit").startswith("Passed")


@pytest.mark.parametrize("loop", ["while theta is not None: pass", "while len(y): compute_gradient(X, y, theta)"])
def test_an_endless_loop_is_stopped_and_shown(notebook, loop):
    book = notebook(compute_cost=f"def compute_cost(X, y, theta):\n    {loop}")
    book.names["coursekit"].SECONDS = 0
    said = book.check("compute_cost")
    assert said.startswith("Not yet. `compute_cost` was stopped") and f"line 2, `{loop}`" in said
    assert book.check("compute_gradient").startswith("Passed")  # it is late too, but it has no long loop
