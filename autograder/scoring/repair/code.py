"""Questions about pieces of Python that may not parse."""

import ast
import re
import warnings

DEFINITION = re.compile(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]{0,80})?=(?!=))", re.MULTILINE)


def defined_names(source: str) -> frozenset[str]:
    """Return the names of the functions, classes and variables that code defines at its top level."""
    return frozenset(function or class_ or variable for function, class_, variable in DEFINITION.findall(source))


def statements(source: str) -> list[ast.stmt] | None:
    """Parse code, passing over IPython's own lines. Return None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
        ast.unparse(tree)  # a tree can be too deep to write out again
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree.body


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


def additions(source: str, beyond: str, variables: bool = False) -> str:
    """Return the imports, functions and classes of `source` that `beyond` lacks; with `variables`, those too."""
    known_names = defined_names(beyond)
    added = []
    for node in statements(source) or []:
        text = ast.unparse(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_new = text not in beyond
        elif isinstance(node, ast.FunctionDef | ast.ClassDef) or (variables and isinstance(node, ast.Assign)):
            is_new = known_names.isdisjoint(defined_names(text))
        else:
            is_new = False
        if is_new:
            added.append(text)
    return "\n".join(added)
