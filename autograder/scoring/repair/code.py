"""Questions about pieces of Python that may not parse."""

import ast
import re
import warnings
from collections.abc import Container

DEFINITION = re.compile(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]{0,80})?=(?!=))", re.MULTILINE)
IPYTHON_LINE = re.compile(r"(?m)^[%!].*")
FENCED = re.compile(r"(?ms)^```[\w ]*\n(.*?)\n```")
IDLE_LINE = re.compile(r"\s*(?:pass|\.\.\.|return|return None|raise NotImplementedError(?:\(\))?)?\s*(?:#.*)?")


def defined_names(source: str) -> frozenset[str]:
    """Return the names of the functions, classes and variables that code defines at its top level."""
    return frozenset(function or class_ or variable for function, class_, variable in DEFINITION.findall(source))


def statements(source: str) -> list[ast.stmt] | None:
    """Parse code, passing over IPython's own lines. Return None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(IPYTHON_LINE.sub("", source))
        ast.unparse(tree)  # a tree can be too deep to write out again
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree.body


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
    known_names = defined_names(beyond)
    added = []
    for node in statements(source) or []:
        text = ast.unparse(node)
        names = defined_names(text)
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
    known = set(map(ast.unparse, statements(beyond) or []))
    texts = [ast.unparse(node) for node in statements(source) or [] if not isinstance(node, ast.Assert)]
    return "\n".join(text for text in texts if text not in known)


def shared_statements(first: str, second: str) -> str:
    """Return the statements that two pieces of code have in common."""
    known = set(map(ast.unparse, statements(second) or []))
    return "\n".join(text for text in map(ast.unparse, statements(first) or []) if text in known)
