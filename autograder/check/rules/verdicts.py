"""Decide whether one use of a name, a method or a loop breaks the rule, and say so to the student."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.check.rules import loops
from autograder.check.rules.meanings import IMPORTERS, Context, Kind, Meaning, Resolver, text_argument
from autograder.check.rules.rule import Breach, Rule, full_name

HIDING = {f"builtins.{name}" for name in ("eval", "exec", "globals", "get_ipython")} | {"sys.modules", "__main__"}


@dataclass(frozen=True)
class Path:
    """How the search came to a piece of code."""

    context: Context
    via: str = ""  # as the student reads it, such as "its helper _step"
    function: ast.AST | None = None
    is_sure: bool = True
    is_past_data: bool = False  # beyond one computed variable, the code may only have prepared the data
    counts_loops: bool = True  # False in code that only built the data
    is_sure_of_loops: bool = True


@dataclass(frozen=True)
class Use:
    """A node, and how the search came to it."""

    node: ast.AST
    path: Path
    is_called: bool = False

    def doubted(self, is_doubtful: bool = True) -> "Use":
        return replace(self, path=replace(self.path, is_sure=False)) if is_doubtful else self


class Judge:
    """Holds uses against one rule. Each method yields the breaches that it finds."""

    def __init__(self, resolver: Resolver, start: str, rule: Rule) -> None:
        self.resolver, self.start, self.rule = resolver, start, rule
        self.program, self.places = resolver.program, resolver.program.places
        self.names = [full_name(name) for name in rule.names]

    def library(self, name: str, use: Use) -> Iterator[Breach]:
        """Judge the use of a dotted name, such as numpy.linalg.solve."""
        parent, shown = self.places[use.node].parent, name.removeprefix("builtins.")
        holder, _, last = name.rpartition(".")
        is_handed_on = not (use.is_called or isinstance(parent, ast.Assign | ast.Expr))
        if last.endswith(("Error", "Exception", "Warning", "__version__")) and name not in self.names:
            return
        for forbidden in self.names:
            if _covers(forbidden, name):
                yield from self.report(use, shown, forbidden)
            elif forbidden == f".{last}" and holder != "builtins":
                # np.sort is a function, so an author who wrote ".sort" may or may not have meant it.
                is_method = holder.startswith("builtins.") or _is_class(holder)
                yield from self.report(use.doubted(not is_method), shown, forbidden)
            elif _covers(name, forbidden) and is_handed_on and holder != "builtins":
                yield from self.report(use, f"{shown} as a whole")
        if name in loops.LOOPING_FUNCTIONS:
            yield from self._report_loop(use.doubted(loops.is_short(parent)), f"{shown}, which is a loop in disguise")
        if any(_covers(each, name) for each in HIDING) or "__dict__" in name or self._computes_name(name, use):
            yield from self.report(use, shown)

    def _computes_name(self, name: str, use: Use) -> bool:
        """Tell whether this imports a module, or takes an attribute that matters, by a name that is not written out."""
        call = self.places[use.node].parent
        if not (use.is_called and isinstance(call, ast.Call)):
            return name in IMPORTERS and not isinstance(call, ast.Assign)
        if name != "builtins.getattr":
            return name in IMPORTERS and text_argument(call, 0) is None
        if not call.args or text_argument(call, 1):
            return False
        receivers = self.resolver.resolve(call.args[0], use.path.context)
        if any(each.kind in (Kind.CLASS, Kind.INSTANCE) for each in receivers):
            return False  # the search follows all their methods
        is_module = any(each.kind in (Kind.LIBRARY, Kind.MODULE) for each in receivers)
        return is_module or any(each.startswith(".") for each in self.names)

    def method(self, method: Meaning, use: Use) -> Iterator[Breach]:
        """Judge the use of a method whose definition is not known."""
        name, call = method.name, self.places[use.node].parent
        may_be_own = method.kind is Kind.METHOD and name in self.program.method_names
        use = use.doubted(may_be_own or not use.is_called)
        for forbidden in self.names:
            holder, _, last = forbidden.rpartition(".")
            if last == name and (not holder or holder.startswith("builtins.") or _is_class(holder)):
                yield from self.report(use.doubted(bool(holder)), f".{name}", forbidden)
        is_loop = name in loops.LOOPING_METHODS
        if name in loops.APPLYING_METHODS and use.is_called and isinstance(call, ast.Call):
            arguments = call.args + [keyword.value for keyword in call.keywords]
            is_loop = any(self.resolver.is_function(each, use.path.context) for each in arguments)
        if is_loop:
            yield from self._report_loop(use, f".{name}, which is a loop in disguise")

    def loop(self, use: Use) -> Iterator[Breach]:
        """Judge a node that may be a loop."""
        if kind := loops.LOOPS.get(type(use.node)):
            yield from self._report_loop(use.doubted(loops.is_short(use.node)), kind)

    def _report_loop(self, use: Use, what: str) -> Iterator[Breach]:
        if self.rule.loops and use.path.counts_loops:
            yield from self.report(use.doubted(not use.path.is_sure_of_loops), what, "loops")

    def report(self, use: Use, what: str, forbidden: str = "") -> Iterator[Breach]:
        """Yield the breach, unless the instructor wrote the code. Without `forbidden`, `what` hides what is used."""
        place = self.places[use.node]
        if place.is_given:
            return
        self.resolver.spend(20)
        is_certain = bool(forbidden) and use.path.is_sure and not _only_checks(place.statement)
        via = f", through {use.path.via}" if use.path.via else ""
        verdict = f"This exercise does not allow {forbidden.removeprefix('builtins.')}"
        if not forbidden:
            verdict = "What that reaches cannot be told without running it"
        elif not is_certain:
            verdict += ", but this use may not count"
        verb = "uses" if use.path.is_sure else "seems to use"
        yield Breach(f"{self.start} {verb} {what}{via}: `{place.quote(use.node)}`. {verdict}.", is_certain)


def _covers(prefix: str, name: str) -> bool:
    return f"{name}.".startswith(f"{prefix}.")


def _is_class(name: str) -> bool:
    last = name.rpartition(".")[2]
    return last[:1].isupper() or last == "ndarray"


def _only_checks(statement: ast.AST) -> bool:
    """Tell whether a statement checks or shows a result, and so takes no part in computing it."""
    match statement:
        case ast.Assert() | ast.Raise() | ast.Expr(ast.Call(ast.Name("print"))) | ast.If(body=[ast.Raise()], orelse=[]):
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr=name))):
            return name.startswith("assert")
    return False
