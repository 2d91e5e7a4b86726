"""A student's notebook as top-level statements, and the ones among them that a check depends on."""

import ast
import difflib
import functools
import re
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from autograder.formats.python import (
    FOREIGN_CELL,
    FUNCTIONS,
    all_nodes,
    defines_function,
    globals_of_functions,
    names_bound,
    names_read,
    statements_with_magics,
)
from autograder.scoring.slips.edits.code import error_in

LONGEST = 6000  # characters of a statement that is searched
DEFINITION = re.compile(r"(?m)^\s*(?:def|class) +(\w+)")
OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Compare, ast.Call, ast.Subscript, ast.AugAssign, ast.For, ast.While, ast.If)


@dataclass(frozen=True)
class Piece:
    """One top-level statement, or a whole cell that Python cannot read."""

    cell: int  # the position of its cell
    text: str
    lines: tuple[int, ...]  # for each line of the text, its number in the student's cell
    start: int  # the lines on which it began and ended before any edit
    end: int

    @property
    def key(self) -> tuple[int, int]:
        return self.cell, self.start

    @functools.cached_property
    def nodes(self) -> list[ast.stmt]:
        return statements_with_magics(self.text) or []

    @functools.cached_property
    def is_definition(self) -> bool:
        if not self.nodes:  # Python cannot read it, and it may hold some
            return True
        return all(defines_function(node) or isinstance(node, ast.ClassDef) for node in self.nodes)

    @functools.cached_property
    def binds(self) -> set[str]:
        """The names that it binds or, outside a definition, may change."""
        if not self.nodes:
            return set(DEFINITION.findall(self.text))
        return {name for node in self.nodes for name in names_bound(node) | _may_change(node)}

    @functools.cached_property
    def reads(self) -> set[str]:
        if not self.nodes:
            return set(re.findall(r"\w+", self.text))
        return globals_of_functions(self.nodes) if isinstance(self.nodes[0], FUNCTIONS) else names_read(self.nodes)

    @property
    def identifiers(self) -> set[str]:
        """The names and attributes that it mentions."""
        if not self.nodes:
            return self.reads
        return {getattr(node, "id", "") or getattr(node, "attr", "") for node in all_nodes(self.nodes)}

    @property
    def is_import(self) -> bool:
        return any(isinstance(node, ast.Import | ast.ImportFrom) for node in self.nodes)

    @property
    def is_plain_function(self) -> bool:
        """Whether other code looks it up by name at each call, and so sees a new version at once."""
        return len(self.nodes) == 1 and isinstance(self.nodes[0], FUNCTIONS) and not self.nodes[0].decorator_list

    @property
    def needs_ipython(self) -> bool:
        return "get_ipython" in self.identifiers

    @property
    def is_editable(self) -> bool:
        is_too_deep = not self.nodes and not getattr(error_in(self.text), "lineno", None)
        return len(self.text) <= LONGEST and not (self.is_import or is_too_deep)

    def edited(self, text: str, line: int) -> "Piece":
        """Return it with another text. Lines that are new count as the one of this number in the old text."""
        old, new = ([each.strip() for each in version.encode().splitlines()] for version in (self.text, text))
        numbers = [self.line_in_cell(line)] * len(new)
        for start, new_start, size in difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            numbers[new_start : new_start + size] = self.lines[start : start + size]
        return replace(self, text=text, lines=tuple(numbers))

    def line_in_cell(self, line: int) -> int:
        return self.lines[min(max(line, 1), len(self.lines)) - 1]


@functools.lru_cache(512)
def pieces_of(cell: int, source: str) -> list[Piece]:
    source = textwrap.dedent(source)  # as IPython does
    lines = [line.decode().rstrip("\r\n") + "\n" for line in source.encode(errors="replace").splitlines(keepends=True)]
    if FOREIGN_CELL.match(source):
        return []

    def piece(first: int, last: int) -> Piece:
        return Piece(cell, "".join(lines[first - 1 : last]), tuple(range(first, last + 1)), first, last)

    nodes = statements_with_magics(source)
    if nodes is None or any(isinstance(node, ast.Return) for node in nodes):
        return [piece(1, len(lines))]
    starts = [min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))]) for node in nodes]
    return list(
        dict.fromkeys(piece(start, node.end_lineno or start) for start, node in zip(starts, nodes, strict=True))
    )


def reached(pieces: list[Piece], names: Iterable[str]) -> list[Piece]:
    """Return, in their order, the pieces that make these names what they are."""
    found: set[Piece] = set()
    waiting, seen = list(names), set(names)
    while waiting:
        name = waiting.pop()
        binders = [piece for piece in pieces if name in piece.binds]
        if not any(name in names_bound(node) for piece in binders if not piece.is_import for node in piece.nodes):
            binders = [piece for piece in binders if piece.is_import or not piece.nodes]  # `plt.show()` makes no `plt`
        if binders and binders[-1].is_definition:
            binders = binders[-1:]
        for piece in (each for each in binders if each.cell == binders[-1].cell):
            found.add(piece)
            waiting += piece.reads - seen
            seen |= piece.reads
    return [piece for piece in pieces if piece in found]


def with_pieces(source: str, pieces: Iterable[Piece]) -> str:
    """Return a cell's source with edited pieces in the place of their originals."""
    lines = [line.decode() + "\n" for line in textwrap.dedent(source).encode(errors="replace").splitlines()]
    for piece in sorted(pieces, key=lambda each: -each.start):
        lines[piece.start - 1 : piece.end] = [piece.text]
    return "".join(lines)


def misnamed(pieces: list[Piece], names: Collection[str], cells: Collection[int]) -> set[str]:
    """Find the names that some cells define which are near misses of names that nothing defines."""
    defined = {name for piece in pieces for name in piece.binds}
    own = sorted(name for piece in pieces if piece.cell in cells for name in piece.binds)
    return {near for name in names if name not in defined for near in difflib.get_close_matches(name, own, 1, 0.7)}


def count_operations(nodes: Iterable[ast.AST]) -> int:
    """Measure how much code does. Raising and printing count for nothing."""
    count = 0
    for node in nodes:
        is_idle = isinstance(node, ast.Raise) or getattr(getattr(node, "func", None), "id", "") == "print"
        if not is_idle:
            sets_attribute = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            count += (sets_attribute or isinstance(node, OPERATIONS)) + count_operations(ast.iter_child_nodes(node))
    return count


def _may_change(statement: ast.stmt) -> set[str]:
    """Find `xs` in `xs[0] = 1` and in `xs.append(1)`, also within a loop. Any call whose result is dropped counts."""
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return set()
    targets: list[object] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            targets.append(node.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            targets.append(getattr(node.value.func, "value", None))
    return {target.id for target in targets if isinstance(target, ast.Name)}
