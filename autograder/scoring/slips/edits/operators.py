"""Edits of operators, conditions, brackets, signs and numbers."""

import ast
import itertools
import re
from collections.abc import Iterator
from typing import Any

from autograder.formats.python import called_name
from autograder.scoring.slips.edits.code import Code, Edit, is_number
from autograder.scoring.slips.edits.kinds import Kind

# For each operator, those that it is mistaken for, the likeliest first.
ARITHMETIC = {
    "+": ("-", "*"),
    "-": ("+", "*", "/"),
    "*": ("@", "/", "+", "-"),
    "/": ("*", "//", "-", "%"),
    "//": ("/", "%"),
    "%": ("//", "/"),
    "@": ("*",),
    "**": ("*",),
    "^": (),
    "&": ("|",),
    "|": ("&",),
}
COMPARISONS = {
    "<": ("<=", ">", ">=", "==", "!="),
    "<=": ("<", ">=", ">", "=="),
    ">": (">=", "<", "<=", "==", "!="),
    ">=": (">", "<=", "<", "=="),
    "==": ("!=", "<=", ">=", ">", "<", "in"),
    "!=": ("==", "<", ">", "not in"),
    "in": ("not in", "=="),
    "not in": ("in", "!="),
    "is": ("==", "is not"),
    "is not": ("!=", "is"),
    "and": ("or",),
    "or": ("and",),
}
OPERATOR = re.compile(rb"(?:[\s()\\]|#.*)*(not +in|is +not|\w+|[-+*/%@^&|<>=!]+)")


def edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.BinOp):
            yield from _arithmetic(code, node)
            yield from _regrouped(code, node)
        elif isinstance(node, ast.Compare | ast.BoolOp):
            yield from _condition(code, node)
        elif isinstance(node, ast.UnaryOp):
            kind = Kind.CONDITION if isinstance(node.op, ast.Not) else Kind.SIGN
            yield code.replace(node, code.operand(node.operand), kind, 1, "drop")
        elif isinstance(node, ast.Constant):
            yield from _constant(code, node)
        elif isinstance(node, ast.If | ast.While | ast.IfExp):
            yield code.wrap(node.test, "not {}", Kind.CONDITION, 2.5)
    numbers = [node for node in code.values if is_number(node) and isinstance(code.parents[node], ast.BinOp)]
    for first, second in itertools.pairwise(numbers):
        if first.lineno == second.lineno:  # 5 / 9 for 9 / 5
            yield code.swap(first, second, Kind.ORDER, 3)
    for node in code.values:
        if _is_a_count(code, node):
            for template in ("{} + 1", "{} - 1"):
                yield code.wrap(node, template, Kind.OFF_BY_ONE, 2 if called_name(code.parents[node]) else 3)


def operator_after(code: Code, left: Any) -> tuple[int, int, str]:
    """Find the operator that follows a node."""
    found = OPERATOR.match(code.data, code.span(left)[1])
    return (*found.span(1), " ".join(found[1].decode().split())) if found else (0, 0, "")


def with_operator(code: Code, left: Any, new: str, kind: Kind, rarity: float) -> Edit:
    start, end, old = operator_after(code, left)
    line = code.data.count(b"\n", 0, start) + 1
    text = f" {new} " if new[0].isalpha() and not old[0].isalpha() else new
    return Edit(kind, line, ((start, end, text),), rarity, f"{old} to {new}", code.text(code.parents[left]))


def _arithmetic(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    old = operator_after(code, node.left)[2]
    for rank, new in enumerate(ARITHMETIC.get(old, ())):
        kind = Kind.SIGN if {old, new} == {"+", "-"} else Kind.OPERATOR
        yield with_operator(code, node.left, new, kind, 1.2 + rank)
    # Any other power could be too large to compute.
    if old in ("*", "^") and isinstance(node.right, ast.Constant) and node.right.value in (0.5, 2, 3):
        yield with_operator(code, node.left, "**", Kind.OPERATOR, 0 if old == "^" else 1.5)
    is_cut = called_name(code.parents[node]) in ("int", "floor", "round")
    if old == "//" or (old == "/" and is_cut):
        rounded_up = f"-(-{code.operand(node.left)} // {code.operand(node.right)})"
        yield code.rewrite(node, rounded_up, Kind.OFF_BY_ONE, 1.5, "round up")
    if old in ("-", "/", "//", "%", "@"):
        yield code.swap(node.left, node.right, Kind.ORDER, 1 if old == "-" else 2)
    if old in ("+", "-") and code.text(node.right) == "1":
        yield code.replace(node, code.text(node.left), Kind.OFF_BY_ONE, 1, f"drop {old} 1")
    else:
        for kept, dropped in ((node.left, node.right), (node.right, node.left)):
            rarity = 2 if is_number(dropped) else 2.5 if old == "/" else 3
            yield code.replace(node, code.operand(kept), Kind.EXTRA_STEP, rarity, f"drop {old} {code.text(dropped)}")


def _regrouped(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    """Move the brackets of two operators, or those of a call that stands beside an operator."""
    left, right, operator = node.left, node.right, operator_after(code, node.left)[2]
    part = code.operand
    texts = []
    if isinstance(left, ast.BinOp):
        inner = operator_after(code, left.left)[2]
        texts.append(f"{part(left.left)} {inner} ({part(left.right)} {operator} {part(right)})")
    if isinstance(right, ast.BinOp):
        inner = operator_after(code, right.left)[2]
        texts.append(f"({part(left)} {operator} {part(right.left)}) {inner} {part(right.right)}")
    if isinstance(left, ast.Call) and len(left.args) == 1 and not left.keywords:
        texts.append(f"{code.text(left.func)}({part(left.args[0])} {operator} {part(right)})")
    if isinstance(left, ast.Call) and isinstance(left.func, ast.Attribute) and not left.args:
        texts.append(f"({part(left.func.value)} {operator} {part(right)}).{left.func.attr}()")
    call = code.parents[node]
    if isinstance(call, ast.Call) and call.args == [node] and not call.keywords:
        text = f"{code.text(call.func)}({code.text(left)}) {operator} {part(right)}"
        yield code.rewrite(call, text, Kind.BRACKETS, 2.5, "out of the call")
    for text in texts:
        if operator != "**" or is_number(right):
            yield code.rewrite(node, text, Kind.BRACKETS, 1.5, f"regroup {operator}")


def _condition(code: Code, node: ast.Compare | ast.BoolOp) -> Iterator[Edit]:
    parts = [node.left, *node.comparators] if isinstance(node, ast.Compare) else node.values
    for left in parts[:-1]:
        for rank, new in enumerate(COMPARISONS.get(operator_after(code, left)[2], ())):
            yield with_operator(code, left, new, Kind.CONDITION, 1 + 0.5 * rank)
    if isinstance(node, ast.BoolOp) and len(parts) == 2:
        yield code.swap(parts[0], parts[1], Kind.ORDER, 2.5)
        for kept in parts:
            yield code.replace(node, code.text(kept), Kind.CONDITION, 3, "drop a part")
    first, others = parts[0], parts[1:]
    if isinstance(node, ast.BoolOp) and isinstance(first, ast.Compare) and all(type(o) is ast.Constant for o in others):
        options = ", ".join(map(code.text, [first.comparators[0], *others]))  # x == 1 or 2
        yield code.replace(node, f"{code.text(first.left)} in ({options})", Kind.CONDITION, 0.5, "one of")
    if isinstance(node, ast.Compare) and len(parts) == 2:
        yield from _comparison(code, node)


def _comparison(code: Code, node: ast.Compare) -> Iterator[Edit]:
    left, operator, right = code.text(node.left), operator_after(code, node.left)[2], code.text(node.comparators[0])
    if right in ("()", "[]", "''", '""', "None", "tuple()", "list()"):
        by_length = {"is": "==", "is not": "!="}.get(operator, operator)
        yield code.replace(node, f"len({left}) {by_length} 0", Kind.EMPTY_INPUT, 2, "by length")
    call = code.parents[node]
    if isinstance(call, ast.Call) and call.args == [node]:  # abs(x < 1)
        yield code.rewrite(call, f"{code.text(call.func)}({left}) {operator} {right}", Kind.BRACKETS, 1.5, "compare")
    inner = node.left
    if called_name(inner) in ("all", "any") and isinstance(inner, ast.Call):  # all(x) < 1
        whole = inner.args[0] if inner.args else getattr(inner.func, "value", inner)
        text = f"{called_name(inner)}({code.operand(whole)} {operator} {right})"
        yield code.replace(node, text, Kind.BRACKETS, 1, "compare within")


def _constant(code: Code, node: ast.Constant) -> Iterator[Edit]:
    value = node.value
    if type(value) is bool:
        yield code.replace(node, str(not value), Kind.VALUE, 2)
    elif isinstance(value, str):
        yield from _text(code, node, value)
    elif isinstance(value, int | float):
        is_a_count = isinstance(value, int) and not isinstance(code.parents[node], ast.BinOp)
        is_axis = getattr(code.parents[node], "arg", "") == "axis"
        kind = Kind.AXIS if is_axis else Kind.OFF_BY_ONE if is_a_count else Kind.VALUE
        if value == 0 or abs(value) >= 0.5:
            for new in (value - 1, value + 1) if value % 1 == 0 else (1, 2):
                yield code.rewrite(node, repr(new), kind, 1.5 if new >= 0 else 2.5, f"{value} to {new}")
        else:
            for new in (value * 10, value / 10):
                yield code.replace(node, f"{new:g}", Kind.VALUE, 2.5)
            if isinstance(code.parents[node], ast.BinOp):  # a factor that was halved too often
                for new in (0.5, 1):
                    yield code.replace(node, f"{new:g}", Kind.VALUE, 3)
        if value == 0 and isinstance(code.parents[node], ast.Assign):
            for infinite in ("float('inf')", "-float('inf')"):
                yield code.replace(node, infinite, Kind.VALUE, 2.5)


def _text(code: Code, node: ast.Constant, value: str) -> Iterator[Edit]:
    if "{" in value:
        yield code.replace(node, f"f{code.text(node)}", Kind.VALUE, 0.5, "add f")
    if value in ("True", "False", "None", *code.variables):
        yield code.replace(node, value, Kind.SHAPE, 1 if value[0].isupper() else 3.5, "unquote")
    if isinstance(code.parents[node], ast.Subscript | ast.Compare | ast.Return):
        for other in dict.fromkeys((value.lower(), value.capitalize())):
            yield code.replace(node, repr(other), Kind.VALUE, 2.5)


def _is_a_count(code: Code, node: Any) -> bool:
    """Tell whether a value stands where one more or one less is a likely slip."""
    parent = code.parents[node]
    if isinstance(node, ast.Constant | ast.Tuple | ast.Compare):
        return False
    if isinstance(parent, ast.Slice | ast.Compare) or (isinstance(parent, ast.Subscript) and parent.slice is node):
        return True
    if called_name(parent) in ("range", "arange", "zeros", "empty", "ones", "integers", "randint", "permutation"):
        return True
    counters = {each.target.id for each in code.statements if isinstance(getattr(each, "target", None), ast.Name)}
    return called_name(node) == "len" or getattr(node, "id", "") in counters
