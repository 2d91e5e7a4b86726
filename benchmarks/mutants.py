"""Mechanical mutants of correct solutions, and a test of whether one that survives is the same function."""

import ast
import copy
import importlib
import random
import sys
import warnings

import numpy as np

from autograder.scoring.checks.session import import_paths
from tests.courses import REPOSITORY

OPERATORS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div], ast.Div: [ast.Mult, ast.FloorDiv], ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult], ast.FloorDiv: [ast.Mult], ast.Lt: [ast.Gt, ast.LtE], ast.LtE: [ast.Gt, ast.Lt],
    ast.Gt: [ast.Lt, ast.GtE], ast.GtE: [ast.Lt, ast.Gt], ast.Eq: [ast.NotEq], ast.And: [ast.Or], ast.Or: [ast.And],
}  # fmt: skip
NAMES = {"mean": "sum", "sum": "mean", "all": "any", "any": "all", "max": "min", "min": "max", "std": "var"}
NAMES |= {"argmin": "argmax", "zeros": "ones", "zeros_like": "ones_like", "tanh": "sin"}
UNWRAPPED = {"abs", "sqrt", "copy", "array"}


def _variants(node):
    def but(**changes):
        changed = copy.copy(node)
        vars(changed).update(changes)
        return changed

    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (but(op=other()) for other in OPERATORS.get(type(node.op), ()))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.Compare):
        yield from (but(ops=[other(), *node.ops[1:]]) for other in OPERATORS.get(type(node.ops[0]), ()))
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (but(value=node.value + shift) for shift in (1, -1))
    if isinstance(node, ast.Attribute) and node.attr in NAMES:
        yield but(attr=NAMES[node.attr])
    if isinstance(node, ast.Name) and node.id in ("all", "any", "max", "min"):
        yield but(id=NAMES[node.id])
    if isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in UNWRAPPED:
        yield node.args[0] if node.args else node.func.value
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Break) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ):
        yield ast.Pass()


class _Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(answers):
    """(function, source) with one change inside that function. Plots are left out: most changes are only looks."""
    for function, source in answers.items():
        if function.startswith("plot"):
            continue

        for i, node in enumerate(_nodes_of(function, ast.parse(source))):
            for k, _ in enumerate(_variants(node)):
                tree = ast.parse(source)  # a new one, since the swap changes it
                old = _nodes_of(function, tree)[i]
                new = list(_variants(old))[k]
                yield function, ast.unparse(_Swap(old, new).visit(tree))


def _nodes_of(function, tree):
    return [node for top in tree.body if getattr(top, "name", "") == function for node in ast.walk(top)]


def _arguments(function, generator):
    """Random arguments of the kinds that the notebooks describe, by parameter name. None is a probe of the checks."""
    m, n = generator.integers(2, 40), generator.integers(2, 6)
    X, bend = np.column_stack([np.ones(m + n), generator.normal(size=(m + n, n - 1))]), generator.uniform(1, 3, n)
    error = generator.choice([0, 1e-6, 3e-4, 1]) * np.eye(n)[generator.integers(n)] * generator.choice([-1, 1])
    kinds = {
        "X y": (X, generator.normal(size=m + n)),
        "theta": (generator.normal(size=n),),
        "steps": (generator.uniform(0.001, 0.1), int(generator.integers(1, 12))),
        "f": (lambda p: np.sum(np.sin(bend * p)),),
        "gradient": (lambda p: bend * np.cos(bend * p) + error,),
    }
    rate, count = kinds["steps"]
    others = {
        "compute_cost": ["X y", "theta"], "compute_gradient": ["X y", "theta"], "normal_equation": ["X y"],
        "logistic_gradient": ["X y", "theta"], "batch_gradient_descent": ["X y", "theta", "steps"],
        "descend_until_converged": ["X y", "theta", rate, 10 ** generator.uniform(-4, -1), count**2],
        "stochastic_gradient_descent": ["X y", "theta", rate / 5, count, np.random.default_rng(1)],
        "minibatch_gradient_descent": ["X y", "theta", rate / 5, count, int(generator.integers(1, 45)), np.random.default_rng(1)],
        "standardize": [X[:, 1:] * 9 + 5], "predict": [X[:, 1:], bend[1:], bend[:-1], "theta"],
        "descend": ["gradient", "theta", "steps"], "fit_logistic": ["X y", "steps"],
        "momentum_descent": ["gradient", "theta", rate, generator.random(), count],
        "decaying_descent": ["gradient", "theta", rate, generator.random(), count],
        "best_of_restarts": ["f", "gradient", X[:count], "steps"], "numerical_gradient": ["f", "theta", rate],
        "gradient_is_right": ["f", "gradient", "theta"], "chain_gradient": [bend, rate * 5],
    }  # fmt: skip
    arguments = []
    for part in others[function]:
        if isinstance(part, str):
            arguments += kinds[part]
        else:
            arguments.append(part)
    return arguments


def is_equivalent(assignment, base, function, source):
    """Does the mutant agree with its original on 200 random calls, up to the slack that the notebook allows?"""
    sys.path[:0] = import_paths(REPOSITORY, assignment)
    sys.modules.pop("lab", None)
    versions = []
    for answers in (base, base | {function: source}):
        namespace = {"np": np, "lab": importlib.import_module("lab")}
        exec("\n".join(answers.values()), namespace)
        versions.append(namespace[function])
    with warnings.catch_warnings(action="ignore"):
        for seed in range(200):
            results = []
            for version in versions:
                random.seed(0)
                np.random.seed(0)
                try:
                    results.append(version(*_arguments(function, np.random.default_rng(seed))))
                except Exception:
                    return False
            if not _agree(function, *results):
                return False
    return True


def _agree(function, one, other):
    if function == "descend_until_converged":  # the count may be off by one
        return np.allclose(one[0], other[0]) and abs(one[1] - other[1]) <= 1
    if function.endswith("gradient_descent") and len(other[1]) == len(one[1]) + 1:  # a history may hold both ends
        return any(_agree(function, one, (other[0], history)) for history in (other[1][1:], other[1][:-1]))
    pairs = zip(one, other, strict=True) if isinstance(one, tuple) else [(one, other)]
    return all(np.size(a) == np.size(b) and np.allclose(np.ravel(a), np.ravel(b)) for a, b in pairs)
