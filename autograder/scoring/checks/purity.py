"""Tells a check that objects to a changed argument from one that merely tripped over it."""

import ast
import inspect
import textwrap
import traceback
from pathlib import Path
from types import FrameType

from autograder.check.student import Function, Student
from autograder.wire.handles import is_handle


def is_about_arguments(error: BaseException, root: Path) -> bool:
    """Tell whether the failed statement tests something that does not come from the student's results.

    `assert values == [3, 1]` does, and so does `assert result is not values`. The author's files are under `root`.
    """
    frames = [
        each for each in traceback.walk_tb(error.__traceback__) if each[0].f_code.co_filename.startswith(str(root))
    ]
    for frame, line in frames[-1:]:
        lines, first = inspect.getsourcelines(frame)
        function = ast.parse(textwrap.dedent("".join(lines)))
        results = _names_of_results(function, frame)
        tests = [node for node in ast.walk(function) if isinstance(node, ast.Assert | ast.Expr | ast.If)]
        for node in tests:
            if node.lineno <= line - first + 1 <= (node.end_lineno or 0):
                condition = node.value if isinstance(node, ast.Expr) else node.test
                if any(_is_identity(part) or results.isdisjoint(_names_in(part)) for part in _parts(condition)):
                    return True
    return False


def _names_of_results(function: ast.AST, frame: FrameType) -> set[str]:
    """Find the variables that hold the student's code, or something that was computed with it."""
    names = {
        name for name, value in frame.f_locals.items() if is_handle(value) or isinstance(value, Student | Function)
    }
    flows = [(node.value, node.targets) for node in ast.walk(function) if isinstance(node, ast.Assign)]
    flows += [(node.iter, [node.target]) for node in ast.walk(function) if isinstance(node, ast.For)]
    for _ in flows:
        for source, targets in flows:
            if names & _names_in(source):
                names = names.union(*map(_names_in, targets))
    return names


def _parts(condition: ast.expr) -> list[ast.expr]:
    return condition.values if isinstance(condition, ast.BoolOp) else [condition]


def _is_identity(node: ast.expr) -> bool:
    if not isinstance(node, ast.Compare):
        return False
    return isinstance(node.ops[0], ast.Is | ast.IsNot) and not isinstance(node.comparators[0], ast.Constant)


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
