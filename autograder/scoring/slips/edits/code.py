"""A piece of code with the positions of its nodes, and the edits that are made to its text."""

import ast
import builtins
import functools
import itertools
import warnings
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Any

from autograder.formats.python import COMPREHENSIONS, FUNCTIONS, called_name
from autograder.scoring.slips.edits.kinds import Kind

Splice = tuple[int, int, str]  # the bytes from one offset to another, and the text that takes their place
ATOMS = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.Constant, ast.List, ast.ListComp, ast.Dict, ast.Set)
BINDING_TIGHTLY = (ast.BinOp, ast.UnaryOp, ast.Attribute, ast.Starred)
LOOPS = (ast.For, ast.While)
MOST_VARIABLES = 20  # that are tried in one place
STYLES = ("figsize", "dpi", "s", "alpha", "color", "lw", "linewidth", "linestyle", "marker", "markersize", "fontsize")


@dataclass(frozen=True)
class Edit:
    kind: Kind
    line: int
    splices: tuple[Splice, ...]
    rarity: float  # from 0, for what is surely a slip, to about 6. Common edits are tried first
    change: str  # what it does, in words that are the same wherever it is done
    subject: str  # the code that it is done to
    other_line: int = 0  # one that is as much to blame, such as the neighbour that a statement changes places with

    @property
    def summary(self) -> tuple[Kind, str]:
        return self.kind, self.change


def spliced(text: str, splices: Iterable[Splice]) -> str:
    data = text.encode()
    for start, end, new in sorted(splices, reverse=True):
        data = data[:start] + new.encode() + data[end:]
    return data.decode()


def line_starts(text: str) -> list[int]:
    """Return the offset of each line, counted from 1, and of the end."""
    return [0, *itertools.accumulate(map(len, text.encode().splitlines(keepends=True)), initial=0)]


@functools.lru_cache(256)
def error_in(text: str) -> SyntaxError | None:
    """Return what keeps Python from running a text. That includes a `return` outside a function."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError()
    return None


class Code:
    """`text` must parse, and end with a line break."""

    def __init__(self, text: str, known: Set[str] = frozenset()) -> None:
        self.known, self.data, self.starts = known, text.encode(), line_starts(text)
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text)
        self.parents: dict[ast.AST, Any] = {}
        self.nodes: list[Any] = list(self._walk(self.tree))
        self.statements: list[Any] = [node for node in self.nodes if isinstance(node, ast.stmt)]
        self.values: list[Any] = [node for node in self.nodes if self._is_value(node)]
        self.parameters = [node.arg for node in self.nodes if isinstance(node, ast.arg) and node.arg != "self"]
        stored = [node.id for node in self.nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)]
        self.variables = [name for name in dict.fromkeys(self.parameters + stored) if name != "_"]
        read = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
        self.unused = [name for name in self.variables if name not in read]
        self.numpy = next((name for name in ("np", "numpy") if name in known), "")

    def _walk(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes in the order of the text, without those that no result depends on."""
        for child in ast.iter_child_nodes(node):
            self.parents[child] = node
            is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            if not is_docstring:
                yield child
                is_style = isinstance(child, ast.keyword) and child.arg in STYLES
                if not (isinstance(child, ast.JoinedStr | ast.Raise | ast.arg) or is_print(child) or is_style):
                    yield from self._walk(child)

    def _is_value(self, node: ast.AST) -> bool:
        """Tell whether a node is data that the code goes on to use, and not a function, a module or a target."""
        parent = self.parents[node]
        if not isinstance(node, ast.expr) or isinstance(node, ast.Slice | ast.Starred | ast.Lambda | ast.JoinedStr):
            return False
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or isinstance(parent, (ast.Expr, *FUNCTIONS)):
            return False
        if isinstance(parent, ast.Attribute) and self.is_library(node):
            return False
        return not (isinstance(parent, ast.Call) and parent.func is node)

    def is_library(self, node: ast.AST) -> bool:
        """Tell whether a node, such as `np.linalg`, begins with a name that the code takes from outside."""
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id not in self._own_names

    @functools.cached_property
    def _own_names(self) -> set[str]:
        names = {node.arg for node in self.nodes if isinstance(node, ast.arg)}
        return names | {node.id for node in self.nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}

    def is_defined(self, name: str) -> bool:
        is_nested = any(isinstance(node, FUNCTIONS) and node.name == name for node in self.statements)
        return name in self._own_names or name in self.known or hasattr(builtins, name) or is_nested

    def in_scope(self, node: Any) -> list[str]:
        """Return the variables that may have a value at a node."""
        repeating = [each for each in self.ancestors(node) if isinstance(each, (*LOOPS, *COMPREHENSIONS))]
        last = max([node.lineno - 1, *(each.end_lineno or 0 for each in repeating)])
        bound = [name for name in self.variables if name in self.parameters or self._first_stores[name] <= last]
        return bound[:MOST_VARIABLES]

    @functools.cached_property
    def _first_stores(self) -> dict[str, int]:
        stores = [node for node in self.nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)]
        return {node.id: node.lineno for node in reversed(stores)}

    def ancestors(self, node: ast.AST) -> Iterator[Any]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        parent = self.parents[statement]
        return next(each for _, each in ast.iter_fields(parent) if isinstance(each, list) and statement in each)

    # Text

    def span(self, node: Any) -> tuple[int, int]:
        return self.starts[node.lineno] + node.col_offset, self.starts[node.end_lineno] + node.end_col_offset

    def text(self, node: ast.AST) -> str:
        return self.data[slice(*self.span(node))].decode()

    def operand(self, node: ast.AST) -> str:
        """Return a node's text, in brackets unless it is one unit anyway."""
        return self.text(node) if isinstance(node, ATOMS) else f"({self.text(node)})"

    def indent(self, statement: ast.stmt) -> str | None:
        """Return the space before a statement, or None if other code stands before it on its line."""
        before = self.data[self.starts[statement.lineno] : self.span(statement)[0]].decode()
        return None if before.strip() else before

    # Edits

    def replace(self, node: Any, new: str, kind: Kind, rarity: float, change: str = "") -> Edit:
        return Edit(kind, node.lineno, ((*self.span(node), new),), rarity, change or new, self.text(node))

    def rewrite(self, node: Any, new: str, kind: Kind, rarity: float, change: str) -> Edit:
        """Replace an expression by one that may need brackets where it stands."""
        parent, (start, end) = self.parents[node], self.span(node)
        is_tight = isinstance(parent, BINDING_TIGHTLY) or (isinstance(parent, ast.Subscript) and parent.value is node)
        has_brackets = self.data[start - 1 : start] == b"(" and self.data[end : end + 1] == b")"
        return self.replace(
            node, f"({new})" if is_tight and not (has_brackets or new.isalnum()) else new, kind, rarity, change
        )

    def wrap(self, node: Any, template: str, kind: Kind, rarity: float) -> Edit:
        """Put an expression in the place of the braces of a template, such as "abs({})" or "{} + 1"."""
        if "({})" in template:
            return self.replace(node, template.replace("{}", self.text(node)), kind, rarity, template)
        make = self.replace if template.startswith(("{}.", "{}[", "{}(", "[")) else self.rewrite
        return make(node, template.replace("{}", self.operand(node)), kind, rarity, template)

    def swap(self, first: Any, second: Any, kind: Kind, rarity: float) -> Edit:
        parent = self.parents[first]
        text = self.operand if isinstance(parent, ast.BinOp) else self.text
        splices = (*self.span(first), text(second)), (*self.span(second), text(first))
        return Edit(
            kind,
            first.lineno,
            splices,
            rarity,
            f"swap in {called_name(parent) or type(parent).__name__}",
            self.text(parent),
        )

    def insert(self, beside: Any, new: str, kind: Kind, rarity: float, before: bool = False) -> Iterator[Edit]:
        """Add a statement after another, or before it."""
        if (indent := self.indent(beside)) is not None:
            offset = self.starts[beside.lineno if before else beside.end_lineno + 1]
            line = beside.lineno if before else beside.end_lineno
            yield Edit(kind, line, ((offset, offset, f"{indent}{new}\n"),), rarity, new, new)


def is_print(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "print"


def is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)
