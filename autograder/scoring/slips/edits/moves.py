"""Edits that move statements: into a loop or a branch, out of one, or past their neighbours."""

import ast
from collections.abc import Iterator
from typing import Any

from autograder.formats.python import FUNCTIONS, called_name, names_bound
from autograder.scoring.slips.edits.code import LOOPS, Code, Edit
from autograder.scoring.slips.edits.kinds import Kind

COMPOUND = (*LOOPS, ast.If, ast.With)


def edits(code: Code) -> Iterator[Edit]:
    for node in code.statements:
        if code.indent(node) is None or isinstance(node, FUNCTIONS) or isinstance(code.parents[node], ast.Module):
            continue
        if code.text(node).startswith("elif"):
            continue
        block = code.block_of(node)
        position = block.index(node)
        yield from _outwards(code, [node])
        if 0 < position < len(block) - 1:
            yield from _outwards(code, block[position:])
        if position and isinstance(block[position - 1], COMPOUND):
            for last in range(position, min(position + 3, len(block))):
                yield from _into_the_end(code, block[position : last + 1], block[position - 1])
        for later in block[position + 1 :]:
            if isinstance(later, LOOPS):
                is_a_start = bool(names_bound(node) & names_bound(later))  # of a variable that the loop changes
                yield from _move(code, [node], later.body[0], True, Kind.OUTSIDE_LOOP, 2.9 if is_a_start else 2)
                yield from _into_the_end(code, [node], later)
        for distance, other in enumerate(block, -position):
            is_late_show = called_name(getattr(node, "value", node)) == "show" and other is block[-1]
            if distance:
                yield from _move(
                    code, [node], other, distance < 0, Kind.PLACE, 1 if is_late_show else 2.2 + 0.4 * abs(distance)
                )


def _outwards(code: Code, moved: list[Any]) -> Iterator[Edit]:
    kind, is_last = Kind.INDENTATION, code.block_of(moved[-1])[-1] is moved[-1]
    for depth, outer in enumerate(code.ancestors(moved[0])):
        if not isinstance(outer, COMPOUND):
            return
        kind = Kind.INSIDE_LOOP if isinstance(outer, LOOPS) else kind
        if not code.text(outer).startswith("elif"):
            usual = 2.5 if not is_last else 0.8 if kind is Kind.INSIDE_LOOP else 1.6
            yield from _move(code, moved, outer, False, kind, usual + depth / 2 + len(moved) / 5)
            if len(moved) == 1:
                yield from _move(code, moved, outer, True, kind, (1.2 if moved[0] is outer.body[0] else 2) + depth)


def _into_the_end(code: Code, moved: list[Any], compound: Any) -> Iterator[Edit]:
    rarity = 0.8 + len(moved) / 2
    while isinstance(compound, COMPOUND):
        kind = Kind.OUTSIDE_LOOP if isinstance(compound, LOOPS) else Kind.INDENTATION
        compound = (getattr(compound, "orelse", None) or compound.body)[-1]
        yield from _move(code, moved, compound, False, kind, rarity)
        rarity += 1


def _move(code: Code, moved: list[Any], beside: Any, before: bool, kind: Kind, rarity: float) -> Iterator[Edit]:
    """Move neighbouring statements to just before another statement, or just after it."""
    old, new = code.indent(moved[0]), code.indent(beside)
    if old is None or new is None:
        return
    start, end = code.starts[moved[0].lineno], code.starts[moved[-1].end_lineno + 1]
    lines = code.data[start:end].decode().splitlines(keepends=True)
    text = "".join(new + line.removeprefix(old) for line in lines)
    left = f"{old}pass\n" if len(moved) == len(code.block_of(moved[0])) else ""
    offset = code.starts[beside.lineno if before else beside.end_lineno + 1]
    splices = (start, end, left), (offset, offset, text)
    block = code.block_of(moved[0])
    is_a_swap = kind is Kind.PLACE and abs(block.index(beside) - block.index(moved[0])) == 1
    change = f"move {type(moved[0]).__name__}"
    yield Edit(kind, moved[0].lineno, splices, rarity, change, lines[0].strip(), beside.lineno if is_a_swap else 0)
