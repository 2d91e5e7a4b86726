"""Rewrites Python, whole or in part, so that it can be compared without its comments, docstrings and layout."""

import ast
import re
import warnings
from dataclasses import dataclass

from autograder.model.cells import squeezed

COMMENT = re.compile(r"(?m)(?:^|[ \t])#.*")
IPYTHON_LINE = re.compile(r"(?m)^([ \t]*)([%!]+[A-Za-z].*)")


@dataclass(frozen=True)
class CodeLine:
    """A simple statement, or the line that opens a block."""

    text: str  # without white space
    indentation: int
    is_call: bool = False  # and nothing else, as `plt.show()` is
    is_assignment: bool = False
    opens_function: bool = False


def code_lines(source: str) -> list[CodeLine]:
    """List what code does, leaving out its imports. Code that does not parse is read one line at a time."""
    lines = []
    for line in _one_statement_to_a_line(source).splitlines():
        indentation = len(line) - len(line.lstrip())
        tree = _parse(line.strip())
        if tree is None:
            text = squeezed(COMMENT.sub("", line))
            lines.append(CodeLine(text, indentation, opens_function=line.lstrip().startswith(("def ", "async def "))))
            continue
        for statement in tree.body:
            is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
            is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign)
            lines.append(CodeLine(squeezed(ast.unparse(statement)), indentation, is_call, is_assignment))
    return lines


def _one_statement_to_a_line(source: str) -> str:
    """Lay code out in the standard way, or return it as it is if it does not parse."""
    as_python = IPYTHON_LINE.sub(lambda found: f"{found[1]}ipython_line[{found[2]!r}]", source)
    if tree := _parse(source) or _parse(as_python):
        return ast.unparse(tree)
    if tree := _parse(f"if True:\n{as_python}"):  # a part of a function is indented
        return ast.unparse(tree).partition("\n")[2]
    return source


def _parse(source: str) -> ast.Module | None:
    """Parse code, less its docstrings and imports. Return None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        _WithoutDocstringsAndImports().visit(tree)
        ast.unparse(tree)  # a tree can be too deep to write out again
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


class _WithoutDocstringsAndImports(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST | None:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.Import | ast.ImportFrom):
            return None
        return self.generic_visit(node)
