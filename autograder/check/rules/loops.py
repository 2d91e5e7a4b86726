"""Recognise loops, also those in disguise, and those that may be harmless."""

import ast

from autograder.formats.python import COMPREHENSIONS

LOOPS = {
    ast.For: "a for loop",
    ast.AsyncFor: "a for loop",
    ast.While: "a while loop",
    ast.ListComp: "a list comprehension",
    ast.SetComp: "a set comprehension",
    ast.DictComp: "a dict comprehension",
    ast.GeneratorExp: "a generator expression",
}
LOOPING_FUNCTIONS = {
    "builtins.map",
    "builtins.filter",
    "functools.reduce",
    "itertools.starmap",
    "numpy.vectorize",
    "numpy.frompyfunc",
    "numpy.apply_along_axis",
    "numpy.fromiter",
}
LOOPING_METHODS = {"iterrows", "itertuples", "applymap"}
APPLYING_METHODS = {"apply", "map"}  # loops only when they are given a function written in Python
SHORT = 6


def is_short(loop: ast.AST) -> bool:
    """Tell whether a loop, or a call of `map`, goes over a few things that are written out, and not over the data."""
    if isinstance(loop, ast.For):
        return _is_few(loop.iter)
    if isinstance(loop, COMPREHENSIONS):
        return all(_is_few(generator.iter) for generator in loop.generators)
    return isinstance(loop, ast.Call) and len(loop.args) == 2 and _is_few(loop.args[1])


def _is_few(node: ast.expr) -> bool:
    match node:
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return len(items) <= SHORT and not any(isinstance(item, ast.Starred) for item in items)
        case ast.Dict(keys) | ast.Call(ast.Attribute(ast.Dict(keys))):
            return len(keys) <= SHORT
        case ast.Call(ast.Name("range"), [ast.Constant(int(count))]):
            return count <= 3
        case ast.Call(ast.Name("zip" | "enumerate"), arguments):
            return any(_is_few(argument) for argument in arguments)
    return isinstance(node, ast.Attribute) and node.attr == "shape"


def builds_on_itself(statement: ast.AST) -> bool:
    """Tell whether repeating a statement builds up its result, and does not merely replace it."""
    if not isinstance(statement, ast.Assign):
        return isinstance(statement, ast.AugAssign | ast.Expr)
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    written = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return not written or any(name.id in written for name in names if isinstance(name.ctx, ast.Load))


def only_redirects(statement: ast.AST) -> bool:
    """Tell whether a recursive statement is like `return f(X, X)`, which fills in an argument and repeats nothing."""
    if not (isinstance(statement, ast.Return) and isinstance(statement.value, ast.Call)):
        return False
    return not any(isinstance(node, ast.BinOp) or getattr(node, "lower", None) for node in ast.walk(statement))
