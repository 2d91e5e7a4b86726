"""Edits that add what was forgotten: a step of a formula, or one short statement."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.formats.python import FUNCTIONS, called_name, names_read
from autograder.scoring.slips.edits.code import LOOPS, MOST_VARIABLES, Code, Edit
from autograder.scoring.slips.edits.kinds import Kind
from autograder.scoring.slips.edits.statements import results

CHANGING_METHODS = ("append", "extend", "insert", "add", "pop", "remove", "sort", "reverse")
FINISHING_A_PLOT = ("legend()", "xlabel('x')", "ylabel('y')", "yscale('log')")


def edits(code: Code) -> Iterator[Edit]:
    for node in code.values:
        if (
            isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute)
            and called_name(node) != "len"
        ):
            yield from _step(code, node)
    for node in code.statements:
        if isinstance(node, FUNCTIONS):
            yield from _return(code, node)
            yield from _guard(code, node)
            yield from _finish(code, node)
            yield from _beginning(code, node)
        elif isinstance(node, LOOPS):
            yield from _bookkeeping(code, node)


def _step(code: Code, node: Any) -> Iterator[Edit]:
    parent, np = code.parents[node], code.numpy
    is_whole = isinstance(parent, ast.Assign | ast.AugAssign | ast.Return) or called_name(parent) == "append"
    is_term = isinstance(getattr(parent, "op", None), ast.Add | ast.Sub) and isinstance(parent, ast.BinOp)
    is_argument = isinstance(parent, ast.Call | ast.Compare | ast.Attribute)
    if is_whole or is_term or isinstance(parent, ast.Tuple):
        # A factor is most often missed in the last formula, and not where its result is merely named.
        late = 0.3 * (1 - node.lineno / len(code.starts)) + (0.5 if is_term or isinstance(node, ast.Name) else 0)
        yield code.wrap(node, "-{}", Kind.SIGN, 2.8 + late)
        for template in ("2 * {}", "{} / 2"):
            yield code.wrap(node, template, Kind.MISSING_STEP, 2.8 + late)
        for name in code.in_scope(node):
            is_unused = name in code.unused
            for operator in "/*-+" if is_unused else "/*":
                yield code.wrap(node, f"{{}} {operator} {name}", Kind.MISSING_STEP, (1.7 if is_unused else 5) + late)
        for name in code.parameters[:2]:
            yield code.wrap(node, f"{{}} / len({name})", Kind.MISSING_STEP, 2.6 + late)
    if isinstance(parent, ast.Assign) and isinstance(node, ast.Name | ast.Call):
        yield code.wrap(node, "0 * {}", Kind.VALUE, 3.4)
    if called_name(parent) in ("exp", "log", "sqrt"):
        yield code.wrap(node, "-{}", Kind.SIGN, 2.2)
    if getattr(node, "id", "") in code.parameters or (is_whole and not isinstance(node, ast.BinOp)):
        for template in ("{}.lower()", "{}.strip()", "{}.split()", "sorted({})", "int({})"):
            yield code.wrap(node, template, Kind.MISSING_STEP, 4.3)
    if is_whole or is_argument:
        yield code.wrap(node, "abs({})", Kind.MISSING_STEP, 2.5 if isinstance(parent, ast.Compare) else 3.2)
        yield code.wrap(node, "{} ** 2", Kind.MISSING_STEP, 3.4)
        yield code.wrap(node, "len({})", Kind.MISSING_STEP, 4)
    elif isinstance(parent, ast.BinOp):
        yield code.wrap(node, "{} ** 2", Kind.MISSING_STEP, 4.5)
    if is_whole or isinstance(parent, ast.Compare):
        for name in ("sum", "mean", "max", "sqrt") if np else ("sum", "max", "min"):
            yield code.wrap(node, f"{np}.{name}({{}})".lstrip("."), Kind.MISSING_STEP, 3.4)
    if is_whole or isinstance(parent, ast.BinOp):  # one of the notebook's helpers
        for name in sorted(names_read([code.tree]) & code.known)[:3]:
            yield code.wrap(node, f"{name}({{}})", Kind.MISSING_STEP, 5.5)


def _return(code: Code, function: Any) -> Iterator[Edit]:
    last = function.body[-1]
    if isinstance(last, ast.Return):
        return
    names = code.variables[:MOST_VARIABLES]
    others = [code.text(node.value) for node in code.statements if isinstance(node, ast.Return) and node.value]
    for rank, result in enumerate(dict.fromkeys(others + results(code, names))):
        yield from code.insert(last, f"return {result}", Kind.RETURN, 1.2 + rank / 20)
    changed = [name for name in names if name not in code.parameters or name in _assigned(function)][:7]
    if others:
        return
    for count in (2, 3):
        for chosen in itertools.permutations(changed[: 10 - 2 * count], count):
            yield from code.insert(last, f"return {', '.join(chosen)}", Kind.RETURN, 1 + count)


def _beginning(code: Code, function: Any) -> Iterator[Edit]:
    """Prepare an argument, or give a variable a start of its own before the first statement that changes it."""
    for name in code.parameters[:2]:
        first = next((node for node in function.body if name in names_read([node])), function.body[-1])
        for prepared in (f"sorted({name})", f"{name}.lower()", f"{code.numpy or 'np'}.array({name}, float)"):
            yield from code.insert(first, f"{name} = {prepared}", Kind.MISSING_STEP, 4.4, before=True)
    seen = set()
    for statement in function.body:
        for node in ast.walk(statement):
            name = _surely_changed_by(node)
            if not name or name in seen:
                continue
            seen.add(name)
            if name in code.parameters:
                for edit in code.insert(statement, f"{name} = {name}.copy()", Kind.COPY, 2.5, before=True):
                    yield replace(edit, line=node.lineno)  # type: ignore[attr-defined]
            if name not in code.parameters or function.args.defaults:
                for start in ("0", "1") if isinstance(node, ast.AugAssign) else ("[]", "{}"):
                    for edit in code.insert(statement, f"{name} = {start}", Kind.START, 1.8, before=True):
                        yield replace(edit, line=node.lineno)  # type: ignore[attr-defined]


def _surely_changed_by(node: ast.AST) -> str:
    """Return the name of the variable that a node changes in place, if any. Only well-known ways count."""
    target: object = None
    if isinstance(node, ast.AugAssign):
        target = node.target
    elif isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
        target = node.value
    elif isinstance(node, ast.Call) and called_name(node) == "shuffle" and node.args:
        target = node.args[0]
    elif isinstance(node, ast.Call) and called_name(node) in CHANGING_METHODS:
        target = getattr(node.func, "value", None)
    return getattr(target, "id", "")


def _guard(code: Code, function: Any) -> Iterator[Edit]:
    for name in code.parameters[:3]:
        users = [node for node in function.body if _takes_items_of(name, node)][:3]
        for first, result in itertools.product(users, ("0", "[]", "None", "False")):
            yield from code.insert(first, f"if len({name}) == 0: return {result}", Kind.EMPTY_INPUT, 3.9, before=True)


def _takes_items_of(name: str, statement: ast.stmt) -> bool:
    users = [node for node in ast.walk(statement) if isinstance(node, ast.Subscript | ast.Call)]
    return name in names_read(users) or (isinstance(statement, ast.For) and name in names_read([statement.iter]))


def _finish(code: Code, function: Any) -> Iterator[Edit]:
    """Add one of the calls that end a plot."""
    calls = {called_name(node).removeprefix("set_") for node in code.nodes}
    if "plt" not in names_read([function]):
        return
    last = next((node for node in reversed(function.body) if not _ends_a_plot(node)), function.body[-1])
    if not calls & {"xlabel", "ylabel", "set"}:
        yield from code.insert(last, "plt.xlabel('x'); plt.ylabel('y')", Kind.MISSING_STATEMENT, 1)
    for call in FINISHING_A_PLOT:
        if call.partition("(")[0] not in calls:
            yield from code.insert(last, f"plt.{call}", Kind.MISSING_STATEMENT, 0.9)


def _ends_a_plot(node: ast.stmt) -> bool:
    return isinstance(node, ast.Return) or (isinstance(node, ast.Expr) and called_name(node.value) == "show")


def _bookkeeping(code: Code, loop: Any) -> Iterator[Edit]:
    """Count a step, hand a value on to the next round, keep a result, or leave the loop."""
    last, names, assigned = loop.body[-1], code.in_scope(loop.body[-1]), _assigned(loop)
    fixed = [name for name in names if name not in assigned and name in _assigned(code.tree) | set(code.parameters)]
    places = [node for node in ast.walk(loop) if isinstance(node, ast.If)]
    for node in places:  # if cost < best: best = cost
        if isinstance(node.test, ast.Compare):
            for side, value in itertools.permutations([node.test.left, node.test.comparators[0]]):
                if getattr(side, "id", "") in fixed:
                    new = f"{code.text(side)} = {code.text(value)}"
                    yield from code.insert(node.body[-1], new, Kind.MISSING_STATEMENT, 2.5)
    for place in [last, *(node.body[-1] for node in places)]:
        is_exit = isinstance(place, ast.Return | ast.Break)
        rare = 3.3 if place is last else 4
        for name in fixed:
            if name not in code.parameters:
                yield from code.insert(place, f"{name} += 1", Kind.MISSING_STATEMENT, rare - 1, is_exit)
            for other in (each for each in names if each in assigned):
                yield from code.insert(place, f"{name} = {other}", Kind.MISSING_STATEMENT, rare + 0.8, is_exit)
                if name not in code.parameters:
                    yield from code.insert(place, f"{name}.append({other})", Kind.MISSING_STATEMENT, rare, is_exit)
        if place is not last and not is_exit:
            yield from code.insert(place, "break", Kind.MISSING_STATEMENT, 2.5)


def _assigned(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
