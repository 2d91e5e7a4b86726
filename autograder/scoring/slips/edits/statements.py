"""Edits of whole statements: how they assign, what they return, and whether they belong."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.formats.python import FUNCTIONS, called_name
from autograder.scoring.slips.edits.code import LOOPS, Code, Edit, is_print
from autograder.scoring.slips.edits.kinds import Kind
from autograder.scoring.slips.edits.operators import ARITHMETIC, operator_after, with_operator


def edits(code: Code) -> Iterator[Edit]:
    for node in code.statements:
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Pass)) and not code.text(node).startswith("elif"):
            rarity = 1 if isinstance(node, ast.Raise) else 2.7
            yield code.replace(node, "pass", Kind.EXTRA_STATEMENT, rarity, f"drop {type(node).__name__}")
        if isinstance(node, ast.Assign) and len(node.targets) == 1:
            yield from _assignment(code, node)
        elif isinstance(node, ast.AugAssign):
            yield from _update(code, node)
        elif isinstance(node, ast.Expr):
            yield from _lost_result(code, node)
        elif isinstance(node, ast.Return):
            yield from _return(code, node)
        elif isinstance(node, ast.Break | ast.Continue | ast.Pass) and _is_in_a_loop(code, node):
            for new in ("break", "continue"):
                yield code.replace(node, new, Kind.LEAVING, 1.5)
        elif isinstance(node, ast.For):
            for template in ("range({})", "range(len({}))", "enumerate({})", "{}.items()"):
                yield code.wrap(node.iter, template, Kind.CALL, 2.5)


def _is_in_a_loop(code: Code, node: ast.AST) -> bool:
    return any(isinstance(each, LOOPS) for each in code.ancestors(node))


def _assignment(code: Code, node: ast.Assign) -> Iterator[Edit]:
    [target] = node.targets
    if _is_in_a_loop(code, node) or not isinstance(target, ast.Name):
        for rank, new in enumerate(("+=", "-=", "*=")):
            yield with_operator(code, target, new, Kind.UPDATE, 1.6 + 0.3 * rank)
    if isinstance(target, ast.Attribute):  # plt.xlabel = "x"
        yield code.replace(node, f"{code.text(target)}({code.text(node.value)})", Kind.CALL, 1, "= to a call")
    if isinstance(node.value, ast.Call):  # xs = xs.append(1)
        is_a_method = called_name(node.value) in ("append", "extend", "sort", "reverse", "remove", "shuffle")
        yield code.replace(node, code.text(node.value), Kind.LOST_RESULT, 1 if is_a_method else 2.9, "drop the target")
    if called_name(node.value) == "sort" and (items := getattr(node.value.func, "value", None)):  # type: ignore[attr-defined]
        yield code.replace(node.value, f"sorted({code.text(items)})", Kind.LOST_RESULT, 1, "sorted")
    if isinstance(target, ast.Name) and _is_in_a_loop(code, node):
        yield code.replace(node, f"{target.id}.append({code.text(node.value)})", Kind.UPDATE, 3, "= to append")
    if isinstance(target, ast.Name) and isinstance(node.value, ast.Call):
        for new in (f"{target.id}, _", f"_, {target.id}"):
            yield code.replace(target, new, Kind.LOST_RESULT, 4, "unpack")
    if isinstance(target, ast.Name) and not isinstance(node.value, ast.BinOp | ast.Name):  # theta = np.zeros(3)
        for name in code.unused:
            yield code.replace(node.value, name, Kind.NAME, 2.5, f"use {name}")


def _update(code: Code, node: ast.AugAssign) -> Iterator[Edit]:
    operator, target = operator_after(code, node.target)[2].removesuffix("="), code.text(node.target)
    for rank, new in enumerate(ARITHMETIC.get(operator, ())):
        kind = Kind.SIGN if {operator, new} == {"+", "-"} else Kind.OPERATOR
        edit = with_operator(code, node.target, f"{new}=", kind, 1.2 + rank)
        yield replace(edit, change=f"{operator} to {new}")  # the same slip as in `a = a + b`
    yield with_operator(code, node.target, "=", Kind.UPDATE, 1.6)
    if isinstance(node.target, ast.Subscript):
        old = f"{code.text(node.target.value)}.get({code.text(node.target.slice)}, 0)"
        yield code.replace(node, f"{target} = {old} {operator} {code.operand(node.value)}", Kind.START, 2.5, "get")
    anew = code.replace(node, f"{target} = {target} {operator} {code.operand(node.value)}", Kind.COPY, 1.4, "anew")
    yield replace(anew, subject=target)


def _lost_result(code: Code, node: Any) -> Iterator[Edit]:
    value = node.value
    if is_print(value):
        if value.args:
            yield code.replace(node, f"return {', '.join(map(code.text, value.args))}", Kind.RETURN, 1.5, "print")
        return
    is_last = code.block_of(node)[-1] is node
    yield code.replace(node, f"return {code.text(value)}", Kind.RETURN, 1 if is_last else 3, "add return")
    if isinstance(value, ast.Compare):
        yield with_operator(code, value.left, "=", Kind.OPERATOR, 0.5)
    used = {each.id for each in ast.walk(value) if isinstance(each, ast.Name)}
    for name in code.in_scope(node):
        if name in used:
            rarity = 2.5 if isinstance(value, ast.Call) else 0.5
            yield code.replace(node, f"{name} = {code.text(value)}", Kind.LOST_RESULT, rarity, "add a target")
        elif isinstance(value, ast.Call) and _is_in_a_loop(code, node):
            yield code.replace(node, f"{name} += {code.text(value)}", Kind.LOST_RESULT, 3, "add to a target")
    if called_name(value) == "sort" and isinstance(value.func, ast.Attribute):
        target = code.text(value.func.value)
        yield code.replace(node, f"{target} = sorted({target})", Kind.COPY, 2, "sorted")


def _return(code: Code, node: ast.Return) -> Iterator[Edit]:
    value, names = node.value, code.in_scope(node)
    if _is_in_a_loop(code, node):
        for new in ("break", "continue"):
            yield code.replace(node, new, Kind.LEAVING, 3)
    if value is None or isinstance(value, ast.Constant | ast.Name | ast.BinOp):
        for new in results(code, names) if not isinstance(value, ast.BinOp) else names:
            yield code.replace(node, f"return {new}", Kind.RETURN, 2 if value is None else 3.6)
    if value is None:
        return
    if called_name(value).endswith(("Error", "Exception")):
        yield code.replace(node, f"raise {code.text(value)}", Kind.RETURN, 0.5, "raise")
    parts = [code.text(part) for part in (value.elts if isinstance(value, ast.Tuple) else [value])]
    for position in range(len(parts) + 1):
        if position < len(parts) > 1:
            rest = parts[:position] + parts[position + 1 :]
            yield code.replace(value, ", ".join(rest), Kind.RETURN, 3, "a result too many")
        for name in names:
            if name not in parts:
                more = [*parts[:position], name, *parts[position:]]
                yield code.replace(value, ", ".join(more), Kind.RETURN, 3.7, "a result too few")


def results(code: Code, names: list[str]) -> list[str]:
    """List what a function might return where it returns nothing of use."""
    lengths = [f"len({name})" for name in names if name in code.parameters]
    return [*reversed(names), "True", "False", *lengths, "0", "[]"]
