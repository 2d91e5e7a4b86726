"""Questions about pieces of Python that may not parse."""

import ast
import re
from collections.abc import Container

from autograder.formats.python import IPYTHON_LINE, statements_with_magics

DEFINITION = re.compile(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]{0,80})?=(?!=))", re.MULTILINE)
FENCED = re.compile(r"(?ms)^```[\w ]*\n(.*?)\n```")
IDLE_LINE = re.compile(r"\s*(?:pass|\.\.\.|return|return None|raise NotImplementedError(?:\(\))?)?\s*(?:#.*)?")


def defined_names(source: str) -> frozenset[str]:
    """Return the names of the functions, classes and variables that code defines at its top level."""
    return frozenset(function or class_ or variable for function, class_, variable in DEFINITION.findall(source))


def statements(source: str) -> list[ast.stmt] | None:
    """Parse code, passing over IPython's own lines at its top level. Return None if it does not parse."""
    return statements_with_magics(IPYTHON_LINE.sub("", source))


def variables_set(source: str) -> set[str]:
    """Return the names that the assignments at the top level of code bind, also by unpacking."""
    return {name for node in statements(source) or [] for name in _targets(node)}


def _targets(node: ast.stmt) -> set[str]:
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return set()
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}


def words_in(source: str) -> set[str]:
    """Return every word of a text, which includes each name that it uses."""
    return set(re.findall(r"\w+", source))


def lines_of(source: str) -> list[str]:
    """Return the lines that are not blank, without the spaces at their ends."""
    return [line.rstrip() for line in source.splitlines() if line.strip()]


def run_alike(first: str, second: str) -> bool:
    """Tell whether two pieces of code differ in nothing that Python would notice."""
    ours, theirs = statements(first), statements(second)
    if ours is None or theirs is None:
        return ours is theirs and lines_of(first) == lines_of(second)
    is_same_python = list(map(ast.unparse, ours)) == list(map(ast.unparse, theirs))
    return is_same_python and IPYTHON_LINE.findall(first) == IPYTHON_LINE.findall(second)


def is_idle(answer: str, stub: str) -> bool:
    """Tell whether an answer differs from its stub only in comments and in lines such as `pass`."""
    ours, theirs = ([line for line in lines_of(text) if not IDLE_LINE.fullmatch(line)] for text in (stub, answer))
    return ours == theirs


def only_sets_constants(source: str) -> bool:
    """Tell whether code does no more than `NAME = "Ann Lee"`."""
    nodes = statements(source)
    return bool(nodes) and all(isinstance(n, ast.Assign) and isinstance(n.value, ast.Constant) for n in nodes or [])


def unfenced(markdown: str) -> str:
    """Return the code in the fenced blocks of a text, or the whole text if it has none."""
    return "\n".join(FENCED.findall(markdown)) or markdown


def is_indented(source: str) -> bool:
    """Tell whether the first line that is neither blank nor a comment is indented."""
    for line in source.splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            return line[0].isspace()
    return False


def are_halves(first: str, second: str) -> bool:
    """Tell whether two cells are one that was split.

    Indentation alone does not show it: IPython also runs a whole cell that merely begins with a space.
    """
    if statements(f"{first}\n{second}") is not None:
        return is_indented(second) or statements(first) is None
    return is_indented(second) and statements(first) is None  # two of three or more parts


def is_prose(source: str) -> bool:
    """Tell whether a code cell holds only words: comments, a string, or no Python at all."""
    if source.lstrip().startswith(("%", "!")):
        return False
    if is_indented(source) and statements(source.strip()):  # IPython runs it in spite of the indentation
        return False
    nodes = statements(source) or []
    return all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Name | ast.Constant) for node in nodes)


def additions(source: str, beyond: str, variables: Container[str] = ()) -> str:
    """Return the imports, functions and classes of `source` that `beyond` lacks, and these variables if it does."""
    known_names = defined_names(beyond) | variables_set(beyond)
    added = []
    for node in statements_with_magics(source) or []:
        text = ast.unparse(node)
        names = defined_names(text) | _targets(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_new = text not in map(str.strip, beyond.splitlines())
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            is_new = known_names.isdisjoint(names)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            is_new = known_names.isdisjoint(names) and any(name in variables for name in names)
        else:
            is_new = False
        if is_new:
            added.append(text)
    return "\n".join(added)


def new_statements(source: str, beyond: str) -> str:
    """Return the statements of `source` that `beyond` lacks, except for asserts."""
    return "\n".join(part for part in new_statements_around(source, beyond) if part)


def new_statements_around(source: str, beyond: str) -> tuple[str, str]:
    """Return the new statements that stand before the last assert or statement of `beyond`, and those after it."""
    known = set(map(ast.unparse, statements_with_magics(beyond) or []))
    before: list[str] = []
    after: list[str] = []
    has_old = False
    for node in statements_with_magics(source) or []:
        if isinstance(node, ast.Assert) or ast.unparse(node) in known:
            before, after, has_old = before + after, [], True
        else:
            after.append(ast.unparse(node))
    if not has_old:
        before, after = after, []
    return "\n".join(before), "\n".join(after)


def holds_statements(source: str, part: str) -> bool:
    """Tell whether every statement of `part` stands at the top level of `source`."""
    wanted = set(map(ast.unparse, statements_with_magics(part) or []))
    return bool(wanted) and wanted <= set(map(ast.unparse, statements_with_magics(source) or []))


def shared_statements(first: str, second: str) -> str:
    """Return the statements that two pieces of code have in common."""
    known = set(map(ast.unparse, statements(second) or []))
    return "\n".join(text for text in map(ast.unparse, statements(first) or []) if text in known)
