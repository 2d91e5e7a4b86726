"""Parse a notebook and its modules, and record where each name is bound."""

import ast
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from autograder.formats.python import COMPREHENSIONS

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
FUNCTIONS = (*DEFINITIONS, ast.Lambda)
CHANGING_METHODS = {"add", "append", "extend", "fit", "insert", "setdefault", "sort", "update"}
# What follows these magics runs as ordinary code.
WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|(?<!%)%time[ \t]+")
HIDDEN_BINDING = re.compile(r"\b(?:exec|globals|setattr)\(|%run\b|%store\b")
LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Binding:
    """One place that gives a name a value: an import of a dotted name, or a node and the keys that unpack it."""

    at: ast.AST
    value: ast.AST | str | None = None
    keys: tuple[int | None, ...] = ()
    is_update: bool = False  # as in `x += 1` or `x.append(1)`, which keep the earlier value
    is_self: bool = False


@dataclass(eq=False)
class Scope:
    """The names of one module, class, function or comprehension. A module has no node."""

    node: ast.AST | None = None
    outer: "Scope | None" = None
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    # Bound at an unknown time: a module's names through `global`, and a class's attributes through `self`.
    indirect: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    global_names: set[str] = field(default_factory=set)
    unread_stars: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Place:
    """Where a node stands. `order` counts statements, and `branch` lists the conditional blocks around it."""

    scope: Scope
    lines: list[str]
    is_given: bool
    parent: ast.AST
    statement: ast.AST
    order: int = 0
    branch: tuple[tuple[ast.AST, str], ...] = ()

    def quote(self, node: ast.AST) -> str:
        """Return the line on which the node begins, cut around it if the line is long."""
        line = self.lines[getattr(node, "lineno", 1) - 1].rstrip()
        if len(line.lstrip()) > LONGEST_QUOTE and (column := getattr(node, "col_offset", 0)) > LONGEST_QUOTE // 2:
            line = "..." + line.encode()[column:].decode()
        line = line.lstrip()
        return line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 3] + "..."


def parse(source: str) -> tuple[str, ast.Module]:
    """Return a cell as plain Python, with its tree. The tree is empty if the cell does not parse."""
    with warnings.catch_warnings(action="ignore"):
        with suppress(SyntaxError, ValueError):
            return source, ast.parse(source)
        from IPython.core.inputtransformer2 import TransformerManager  # slow to load, and seldom needed

        with suppress(SyntaxError, ValueError, IndexError, RuntimeError):
            source = TransformerManager().transform_cell(WRAPPING_MAGIC.sub("", source))
        with suppress(SyntaxError, ValueError):
            return source, ast.parse(source)
    return source, ast.Module([], [])


class Program:
    """The code of one submission. Annotations, `if False` blocks and statements after a `return` are left out."""

    def __init__(self, cells: list[str], modules: dict[str, str], given: Collection[str]) -> None:
        self.places: dict[ast.AST, Place] = {}
        self.children: dict[ast.AST, list[ast.AST]] = defaultdict(list)
        self.scopes: dict[ast.AST, Scope] = {}
        self.method_names: set[str] = set()
        self.has_hidden_bindings = any(HIDDEN_BINDING.search(cell) for cell in cells)
        self.notebook = Scope()
        self._sources = modules
        self._modules: dict[str, Scope] = {}
        self._given = {text.strip() for text in given}
        for cell in cells:
            self._read(cell, self.notebook)

    def module(self, name: str) -> Scope | None:
        """Return the names of a module beside the notebook, or None if there is no such module."""
        if name in self._sources and name not in self._modules:
            self._modules[name] = Scope()
            self._read(self._sources[name], self._modules[name])
        return self._modules.get(name)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes around this one, from the inside out."""
        while (node := self.places[node].parent) in self.places:
            yield node

    def function_around(self, node: ast.AST) -> ast.AST | None:
        """Return the innermost function that holds this node."""
        return next((each for each in self.ancestors(node) if isinstance(each, FUNCTIONS)), None)

    def _read(self, cell: str, scope: Scope) -> None:
        source, tree = parse(cell)
        top = Place(scope, re.split(r"\r\n?|\n", source), cell.strip() in self._given, tree, tree)
        stack: list[tuple[ast.AST, Place]] = [(statement, top) for statement in reversed(tree.body)]
        while stack:
            node, place = stack.pop()
            if isinstance(node, ast.stmt):
                place = replace(place, statement=node, order=len(self.places))
            self.places[node] = place
            self.children[place.parent].append(node)
            if isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
                self.scopes[node] = Scope(node, place.scope)
            self._record(node, place.scope)
            stack.extend(reversed(list(self._parts(node, place))))

    def _parts(self, node: ast.AST, place: Place) -> Iterator[tuple[ast.AST, Place]]:
        for name, value in ast.iter_fields(node):
            if name in ("annotation", "returns", "type_params", "ctx", "op", "ops"):
                continue
            if name == "body" and isinstance(node, ast.If) and not getattr(node.test, "value", True):
                continue
            scope, branch = place.scope, place.branch
            if node in self.scopes and (name == "body" or isinstance(node, COMPREHENSIONS)):
                scope = self.scopes[node]
            if isinstance(node, ast.If | ast.ExceptHandler | ast.match_case) and name in ("body", "orelse"):
                branch = (*branch, (node, name))
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, ast.AST):
                    yield part, Place(scope, place.lines, place.is_given, node, place.statement, place.order, branch)
                if isinstance(part, ast.Return | ast.Raise):
                    break

    def _record(self, node: ast.AST, scope: Scope) -> None:
        if isinstance(node, FUNCTIONS):
            self._record_parameters(node, scope)
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._bind(node.name, scope, Binding(node, node))
                if isinstance(scope.node, ast.ClassDef):
                    self.method_names.add(node.name)
            case ast.Import():
                for alias in node.names:
                    package = alias.name if alias.asname else alias.name.partition(".")[0]
                    self._bind(alias.asname or package, scope, Binding(node, package))
            case ast.ImportFrom():
                module = node.module or ""
                for alias in node.names:
                    for name in self._exports(module, scope) if alias.name == "*" else [alias.name]:
                        self._bind(alias.asname or name, scope, Binding(node, f"{module}.{name}".lstrip(".")))
            case ast.Assign():
                for target in node.targets:
                    self._assign(target, scope, Binding(node, node.value))
            case ast.AnnAssign(target=name_node, value=ast.expr() as value):
                self._assign(name_node, scope, Binding(node, value))
            case ast.NamedExpr():
                while isinstance(scope.node, COMPREHENSIONS) and scope.outer:
                    scope = scope.outer
                self._assign(node.target, scope, Binding(node, node.value))
            case ast.withitem(optional_vars=ast.expr() as target):
                self._assign(target, scope, Binding(node, node.context_expr))
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                self._assign(node.target, scope, Binding(node, node.iter, (None,)))
            case ast.AugAssign():
                self._update(node.target, scope, node)
            case ast.Expr(ast.Call(ast.Attribute(receiver, method))) if method in CHANGING_METHODS:
                self._update(receiver, scope, node)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                self._bind(name, scope, Binding(node))
            case ast.Global():
                scope.global_names.update(node.names)
            case ast.Delete() if scope.outer is None and not self.places[node].branch:
                for target in node.targets:
                    if isinstance(target, ast.Name):
                        self._bind(target.id, scope, Binding(node, f"builtins.{target.id}"))

    def _record_parameters(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, outer: Scope) -> None:
        arguments, bindings = node.args, self.scopes[node].bindings
        positional = arguments.posonlyargs + arguments.args
        defaults: dict[ast.arg, ast.expr | None] = dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
        defaults.update(zip(reversed(positional), reversed(arguments.defaults), strict=False))
        for parameter in filter(None, [*positional, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg]):
            bindings[parameter.arg] = [Binding(node, defaults.get(parameter))]
        is_static = any(getattr(each, "id", "") == "staticmethod" for each in getattr(node, "decorator_list", []))
        if positional and isinstance(outer.node, ast.ClassDef) and not is_static:
            bindings[positional[0].arg] = [Binding(node, outer.node, is_self=True)]

    def _exports(self, module: str, scope: Scope) -> list[str]:
        """List what `from module import *` binds. Importing a module to find out could run the student's code."""
        if local := self.module(module):
            scope.unread_stars = list(dict.fromkeys(scope.unread_stars + local.unread_stars))
            return [name for name in local.bindings if not name.startswith("_")]
        if loaded := sys.modules.get(module):
            return [name for name in vars(loaded).get("__all__", vars(loaded)) if not name.startswith("_")]
        scope.unread_stars.append(module)
        return []

    def _assign(self, target: ast.expr, scope: Scope, binding: Binding) -> None:
        match target:
            case ast.Name():
                self._bind(target.id, scope, binding)
            case ast.Starred():
                self._assign(target.value, scope, binding)
            case ast.Tuple(parts) | ast.List(parts):
                has_star = any(isinstance(part, ast.Starred) for part in parts)
                for index, part in enumerate(parts):
                    self._assign(part, scope, replace(binding, keys=(*binding.keys, None if has_star else index)))
            case ast.Attribute(ast.Name(name)) if scope.outer and any(b.is_self for b in scope.bindings[name][:1]):
                scope.outer.indirect[target.attr].append(binding)
            case _:
                self._update(target, scope, binding.at)

    def _update(self, target: ast.expr, scope: Scope, statement: ast.AST) -> None:
        is_plain = isinstance(target, ast.Name) and isinstance(statement, ast.AugAssign)
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        # In a function, `x[0] = 1` does not make x a local name.
        if isinstance(target, ast.Name) and (scope.outer is None or is_plain) and isinstance(statement, ast.stmt):
            self._bind(target.id, scope, Binding(statement, statement, is_update=True))

    def _bind(self, name: str, scope: Scope, binding: Binding) -> None:
        if name in scope.global_names and scope.outer:
            while scope.outer:
                scope = scope.outer
            scope.indirect[name].append(binding)
        else:
            scope.bindings[name].append(binding)
