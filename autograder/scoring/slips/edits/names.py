"""Edits that put another name in the place of a name or of a typed-in value."""

import ast
import builtins
import difflib
import re
import sys
from collections.abc import Iterator
from typing import Any

from autograder.scoring.slips.edits.code import Code, Edit, is_number
from autograder.scoring.slips.edits.kinds import Kind

TITLE = re.compile(rb"def\s+([^\s(]+)\s*\(")


def edits(code: Code) -> Iterator[Edit]:
    values = set(code.values)
    for node in code.nodes:
        if isinstance(node, ast.FunctionDef):
            yield from _other_function_name(code, node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield from _other_target(code, node)
        elif isinstance(node, ast.Name) and not code.is_defined(node.id):
            yield from _misspelt(code, node)
        if node in values and (isinstance(node, ast.Name) or (is_number(node) and node.value not in (0, 1))):
            yield from _other_value(code, node)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            yield from _other_attribute(code, node)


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
    for name in code.in_scope(node):
        rarity = usual - 1.8 if name in code.unused else usual
        if name.lower() in old.lower() or old.lower() in name.lower():
            rarity -= 1.4 if len(name + old) > 5 else 0.6
        if name != old:
            yield code.replace(node, name, kind, rarity, f"{old} to {name}")
        if is_foreign or is_typed_in or is_divisor:
            yield code.replace(node, f"len({name})", kind, min(usual + 0.5, 4), f"{old} to a length")
    if isinstance(call := code.parents[node], ast.Call) and node in call.args and isinstance(node, ast.Name):
        items = [each for each in code.values if isinstance(each, ast.Subscript) and each.lineno == node.lineno]
        for item in dict.fromkeys(map(code.text, items)):  # gradient(start) beside path[-1]
            yield code.replace(node, item, Kind.NAME, 3.3, f"{old} to an item")
    if is_number(node) and not isinstance(code.parents[node], ast.keyword):
        for name in code.parameters[:2]:
            yield code.replace(node, f"{name}.shape[1]", kind, 4, f"{old} to a width")
    if not is_foreign and isinstance(node, ast.Name) and b"self" in code.data and node.id in code.parameters:
        yield code.replace(node, f"self.{old}", Kind.NAME, 3, "add self")


def _other_function_name(code: Code, function: ast.FunctionDef) -> Iterator[Edit]:
    old = function.name
    title = TITLE.match(code.data, code.span(function)[0])
    if not title:
        return
    is_method = isinstance(code.parents[function], ast.ClassDef)
    others = (
        [f"__{old.strip('_')}__"] if is_method else difflib.get_close_matches(old, sorted(code.known - {old}), 1, 0.7)
    )
    for name in others:
        yield Edit(Kind.NAME, function.lineno, ((*title.span(1), name),), 1 if "_" in old[0] else 3, f"def {name}", old)
    if is_method and [each.arg for each in function.args.args[:1]] != ["self"]:
        yield Edit(Kind.CALL, function.lineno, ((title.end(), title.end(), "self, "),), 0.5, "add self", old)


def _other_target(code: Code, node: ast.Name) -> Iterator[Edit]:
    rarity = 2 if node.id in code.unused else 4.5
    for name in code.in_scope(node):
        if name != node.id:
            yield code.replace(node, name, Kind.NAME, rarity, f"{node.id} to {name}")
    if isinstance(code.parents[code.parents[node]], ast.Module):
        for name in difflib.get_close_matches(node.id, sorted(code.known - {node.id}), 1, 0.7):
            yield code.replace(node, name, Kind.NAME, 2)
    if b"self" in code.data:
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
