"""Parses the code of a cell, and finds the names that it binds and reads."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

IPYTHON_LINE = re.compile(r"(?m)^[%!].*")
MAGIC = re.compile(r"(?m)^( *(?:\w+ *= *)?)(?:%(\w+) *(.*)|!(?!=)(.*))")
FOREIGN_CELL = re.compile(r"\s*%%(?!time\b|capture\b)")  # its body does not run as the notebook's own Python
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def statements_with_magics(source: str) -> list[ast.stmt] | None:
    """Parse code, with each of IPython's own lines as the call that it stands for. None if it does not parse."""
    # Plain Python is tried first, since a continued line or a long string may also begin with % or !.
    for text in (source, IPYTHON_LINE.sub("", MAGIC.sub(_as_call, source))):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
            ast.unparse(tree)  # a tree can be too deep to write out again
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        return tree.body
    return None


def _as_call(magic: re.Match[str]) -> str:
    start, name, arguments, command = magic.groups()
    if name:
        return f"{start}get_ipython().run_line_magic({name!r}, {arguments!r})"
    return f"{start}get_ipython().{'getoutput' if '=' in start else 'system'}({command!r})"


def statements_that_run(source: str) -> list[ast.stmt]:
    """Return what a cell runs in the notebook's namespace, as far as that can be told."""
    return [] if FOREIGN_CELL.match(source) else statements_with_magics(source) or []


def all_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (each for node in nodes for each in ast.walk(node))


def names_bound(node: ast.AST) -> set[str]:
    """Return the names that a statement binds or deletes in the scope where it stands."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names} - {"*"}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
        return set()
    return set().union(*map(names_bound, ast.iter_child_nodes(node)))


def names_read(nodes: Iterable[ast.AST]) -> set[str]:
    return {each.id for each in all_nodes(nodes) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


def names_declared_global(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for each in all_nodes(nodes) if isinstance(each, ast.Global) for name in each.names}


def globals_of_functions(nodes: list[ast.stmt]) -> set[str]:
    """Return the global names that the functions and methods among some statements use when they are called."""
    used = names_declared_global(nodes)
    waiting: list[ast.AST] = list(nodes)
    while waiting:
        node = waiting.pop()
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            inner = list(ast.walk(node))
            local = {each.arg for each in inner if isinstance(each, ast.arg)}
            local |= {each.id for each in inner if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
            used |= names_read([node]) - local
        else:
            waiting += ast.iter_child_nodes(node)
    return used


def called_name(node: ast.AST) -> str:
    """Return "sum" for `sum(x)`, `np.sum(x)` and `x.sum()`, and "" for anything but a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", "") or getattr(function, "attr", "")


def defines_function(node: ast.stmt) -> bool:
    return isinstance(node, FUNCTIONS) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda))


def attributes_replaced(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names of the attributes that code may replace, by assignment or with a tool such as `patch`."""
    names = set()
    for each in all_nodes(nodes):
        if isinstance(each, ast.Attribute) and not isinstance(each.ctx, ast.Load):
            names.add(each.attr)
        elif isinstance(each, ast.Call) and re.search(r"patch|setattr|delattr", ast.unparse(each.func)):
            texts = [arg.value for arg in each.args[:2] if isinstance(arg, ast.Constant)]
            names.update(text.rpartition(".")[2] for text in texts if isinstance(text, str))
    return names


def formulas_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the calculations that some code assigns or returns, in a form that does not depend on its layout."""
    return {
        f"{type(node).__name__} {ast.dump(node.value)}"
        for node in all_nodes(nodes)
        if isinstance(node, ast.Assign | ast.Return) and isinstance(node.value, ast.BinOp | ast.Call)
    }
