"""Reads from the source what Python does not keep: signatures as they were written, and the docstrings of fields."""

import ast
import inspect
import itertools
from typing import Any

LINE_LENGTH = 100


def definition(thing: Any) -> ast.FunctionDef | ast.ClassDef:
    """Return the syntax tree of a function or a class."""
    [tree] = ast.parse(inspect.getsource(thing)).body
    assert isinstance(tree, ast.FunctionDef | ast.ClassDef)
    return tree


def field_docstrings(body: list[ast.stmt]) -> dict[str, str]:
    """Return the docstring of each name that has one on the line below its assignment."""
    docstrings = {}
    for statement, following in itertools.pairwise(body):
        if not (isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)):
            continue
        if isinstance(statement, ast.AnnAssign | ast.Assign):
            target = statement.target if isinstance(statement, ast.AnnAssign) else statement.targets[0]
            docstrings[ast.unparse(target)] = inspect.cleandoc(str(following.value.value))
    return docstrings


def signature(name: str, function: ast.FunctionDef) -> str:
    """Write a function's signature without `self`, on one line if it fits."""
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    parts = [
        _parameter(each, default) for each, default in zip(positional, defaults, strict=True) if each.arg != "self"
    ]
    if arguments.vararg:
        parts.append(f"*{ast.unparse(arguments.vararg)}")
    elif arguments.kwonlyargs:
        parts.append("*")
    parts.extend(map(_parameter, arguments.kwonlyargs, arguments.kw_defaults))
    if arguments.kwarg:
        parts.append(f"**{ast.unparse(arguments.kwarg)}")
    result = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    line = f"{name}({', '.join(parts)}){result}"
    if len(line) <= LINE_LENGTH:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parts), f"){result}"])


def _parameter(parameter: ast.arg, default: ast.expr | None) -> str:
    return ast.unparse(parameter) + (f" = {ast.unparse(default)}" if default else "")
