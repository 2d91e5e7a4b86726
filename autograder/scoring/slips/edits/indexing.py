"""Edits of indices, slices, shapes and the order of several results."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.formats.python import called_name
from autograder.scoring.slips.edits.code import Code, Edit
from autograder.scoring.slips.edits.kinds import Kind


def edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.Subscript):
            yield from _subscript(code, node)
        elif isinstance(node, ast.Tuple | ast.List) and len(node.elts) <= 4:
            yield from _reordered(code, node)
        elif isinstance(node, ast.Attribute) and node.attr == "T":
            yield code.replace(node, code.operand(node.value), Kind.SHAPE, 1.5, "drop .T")
        elif isinstance(node, ast.Attribute) and node.attr in ("size", "shape"):
            yield code.replace(node, f"len({code.text(node.value)})", Kind.SHAPE, 2, "a length")
    subscripts = [node for node in code.values if isinstance(node, ast.Subscript)]
    for node in code.values:
        if isinstance(node, ast.Name | ast.Call | ast.Subscript | ast.BinOp | ast.Attribute | ast.ListComp):
            yield from _reshaped(code, node)
        if isinstance(node, ast.Name) and not isinstance(code.parents[node], ast.Subscript):
            near = [each for each in subscripts if abs(each.lineno - node.lineno) <= 1]
            for index in dict.fromkeys(code.text(each.slice) for each in near):  # y beside X[rows]
                yield code.wrap(node, f"{{}}[{index}]", Kind.INDEX, 3)


def _subscript(code: Code, node: ast.Subscript) -> Iterator[Edit]:
    index, old = node.slice, code.text(node.slice)
    whole = code.replace(node, code.operand(node.value), Kind.INDEX, 2.5, "drop the index")
    yield replace(whole, subject=f"{old} on line {node.lineno}")  # X[rows] and y[rows] go together
    if isinstance(index, ast.Slice):
        lower, upper = (code.text(part) if part else "" for part in (index.lower, index.upper))
        others = [f"{lower}:", f":{upper}", f"{lower or 1}:{upper}", f"{lower}:{upper or -1}"]
        if lower and upper:
            others.append(f"{lower}:{lower} + {upper}")
    elif isinstance(index, ast.Tuple):
        others = [code.text(part) for part in index.elts]
    else:
        others = [f"{old}:", f":{old}", f":, {old}"]
        if not isinstance(index, ast.Constant):
            yield code.replace(index, f"{old}:{old} + 1", Kind.SHAPE, 2, "a slice of one")
            others += ["0", "-1"]
        elif type(index.value) is int:
            others.append(f"{old}:{index.value + 1}")
    for rank, new in enumerate(others):
        if new != old:
            yield code.replace(index, new, Kind.INDEX, 2.5, f"index form {rank}")


def _reordered(code: Code, node: ast.Tuple | ast.List) -> Iterator[Edit]:
    for first, second in itertools.combinations(node.elts, 2):
        yield code.swap(first, second, Kind.ORDER, 1.5)
    texts = [code.text(part) for part in node.elts]
    if len(texts) == 3:
        for turned in (texts[1:] + texts[:1], texts[2:] + texts[:2]):
            yield code.replace(node, f"({', '.join(turned)})", Kind.ORDER, 2, "turn")
    if isinstance(node.ctx, ast.Load) and len(texts) < 2:
        other = f"[{''.join(texts)}]" if isinstance(node, ast.Tuple) else f"({''.join(texts)}{',' * len(texts)})"
        yield code.replace(node, other, Kind.SHAPE, 3, "list or tuple")
        if texts:
            yield code.replace(node, texts[0], Kind.SHAPE, 3, "drop the list")
        else:
            for name in code.in_scope(node):
                yield code.replace(node, f"[{name}]", Kind.VALUE, 3.2, "a first item")


def _reshaped(code: Code, node: Any) -> Iterator[Edit]:
    parent = code.parents[node]
    is_factor = isinstance(getattr(parent, "op", None), ast.MatMult) or called_name(parent) in ("dot", "matmul")
    is_whole = isinstance(parent, ast.Assign | ast.Return | ast.AugAssign) or called_name(parent) == "append"
    if isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and (is_whole or isinstance(parent, ast.List)):
        yield code.wrap(node, "{}.copy()", Kind.COPY, 1.5)
    if isinstance(parent, ast.For):
        yield code.wrap(node, "list({})", Kind.COPY, 3)
    if is_whole or isinstance(node, ast.Call):
        for index in ("0", "-1", "1"):
            yield code.wrap(node, f"{{}}[{index}]", Kind.INDEX, 2.6 if isinstance(node, ast.Call) else 3.5)
    if is_whole:
        for template in ("list({})", "[{}]", "tuple({})"):
            yield code.wrap(node, template, Kind.SHAPE, 4.2)
    if code.numpy and (is_factor or is_whole or isinstance(parent, ast.BinOp)):
        yield code.wrap(node, "{}.T", Kind.SHAPE, 1.5 if is_factor else 4.5)
        yield code.wrap(node, f"{code.numpy}.ravel({{}})", Kind.SHAPE, 3.8)
        if is_whole:
            yield code.wrap(node, f"{code.numpy}.array({{}})", Kind.SHAPE, 3.5)
        yield code.wrap(node, "{}[:, None]", Kind.SHAPE, 5)
