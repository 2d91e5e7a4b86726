"""Work out what an expression may stand for, through imports, aliases, containers and classes."""

import ast
import builtins
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf

from autograder.check.rules.program import FUNCTIONS, Binding, Program, Scope

IMPORTERS = {"importlib.import_module", "importlib.__import__", "builtins.__import__"}
MOST_STEPS = 300_000


class TooComplex(Exception):
    """The code takes more steps to follow than any honest answer would."""


class Kind(Enum):
    LIBRARY = auto()  # a dotted name, such as numpy.linalg.solve or builtins.sum
    MODULE = auto()  # a file beside the notebook
    FUNCTION = auto()
    CLASS = auto()
    INSTANCE = auto()
    VALUE = auto()  # what a node computes
    METHOD = auto()  # an attribute of something that may be the student's own object
    LIBRARY_METHOD = auto()  # an attribute of something that is not
    UNBOUND = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Meaning:
    """One thing that an expression stands for, or, if `is_part`, that it takes an attribute or an item from."""

    kind: Kind
    name: str = ""
    node: ast.AST | None = None
    owner: ast.AST | None = None  # for a method, the class of `self`; for `super()`, the class to look beyond
    is_sure: bool = True
    is_part: bool = False


@dataclass(frozen=True)
class Context:
    """What a name's meaning depends on: the class of `self`, and the notebook's statement that is running."""

    owner: ast.AST | None = None
    time: float = inf
    may_be_later: bool = False  # for a function that was handed on at that time, and not called


def unsure(meanings: Iterable[Meaning]) -> list[Meaning]:
    return [replace(meaning, is_sure=False) for meaning in meanings]


def one_of(choices: list[list[Meaning]]) -> list[Meaning]:
    """Join the meanings of several branches. Only what all of them share stays sure."""
    if len(choices) == 1:
        return choices[0]
    shared = set.intersection(*map(set, choices)) if choices else set()
    return [each if each in shared else replace(each, is_sure=False) for choice in choices for each in choice]


def text_argument(call: ast.Call, index: int) -> str | None:
    """Return the argument at this position, if it is a constant string."""
    match call.args[index:]:
        case [ast.Constant(str(text)), *_]:
            return text
    return None


class Resolver:
    """Finds the meanings of one program's expressions, and remembers them."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._known: dict[tuple[ast.AST | str, Context], list[Meaning]] = {}
        self._lineages: dict[ast.AST, list[Meaning]] = {}
        self._steps = 0

    def spend(self, steps: int) -> None:
        """Count work done, and raise TooComplex when there has been too much."""
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise TooComplex

    def resolve(self, node: ast.AST | str, context: Context) -> list[Meaning]:
        """Return the meanings of a node, or of an imported dotted name."""
        if (node, context) not in self._known:
            self._known[node, context] = []  # ends a cycle of aliases
            self._known[node, context] = list(dict.fromkeys(self._resolve(node, context)))
        self.spend(1 + len(self._known[node, context]))
        return self._known[node, context]

    def libraries(self, node: ast.AST, context: Context) -> set[str]:
        """Return the dotted names that a node may stand for."""
        return {each.name for each in self.resolve(node, context) if each.kind is Kind.LIBRARY and not each.is_part}

    def is_function(self, node: ast.AST, context: Context) -> bool:
        """Tell whether a node may stand for a lambda, or a function of the notebook or its modules."""
        return any(each.kind is Kind.FUNCTION and not each.is_part for each in self.resolve(node, context))

    def _resolve(self, node: ast.AST | str, context: Context) -> list[Meaning]:
        match node:
            case str():
                first, *rest = node.split(".")
                meanings = [Meaning(Kind.MODULE if self.program.module(first) else Kind.LIBRARY, first)]
                for name in rest:
                    meanings = self.attribute(meanings, name, context)
                return [Meaning(Kind.MODULE, node)] if self.program.module(node) else meanings
            case ast.Name():
                return self._name(node, context)
            case ast.Attribute():
                return self.attribute(self.resolve(node.value, context), node.attr, context)
            case ast.Subscript():
                key = node.slice.value if isinstance(node.slice, ast.Constant) else None
                return self._item(self.resolve(node.value, context), key, context)
            case ast.Call():
                return self._call(node, context)
            case ast.IfExp():
                return one_of([self.resolve(node.body, context), self.resolve(node.orelse, context)])
            case ast.NamedExpr():
                return self.resolve(node.value, context)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                return [Meaning(Kind.FUNCTION, getattr(node, "name", ""), node, context.owner)]
            case ast.ClassDef():
                return [Meaning(Kind.CLASS, node.name, node)]
        return [Meaning(Kind.VALUE, node=node)]

    def _name(self, node: ast.Name, context: Context) -> list[Meaning]:
        place = self.program.places[node]
        scope, time, is_later = place.scope, float(place.order), False
        while True:
            is_function = isinstance(scope.node, FUNCTIONS)
            if scope.outer is None or scope is place.scope or not isinstance(scope.node, ast.ClassDef):
                if is_later:
                    time = context.time if scope is self.program.notebook else inf
                found = self.lookup(scope, node.id, context, time, place.branch)
                if is_later and context.may_be_later:
                    found = one_of([each for each in (found, self.lookup(scope, node.id, context)) if each])
                if not found and scope.outer and not isinstance(scope.node, ast.ClassDef):
                    found = self.lookup(scope, node.id, context)
                if found:
                    return found
            if scope.outer is None:
                break
            scope, is_later = scope.outer, is_later or is_function
        if node.id == "__builtins__":
            return [Meaning(Kind.LIBRARY, "builtins")]
        if hasattr(builtins, node.id) or node.id == "get_ipython":
            return [Meaning(Kind.LIBRARY, f"builtins.{node.id}")]
        guesses = [Meaning(Kind.LIBRARY, f"{module}.{node.id}") for module in scope.unread_stars]
        return [Meaning(Kind.UNBOUND, node.id), *unsure(guesses)]

    def lookup(
        self, scope: Scope, name: str, context: Context, time: float = inf, branch: tuple[object, ...] = ()
    ) -> list[Meaning]:
        """Return what a scope's name holds just before the statement `time`, or nothing if it is not bound."""
        places, every = self.program.places, scope.bindings.get(name, [])
        live = list(scope.indirect.get(name, [])) if scope.outer is None else []
        for index in reversed(range(bisect_left(every, time, key=lambda binding: places[binding.at].order))):
            live.append(every[index])
            needs = places[every[index].at].branch
            if not every[index].is_update and branch[: len(needs)] == needs:
                break
        self.spend(len(live))
        meanings = one_of([self._bound(each, name, context) for each in live if not each.is_update])
        if meanings and all(each.kind is Kind.LIBRARY for each in meanings):
            return meanings  # `np.sort(x)` does not change np
        return meanings + [Meaning(Kind.VALUE, name, each.at, is_part=True) for each in live if each.is_update]

    def _bound(self, binding: Binding, name: str, context: Context) -> list[Meaning]:
        if binding.value is None:
            return [Meaning(Kind.UNKNOWN)]
        if binding.is_self and isinstance(binding.value, ast.AST):
            is_inherited = context.owner and any(each.node is binding.value for each in self.lineage(context.owner))
            return [Meaning(Kind.INSTANCE, node=context.owner if is_inherited else binding.value)]
        meanings = self.resolve(binding.value, context)
        for key in binding.keys:
            meanings = self._item(meanings, key, context)
        named = [replace(each, name=name) if each.kind is Kind.VALUE and not each.name else each for each in meanings]
        return named or [Meaning(Kind.UNKNOWN)]

    def _item(self, meanings: list[Meaning], key: object, context: Context) -> list[Meaning]:
        found: list[Meaning] = []
        for meaning in meanings:
            items: dict[object, ast.expr] = {}
            match meaning.node:
                case ast.Dict(keys, values):
                    items = {getattr(each, "value", each): value for each, value in zip(keys, values, strict=True)}
                case ast.Tuple(values) | ast.List(values) if not any(isinstance(v, ast.Starred) for v in values):
                    items = dict(enumerate(values))
                case ast.Assign([ast.Subscript(slice=ast.Constant(other))]) if key is not None and other != key:
                    continue
            self.spend(len(items) // 20)
            if key is not None and key in items and not meaning.is_part:
                picked = self.resolve(items[key], context)
                found += picked if meaning.is_sure else unsure(picked)
            else:
                found.append(replace(meaning, is_part=True, is_sure=meaning.is_sure and len(items) < 2))
        return found

    def _call(self, call: ast.Call, context: Context) -> list[Meaning]:
        called, first = self.libraries(call.func, context), text_argument(call, 0)
        if "builtins.getattr" in called and (name := text_argument(call, 1)):
            return self.attribute(self.resolve(call.args[0], context), name, context)
        if called & IMPORTERS and first:
            gives_top = "importlib.import_module" not in called and len(call.args) < 4
            if gives_top and all(keyword.arg != "fromlist" for keyword in call.keywords):
                first = first.partition(".")[0]
            return self.resolve(first, context)
        if "operator.methodcaller" in called and first:
            return [Meaning(Kind.METHOD, first)]
        if "builtins.super" in called:
            around = next((each for each in self.program.ancestors(call) if isinstance(each, ast.ClassDef)), None)
            [instance] = self._bound(Binding(call, around, is_self=True), "", context)
            return [replace(instance, owner=around)]
        classes = [each for each in self.resolve(call.func, context) if each.kind is Kind.CLASS and not each.is_part]
        instances = [replace(each, kind=Kind.INSTANCE) for each in classes]
        return [*instances, Meaning(Kind.VALUE, node=call, is_part=bool(instances))]

    def attribute(self, meanings: list[Meaning], name: str, context: Context) -> list[Meaning]:
        """Return the meanings of `x.name`, given those of x."""
        found: list[Meaning] = []
        is_own = any(each.kind in (Kind.INSTANCE, Kind.CLASS) and not each.is_part for each in meanings)
        for meaning in meanings:
            if meaning.kind is Kind.LIBRARY and not meaning.is_part:
                inner = [Meaning(Kind.LIBRARY, f"{meaning.name}.{name}")]
            elif meaning.kind is Kind.MODULE and (module := self.program.module(meaning.name)):
                inner = self.lookup(module, name, context)
                if not inner and self.program.module(f"{meaning.name}.{name}"):
                    inner = [Meaning(Kind.MODULE, f"{meaning.name}.{name}")]
            elif meaning.kind in (Kind.INSTANCE, Kind.CLASS) and not meaning.is_part:
                inner = self._member(meaning, name, context)
            elif name in ("__name__", "__doc__"):
                inner = []
            else:
                found.append(replace(meaning, is_part=True))
                if not is_own:
                    found.append(Meaning(Kind.LIBRARY_METHOD if self._is_foreign(meaning) else Kind.METHOD, name))
                continue
            found += inner if meaning.is_sure else unsure(inner)
        return found

    def _is_foreign(self, meaning: Meaning) -> bool:
        """Tell whether a value is a container or a library's result, and so no object of the student's classes."""
        if meaning.is_part:
            return False
        if isinstance(meaning.node, ast.Call):
            return bool(self.libraries(meaning.node.func, Context()))
        return isinstance(meaning.node, ast.List | ast.Dict | ast.Set | ast.ListComp)

    def _member(self, receiver: Meaning, name: str, context: Context) -> list[Meaning]:
        assert receiver.node
        lineage, context = self.lineage(receiver.node), replace(context, owner=receiver.node)
        if receiver.owner:
            lineage = lineage[[each.node for each in lineage].index(receiver.owner) + 1 :]
        scopes = [self.program.scopes[each.node] for each in lineage if each.node]
        choices = [self._bound(each, name, context) for scope in scopes for each in scope.indirect.get(name, [])]
        for scope in scopes:
            if defined := self.lookup(scope, name, context):
                choices.append(defined)
                break
        if choices:
            return one_of(choices)
        inherited = [replace(each, name=f"{each.name}.{name}") for each in lineage if each.kind is Kind.LIBRARY]
        return [Meaning(Kind.LIBRARY_METHOD if inherited else Kind.METHOD, name), *unsure(inherited)]

    def lineage(self, node: ast.AST) -> list[Meaning]:
        """Return a class and its bases, in the order in which a method is looked for."""
        if node not in self._lineages and isinstance(node, ast.ClassDef):
            classes = self._lineages[node] = [Meaning(Kind.CLASS, node.name, node)]
            for base in [each for written in node.bases for each in self.resolve(written, Context())]:
                if base.kind is Kind.CLASS and base.node:
                    classes = classes + self.lineage(base.node)
                elif base.kind is Kind.LIBRARY and base.name != "builtins.object":
                    classes = [*classes, base]
            self._lineages[node] = list(dict.fromkeys(reversed(classes)))[::-1]
        self.spend(len(self._lineages[node]))
        return self._lineages[node]
