"""Generated classes. No two submissions are the same, and about a quarter of the answers are wrong."""

import random
import runpy
import sys

from autograder.scoring.checks.session import import_paths
from tests import notebooks as nb
from tests.courses import Course

SETUP = """import numpy as np
import matplotlib.pyplot as plt
rng = np.random.default_rng(0)
x = rng.uniform(0, 2, 100)
X, y = np.column_stack([np.ones(100), x]), 4 + 3 * x + rng.normal(size=100)"""
# name, parameters, body, test, figure
EXERCISES = [
    ("predict", "X, theta", "return X @ theta", "assert np.allclose(predict(np.eye(2), np.array([1, 2])), [1, 2])",
     "plt.scatter(x, y)\nplt.plot(x, predict(X, np.array([4, 3])))"),
    ("cost", "X, y, theta", "return np.mean((X @ theta - y) ** 2)", "assert np.isclose(cost(np.eye(2), np.zeros(2), np.ones(2)), 1)",
     "slopes = np.linspace(0, 6, 50)\nplt.plot(slopes, [cost(X, y, np.array([4, b])) for b in slopes])"),
    ("gradient", "X, y, theta", "return 2 / len(y) * X.T @ (X @ theta - y)", "assert np.allclose(gradient(np.eye(2), np.zeros(2), np.ones(2)), 1)",
     "plt.bar(['intercept', 'slope'], gradient(X, y, np.zeros(2)))"),
    ("step", "theta, slope, rate", "return theta - rate * slope", "assert np.isclose(step(1.0, 2.0, 0.1), 0.8)",
     "theta, costs = np.zeros(2), []\nfor _ in range(200):\n    theta = step(theta, gradient(X, y, theta), 0.1)\n    costs.append(cost(X, y, theta))\nplt.plot(costs)"),
]  # fmt: skip


def small(figures):
    cells = [nb.given("setup", SETUP if figures else SETUP.replace("import matplotlib.pyplot as plt\n", ""))]
    for name, parameters, body, test, figure in EXERCISES:
        cells += [nb.text(f"## {name}"), nb.function(name, parameters, body), nb.asserts(f"test_{name}", test, 2)]
        if figures:
            cells.append(nb.cell(f"{figure}\nplt.xlabel('x')\nplt.ylabel('{name}')\nplt.show()"))
    return cells


HIDDEN = {
    "predict": "assert np.allclose(predict(X, np.array([1, 0])), 1)\nassert predict(np.ones((3, 2)), np.ones(2)).shape == (3,)",
    "cost": "rows = np.arange(6.0).reshape(3, 2)\nassert np.isclose(cost(rows, np.ones(3), np.array([1, 0])), 11 / 3)\nassert cost(rows, rows[:, 0], np.array([1, 0])) == 0",
    "gradient": "assert np.allclose(gradient(X, y, np.linalg.lstsq(X, y)[0]), 0)\nassert np.allclose(gradient(np.eye(3), np.ones(3), np.zeros(3)), -2 / 3)",
    "step": "assert np.allclose(step(np.ones(2), np.array([1, 2]), 0.5), [0.5, 0])\nassert step(3, 0, 0.1) == 3",
}  # fmt: skip


def with_hidden_asserts():
    cells = small(figures=False)
    for name, code in HIDDEN.items():
        nb.find({"cells": cells}, f"test_{name}")["source"] += f"\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    return cells


def many_cells():
    pairs = (
        (nb.function(f"f{i}", "v", f"return v + {i}"), nb.asserts(f"t{i}", f"assert f{i}(1) == {i + 1}"))
        for i in range(100)
    )
    return [cell for pair in pairs for cell in pair]


def pandas_and_scipy():
    return [
        nb.given("setup", "import numpy as np, pandas as pd\nfrom scipy import stats\nframe = pd.DataFrame({'g': np.arange(5000) % 7, 'v': np.sin(np.arange(5000))})"),
        nb.function("means", "frame", "return frame.groupby('g').v.mean() + 1"),
        nb.asserts("test_means", "assert np.allclose(means(frame), 1, atol=0.01)"),
        nb.cell("frame.describe()"),
        nb.function("statistic", "values", "return stats.ttest_1samp(values, 1).statistic"),
        nb.asserts("test_statistic", "assert -101 < statistic(frame.v) < -99"),
    ]  # fmt: skip


def heavy_output():
    noisy = "for i in range(30000):\n    print('epoch', i, 'loss', 1 / (i + 1))"
    tables = (
        "from IPython.display import HTML, display\nfor i in range(300):\n    display(HTML(f'<b>row {i}</b>' * 200))"
    )
    return [*small(figures=False), nb.cell(noisy), nb.cell(noisy), nb.cell(tables)]


def hidden(name, visible, secret):
    return nb.asserts(f"test_{name}", f"{visible}\n### BEGIN HIDDEN TESTS\n{secret}\n### END HIDDEN TESTS")


def sixty_questions():
    cells = [nb.given("setup", "import numpy as np")]
    for i in range(60):
        secret = f"assert f{i}(-2) == {i - 2}\nassert np.allclose(f{i}(np.arange(3)), np.arange(3) + {i})"
        cells += [nb.text(f"## Question {i + 1}"), nb.function(f"f{i}", "v", f"return v + {i}")]
        cells.append(hidden(f"f{i}", f"assert f{i}(1) == {i + 1}", secret))
    return cells


TORCH_SETUP = """import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(0)
X = torch.randn(128, 4)
y = X @ torch.tensor([1.0, -2.0, 0.5, 3.0])"""
TORCH_TRAINING = """model = nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
for epoch in range(5):
    for rows, targets in DataLoader(TensorDataset(X, y), batch_size=32, shuffle=True):
        optimizer.zero_grad()
        loss = mse(model(rows).squeeze(), targets)
        loss.backward()
        optimizer.step()
    print(epoch, loss.item())"""


def pytorch():
    return [
        nb.given("setup", TORCH_SETUP),
        nb.function("relu", "x", "return torch.clamp(x, min=0)"),
        hidden("relu", "assert relu(torch.tensor(2.0)) == 2", "assert torch.equal(relu(X), torch.relu(X))"),
        nb.function("mse", "got, want", "return ((got - want) ** 2).mean()"),
        hidden("mse", "assert mse(torch.ones(2), torch.zeros(2)) == 1", "assert torch.isclose(mse(X[:, 0], y), nn.functional.mse_loss(X[:, 0], y))"),
        nb.function("slope", "f, x", "x = x.clone().requires_grad_(); f(x).backward(); return x.grad"),
        hidden("slope", "assert slope(torch.sin, torch.tensor(0.0)) == 1", "assert torch.allclose(slope(torch.sum, y), torch.ones(128))"),
        nb.cell(TORCH_TRAINING),
    ]  # fmt: skip


def plain_python():
    return [
        nb.given("setup", "import math, re\nfrom collections import Counter\nTEXT = 'the cat and the hat and the bat ' * 200"),
        nb.function("word_count", "text", "return len(re.findall('[a-z]+', text))"),
        hidden("word_count", "assert word_count('a b') == 2", "assert word_count(TEXT) == 1600"),
        nb.function("share", "text, word", "return Counter(text.split())[word] / len(text.split())"),
        hidden("share", "assert share('a b', 'a') == 0.5", "assert math.isclose(share(TEXT, 'the'), 3 / 8)"),
        nb.function("digit_sum", "n", "return sum(map(int, str(n)))"),
        hidden("digit_sum", "assert digit_sum(12) == 3", "for n in range(1, 30):\n    assert digit_sum(10**n - 1) == 9 * n"),
        nb.cell("for word, count in Counter(TEXT.split()).most_common():\n    print(f'{word:>6} {count}')"),
        nb.function("primes_below", "n", "return sum(all(k % d for d in range(2, math.isqrt(k) + 1)) for k in range(2, n))"),
        hidden("primes_below", "assert primes_below(10) == 4", "assert primes_below(2000) == 303"),
    ]  # fmt: skip


def scikit_learn():
    return [
        nb.given("setup", "import numpy as np\nfrom sklearn.datasets import load_wine\nfrom sklearn.linear_model import LogisticRegression\nfrom sklearn.model_selection import cross_val_score\nfrom sklearn.pipeline import make_pipeline\nfrom sklearn.preprocessing import StandardScaler\nX, y = load_wine(return_X_y=True)"),
        nb.function("scaled", "X", "return StandardScaler().fit_transform(X)"),
        hidden("scaled", "assert scaled(X).shape == X.shape", "assert np.allclose(scaled(X).std(axis=0), 1)"),
        nb.function("accuracy", "X, y", "return cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), X, y, cv=3).mean()"),
        hidden("accuracy", "assert callable(accuracy)", "assert accuracy(X, y) > 0.9"),
        nb.cell("LogisticRegression().fit(scaled(X), y)"),
    ]  # fmt: skip


ORDINARY = {
    "figures": lambda: small(figures=True),
    "no-figures": lambda: small(figures=False),
    "hidden-asserts": with_hidden_asserts,
    "60-questions": sixty_questions,
    "pytorch": pytorch,
    "200-cells": many_cells,
    "pandas-scipy": pandas_and_scipy,
    "heavy-output": heavy_output,
    "plain-python": plain_python,
    "scikit-learn": scikit_learn,
}


def ordinary_class(root, workload, size):
    course = Course.ordinary(root, ORDINARY[workload]())
    course.execute("nbgrader", "generate_assignment", course.assignment)
    for number in range(size):
        book, chance = course.solved(), random.Random(number)
        for cell in book["cells"]:
            if cell["metadata"].get("nbgrader", {}).get("solution"):
                factor = f"{chance.uniform(0.2, 0.8):.4f} * " if chance.random() < 0.25 else ""
                cell["source"] = cell["source"].replace("return ", f"return {factor}") + f"\n# by student {number}"
        course.submit(f"s{number:04}", book)
    return course


def descent_class(root, size):
    course = Course.shipped(root)
    course.run("release", course.assignment)
    sys.path[:0] = import_paths(course.root, course.assignment)
    students = runpy.run_path(str(course.root / "reference/gradient_descent/sample_class.py"))["generate"](size + 1)
    for number, answers in enumerate(list(students.values())[:size]):
        course.submit(f"s{number:04}", course.solved(**answers) if answers else course.blank())
    return course


def make_class(root, workload, size):
    return descent_class(root, size) if workload == "gradient_descent" else ordinary_class(root, workload, size)
