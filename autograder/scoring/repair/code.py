"""Questions about pieces of Python that may not parse."""

import ast
import re
import warnings

DEFINITION = re.compile(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]{0,80})?=(?!=))", re.MULTILINE)
IMPORT = ast.Import | ast.ImportFrom


def defined_names(source: str) -> frozenset[str]:
    """The names that code defines at its top level."""
    return frozenset(filter(None, (name for found in DEFINITION.findall(source) for name in found)))


def statements(source: str) -> list[ast.stmt] | None:
    """None if it does not parse. IPython's own lines are passed over."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
        ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree.body


def is_indented(source: str) -> bool:
    lines = (line for line in source.splitlines() if line.strip() and not line.lstrip().startswith("#"))
    return next(lines, "x")[0].isspace()


def are_halves(first: str, second: str) -> bool:
    """Is this one cell that was split? IPython also runs a whole cell that merely begins with a space."""
    if statements(f"{first}\n{second}") is not None:
        return is_indented(second) or statements(first) is None
    return is_indented(second) and statements(first) is None  # two of three or more parts


def is_prose(source: str) -> bool:
    """Words typed into a code cell: comments, a string, or no Python at all."""
    found = statements(source) or []
    is_magic = source.lstrip().startswith(("%", "!")) or (is_indented(source) and statements(source.strip()))
    return not is_magic and all(
        isinstance(getattr(n, "value", n), ast.Name | ast.Constant) and isinstance(n, ast.Expr) for n in found
    )


def additions(source: str, beyond: str, variables: bool = False) -> str:
    """The imports, functions and classes (and perhaps variables) of `source` that `beyond` does not have."""
    kinds = (ast.FunctionDef, ast.ClassDef, *([ast.Assign] if variables else []))
    given, parts = defined_names(beyond), []
    for node in statements(source) or ():
        text = ast.unparse(node)
        if (
            text not in beyond
            if isinstance(node, IMPORT)
            else isinstance(node, kinds) and not defined_names(text) & given
        ):
            parts.append(text)
    return "\n".join(parts)
