"""Edits that put another name in the place of a name or of a typed-in value."""

import ast
import builtins
import difflib
import sys
from collections.abc import Iterator
from typing import Any

from autograder.scoring.slips.edits.code import LOOPS, Code, Edit, is_number
from autograder.scoring.slips.edits.kinds import Kind

MOST_VARIABLES = 20


def edits(code: Code) -> Iterator[Edit]:
    values = set(code.values)
    for node in code.nodes:
        if isinstance(node, ast.FunctionDef) and node in code.tree.body:
            yield from _other_function_name(code, node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield from _other_target(code, node)
        elif isinstance(node, ast.Name) and not code.is_defined(node.id):
            yield from _misspelt(code, node)
        if node in values and (isinstance(node, ast.Name) or (is_number(node) and node.value not in (0, 1))):
            yield from _other_value(code, node)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            yield from _other_attribute(code, node)


def in_scope(code: Code, node: Any) -> list[str]:
    """Return the variables that may have a value at a node."""
    last: int = max([node.lineno, *(each.end_lineno or 0 for each in code.ancestors(node) if isinstance(each, LOOPS))])
    stored = {each.id for each in code.nodes if isinstance(each, ast.Name) and each.lineno <= last}
    return [name for name in code.variables if name in code.parameters or name in stored][:MOST_VARIABLES]


def _other_value(code: Code, node: Any) -> Iterator[Edit]:
    old = code.text(node)
    is_foreign = isinstance(node, ast.Name) and node.id not in code.variables  # a global, or a slip of the pen
    is_typed_in = is_number(node) and node.value != 2
    kind = Kind.VALUE if is_number(node) else Kind.NAME
    usual = 1.5 if is_foreign or is_typed_in else 4.5 if is_number(node) else 3.5
    is_divisor = (
        isinstance(getattr(code.parents[node], "op", None), ast.Div)
        and getattr(code.parents[node], "right", None) is node
    )
    for name in in_scope(code, node):
        rarity = usual - 1.8 if name in code.unused else usual
        if name.lower() in old.lower() or old.lower() in name.lower():
            rarity -= 1.4 if len(name + old) > 5 else 0.6
        if name != old:
            yield code.replace(node, name, kind, rarity, f"{old} to {name}")
        if is_foreign or is_typed_in or is_divisor:
            yield code.replace(node, f"len({name})", kind, min(usual + 0.5, 4), f"{old} to a length")
    if is_number(node) and not isinstance(code.parents[node], ast.keyword):
        for name in code.parameters[:2]:
            yield code.replace(node, f"{name}.shape[1]", kind, 4, f"{old} to a width")
    if not is_foreign and isinstance(node, ast.Name) and "self" in code.data.decode() and node.id in code.parameters:
        yield code.replace(node, f"self.{old}", Kind.NAME, 3, "add self")


def _other_function_name(code: Code, function: ast.FunctionDef) -> Iterator[Edit]:
    old = function.name
    start = code.data.index(old.encode(), code.span(function)[0] + len("def"))
    for name in difflib.get_close_matches(old, sorted(code.known - {old}), 1, 0.7):
        yield Edit(Kind.NAME, function.lineno, ((start, start + len(old.encode()), name),), 3, f"def {name}", old)


def _other_target(code: Code, node: ast.Name) -> Iterator[Edit]:
    rarity = 2 if node.id in code.unused else 4.5
    for name in in_scope(code, node):
        if name != node.id:
            yield code.replace(node, name, Kind.NAME, rarity, f"{node.id} to {name}")
    if "self" in code.data.decode():
        yield code.replace(node, f"self.{node.id}", Kind.NAME, rarity, "add self")


def _misspelt(code: Code, node: ast.Name) -> Iterator[Edit]:
    old = node.id
    for name in difflib.get_close_matches(old, sorted({*code.variables, *code.known, *vars(builtins)}), 4, 0.6):
        yield code.replace(node, name, Kind.NAME, 0, f"{old} to {name}")
    for owner in filter(code.is_defined, ("self", code.numpy, "math", "plt")):
        yield code.replace(node, f"{owner}.{old}", Kind.NAME, 0.5, f"add {owner}")
    if old == "numpy" and code.numpy:
        yield code.replace(node, code.numpy, Kind.NAME, 0)
    if old in sys.stdlib_module_names and isinstance(code.parents[node], ast.Attribute):
        statement = next(each for each in code.ancestors(node) if isinstance(each, ast.stmt))
        yield from code.insert(statement, f"import {old}", Kind.NAME, 0, before=True)


def _other_attribute(code: Code, node: ast.Attribute) -> Iterator[Edit]:
    own = [each for each in code.nodes if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") == "self"]
    for name in dict.fromkeys(each.attr for each in own):
        if name != node.attr:
            yield code.replace(node, f"self.{name}", Kind.NAME, 3, f"{node.attr} to {name}")
