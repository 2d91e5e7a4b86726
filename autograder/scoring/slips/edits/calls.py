"""Edits of calls: a sibling function, another axis, and a call or an argument too many or too few."""

import ast
import difflib
import itertools
from collections.abc import Iterator
from typing import Any

from autograder.formats.python import called_name
from autograder.scoring.slips.edits.code import STYLES, Code, Edit
from autograder.scoring.slips.edits.kinds import Kind

SIBLINGS = (
    "sum mean",
    "mean median",
    "min max",
    "max maximum",
    "min minimum",
    "minimum maximum",
    "argmin argmax min",
    "argmax max",
    "any all",
    "std var",
    "sum prod",
    "sqrt square abs",
    "exp log log10 log2",
    "sin cos tan tanh",
    "floor ceil round",
    "int float round",
    "zeros ones",
    "zeros_like zeros ones_like",
    "dot multiply outer",
    "hstack vstack column_stack",
    "shuffle permutation",
    "randint integers",
    "append extend",
    "remove pop",
    "index count",
    "list tuple",
    "sorted reversed",
    "sort argsort",
    "range enumerate",
    "keys values items",
    "lower upper",
    "strip split",
    "plot scatter semilogy",
    "semilogx semilogy loglog",
    "xlabel ylabel title",
    "set_xlabel set_ylabel",
    "xlabel set_xlabel",
    "ylabel set_ylabel",
    "xscale yscale",
    "set_xscale set_yscale yscale",
)
FUNCTION_NAMES = sorted({name for group in SIBLINGS for name in group.split()} | {"legend", "copy", "transpose"})
REDUCTIONS = ("sum", "mean", "min", "max", "std", "var", "prod", "median", "argmin", "argmax", "any", "all", "norm")
# Functions, and a keyword that their callers forget.
KEYWORDS = (
    ("array asarray zeros_like empty_like", "dtype=float"),
    ("choice", "replace=False"),
    ("std var", "ddof=1"),
    ("sorted sort", "reverse=True"),
    ("sort_values sort_index", "ascending=False"),
    ("min max sorted", "key={}.get"),
    ("min max sorted", "key=len"),
)
JOINS = ("append", "concatenate", "insert", "stack")


def edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.Call) and called_name(node) != "print":
            yield from _siblings(code, node)
            yield from _arguments(code, node)
            yield from _dropped(code, node)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            parent = code.parents[node]
            if getattr(parent, "func", None) is not node and node.attr in FUNCTION_NAMES:
                yield code.wrap(node, "{}()", Kind.CALL, 0.5)


def _siblings(code: Code, call: ast.Call) -> Iterator[Edit]:
    old, end = called_name(call), code.span(call.func)[1]
    others = [name for group in map(str.split, SIBLINGS) if old in group for name in group if name != old]
    if old and old not in FUNCTION_NAMES:
        others = difflib.get_close_matches(old, FUNCTION_NAMES, 1, 0.75)
    if isinstance(call.func, ast.Name) and old in code.known:  # such as the student's own earlier functions
        others += difflib.get_close_matches(old, sorted(code.known - {old}), 3, 0.5)
    is_repeated = old.endswith("label") and any(
        called_name(node) == old and node.lineno < call.lineno for node in code.nodes
    )
    rarity = 0.5 if is_repeated else 2.6 if old.endswith(("label", "title")) else 1.8
    for new in dict.fromkeys(others):
        splice = end - len(old.encode()), end, new
        yield Edit(Kind.FUNCTION, call.func.end_lineno or 0, (splice,), rarity, f"{old} to {new}", code.text(call))
    if old == "dot" and len(call.args) == 2:
        yield code.rewrite(call, " * ".join(map(code.operand, call.args)), Kind.FUNCTION, 3, "dot to *")
    if isinstance(call.func, ast.Name | ast.Attribute) and len(call.args) == 1 and not code.is_library(call.func):
        yield code.replace(call, f"{code.text(call.func)}[{code.text(call.args[0])}]", Kind.BRACKETS, 2, "() to []")


def _arguments(code: Code, call: ast.Call) -> Iterator[Edit]:
    name = called_name(call)
    for first, second in itertools.combinations(call.args[:6], 2):
        yield code.swap(first, second, Kind.ORDER, 2.2)
    parts: list[Any] = [*call.args, *call.keywords]
    texts = [code.text(part) for part in parts]

    def with_arguments(new: list[str], kind: Kind, rarity: float, change: str) -> Edit:
        return code.replace(call, f"{code.text(call.func)}({', '.join(new)})", kind, rarity, change)

    wholes = [next((each for each in code.parameters if text.startswith(each)), text) for text in texts]
    if sum(whole != text for whole, text in zip(wholes, texts, strict=True)) > 1:  # cost(X_i, y_i) for cost(X, y)
        yield with_arguments(wholes, Kind.NAME, 2.5, "the parameters")
    for position, part in enumerate(parts):
        kind = Kind.AXIS if getattr(part, "arg", "") == "axis" else Kind.CALL
        rarity = 3.5 if getattr(part, "arg", None) in (None, "label", *STYLES) else 2
        yield with_arguments(texts[:position] + texts[position + 1 :], kind, rarity, f"drop {texts[position]}")
    if name in REDUCTIONS or (name in JOINS and code.is_library(call.func)):
        if not any(keyword.arg == "axis" for keyword in call.keywords):
            for axis in ("axis=0", "axis=1"):
                yield with_arguments([*texts, axis], Kind.AXIS, 1.5, axis)
        else:
            yield with_arguments([*texts, "keepdims=True"], Kind.SHAPE, 3, "keepdims")
    for names, keyword in KEYWORDS:
        if name in names.split():
            yield with_arguments([*texts, keyword.format(*texts[:1] or ["_"])], Kind.CALL, 2.5, keyword)
    if name in ("plot", "scatter", "semilogy") and not any(keyword.arg == "label" for keyword in call.keywords):
        for variable in [*code.in_scope(call)[-2:], str(call.lineno)]:
            yield with_arguments([*texts, f"label=str({variable})"], Kind.CALL, 2, "label")
    if len(call.args) > 1 and name in ("zeros", "ones", "empty", "hstack", "vstack", "column_stack", "concatenate"):
        yield with_arguments([f"({', '.join(texts)})"], Kind.BRACKETS, 0.5, "one tuple")
    is_plain = isinstance(call.func, ast.Name) and (name in code.known or name == "range")
    if call.args or is_plain:
        for variable in code.in_scope(call) if is_plain else code.unused:
            if variable not in texts:
                for position in range(len(call.args) + 1):
                    rarity = 2.5 if variable in code.unused else 5
                    yield with_arguments([*texts[:position], variable, *texts[position:]], Kind.CALL, rarity, "add")


def _dropped(code: Code, call: ast.Call) -> Iterator[Edit]:
    """Leave out a call, or the parentheses of what is no function."""
    name = called_name(call)
    if call.args:
        yield code.replace(call, code.operand(call.args[0]), Kind.EXTRA_STEP, 2.4, f"drop {name}")
    if isinstance(call.func, ast.Attribute) and not code.is_library(call.func):
        yield code.replace(call, code.operand(call.func.value), Kind.EXTRA_STEP, 2.4, f"drop {name}")
        if not call.args:
            yield code.replace(call, code.text(call.func), Kind.CALL, 3, "drop ()")
    inner = call.args[0] if len(call.args) == 1 else None
    if isinstance(inner, ast.Call) and len(inner.args) == 1:  # abs(max(x))
        yield code.swap(call.func, inner.func, Kind.ORDER, 2)
    elif isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute) and not inner.args:  # abs(x.max())
        text = f"{code.text(call.func)}({code.text(inner.func.value)}).{inner.func.attr}()"
        yield code.replace(call, text, Kind.BRACKETS, 2, "the method last")
