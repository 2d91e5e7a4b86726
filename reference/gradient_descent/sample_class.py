"""The generated class of `autograder demo`: right, wrong in typical ways, blank and missing. Nobody in it is real."""

import edition
import experiments
import numpy as np
import problems
import solution

Answers = dict[str, str]  # by grade id; one for a cell that the notebook does not have is passed over

# The other convention's divisor of the cost, and its factor in the gradient.
DIVISOR, FACTOR = ("(2 * len(y))", "") if edition.COST == "1/m" else ("len(y)", "2 * ")
WRONG: dict[str, Answers] = {
    "other cost": {
        "compute_cost": f"def compute_cost(X, y, theta):\n    return np.sum((X @ theta - y) ** 2) / {DIVISOR}"
    },
    "other gradient": {
        "compute_gradient": f"def compute_gradient(X, y, theta):\n    errors = X @ theta - y\n    return {FACTOR}X.T @ errors / len(y)"
    },
    "one at a time": {
        "batch_gradient_descent": """def batch_gradient_descent(X, y, theta, learning_rate, n_iterations):
    theta, cost_history = theta.copy(), []
    for _ in range(n_iterations):
        for j in range(len(theta)):
            theta[j] -= learning_rate * compute_gradient(X, y, theta)[j]
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history"""
    },
    "in place": {
        "batch_gradient_descent": """def batch_gradient_descent(X, y, theta, learning_rate, n_iterations):
    cost_history = []
    for _ in range(n_iterations):
        theta -= learning_rate * compute_gradient(X, y, theta)
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history"""
    },
    "timid sgd": {
        "stochastic_gradient_descent": f"""def stochastic_gradient_descent(X, y, theta, learning_rate, n_epochs, rng):
    m, cost_history = len(y), []
    for epoch in range(n_epochs):
        for i in rng.permutation(m):
            theta = theta - learning_rate * {edition.GRADIENT_FACTOR} / m * (X[i] @ theta - y[i]) * X[i]
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history"""
    },
    "dropped batch": {
        "minibatch_gradient_descent": """def minibatch_gradient_descent(X, y, theta, learning_rate, n_epochs, batch_size, rng):
    cost_history = []
    for epoch in range(n_epochs):
        order = rng.permutation(len(y))
        for b in range(len(y) // batch_size):
            rows = order[b * batch_size : (b + 1) * batch_size]
            theta = theta - learning_rate * compute_gradient(X[rows], y[rows], theta)
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history"""
    },
    "no axis": {
        "standardize": """def standardize(features):
    mean, std = features.mean(), features.std()
    return (features - mean) / std, mean, std"""
    },
    "symmetry": {"zero_start": 'zero_start = "b"', "explain_zero_start": "All the weights would get the same update."},
    "local minimum": {
        "remedies": 'remedies = "a, b"',
        "explain_remedies": "Restart it somewhere else, with a higher rate.",
    },
    "copied": {
        "explain_why_scale": "Picture a bobsleigh run: the walls are steep and the track is long, so the sledge rattles "
        "from side to side unless it goes slowly. Scaling turns the run into a salad bowl."
    },
    "gave up": dict.fromkeys(
        ["minibatch_gradient_descent", "standardize", "predict", "scaling_findings", "why_scale", "explain_why_scale"],
        "",
    ),
}
CLASS: list[list[str]] = (
    [[]] * 4
    + [["in place"]] * 2
    + [["other gradient"], ["other gradient", "symmetry"], ["other cost", "other gradient"]]
)
CLASS += [
    ["one at a time", "timid sgd"],
    ["timid sgd", "dropped batch"],
    ["dropped batch", "local minimum", "symmetry"],
]
CLASS += [["no axis", "in place", "copied"], ["symmetry", "copied"], ["local minimum", "other gradient", "no axis"]]
CLASS += [["gave up"], ["gave up", "timid sgd", "other cost", "symmetry"], ["in place", "local minimum"]]
# Written answers of differing worth, for trying the marking page. Students past these give the instructor's.
WRITTEN = {
    "explain_zero_start": [
        r"At $\theta = 0$ every prediction is 0, so $$\nabla J(0) = -\frac{2}{m} X^\top y \neq 0,$$ and the first step moves. The cost is **convex**, so every start ends in the same minimum.",
        r"The first step is $\theta_1 = \frac{2 \eta}{m} X^\top y$, which is not zero, so descent gets going.",
        "The cost is a single bowl, so it does not matter where we begin.",
        "It worked when I ran it, so zero is fine.",
        r"The errors are $-y$, so the gradient is not zero and we move. There is only one minimum, since $J$ is a bowl.",
    ],
    "explain_trade_off": [
        "| Method | Rows for one step | Noise |\n|---|---|---|\n| Batch | all $m$ | none |\n| Mini-batch | $b$ | some |\n| SGD | 1 | much |\n\nFewer rows make a step cheaper, but noisier.",
        "SGD uses one row at a time, so it is faster.",
        "Batch descent is noisy, and SGD is exact.",
    ],
    "explain_remedies": [
        r"1. Raise $\eta$, but keep it below $2 / \lambda_{\max}$, or descent diverges." "\n2. Scale the features, so that a higher rate is stable.",
        "Run more iterations, or use a higher rate.",
    ],
}  # fmt: skip


def findings(student: str) -> Answers:
    """Return the cells of findings, rightly filled in with numbers as a student would."""
    with np.errstate(all="ignore"):
        table = experiments.sweep(student, solution)
    verdicts = {rate: verdict for rate, (verdict, _) in sorted(table.items())}
    steps = {rate: None if verdict == "diverges" else int(count) for rate, (verdict, count) in sorted(table.items())}
    limit = problems.stability_limit(experiments.my_problem(student)[0])
    return {
        "student_id": f"student_id = {student!r}",
        "learning_rate_findings": f"verdicts = {verdicts}\nsteps_needed = {steps}\nlargest_stable_rate = {limit:.2f}",
        "iteration_findings": f'gap_after_50 = {experiments.gap_after_50(student, solution):.3g}\nmore_steps = "c"',
        "scaling_findings": f"largest_rate_raw = {edition.rate(1e-8)}\nlargest_rate_scaled = {edition.rate(0.1)}\nnew_flipper = 206.7",
    }


def generate(size: int = 20) -> dict[str, Answers | None]:
    """Each student's answers by grade id. The last hands in nothing, and the one before a blank."""
    students: dict[str, Answers] = {}
    for number in range(size - 2):
        student = f"s{number + 1:02}"
        students[student] = findings(student)
        students[student] |= {cell: texts[number] for cell, texts in WRITTEN.items() if number < len(texts)}
        for mistake in CLASS[number % len(CLASS)]:
            students[student] |= WRONG[mistake]
    return {**students, f"s{size - 1:02}": {}, f"s{size:02}": None}
