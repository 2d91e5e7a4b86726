"""Follow the code that one name of the notebook reaches, and report the first thing in it that is forbidden."""

import ast
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from math import inf

from autograder.check.rules import loops
from autograder.check.rules.meanings import Context, Kind, Meaning, Resolver, TooComplex, text_argument
from autograder.check.rules.program import DEFINITIONS, FUNCTIONS, Program
from autograder.check.rules.rule import Breach, Rule
from autograder.check.rules.verdicts import Judge, Path, Use

WRAPPERS = {"functools.partial", "numpy.vectorize", "numpy.frompyfunc"}
CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


def first_breach(
    cells: list[str], modules: dict[str, str], given: Collection[str], start: str, rule: Rule
) -> Breach | None:
    """Return the first certain breach in what `start` reaches, or else the first uncertain one, or else None.

    `cells` are the code cells that ran, `modules` the sources beside the notebook by name, and `given` the sources
    that the instructor wrote. `start` names a function, a class, "Class.method" or a variable.
    """
    doubt = None
    try:
        for breach in Search(Program(cells, modules, given), start, rule).breaches():
            if breach.is_certain:
                return breach
            doubt = doubt or breach
    except (RecursionError, MemoryError, TooComplex):
        return doubt or Breach(f"The code of {start} is too long or too deeply nested to check what it uses.", False)
    return doubt


class Search:
    """One search, breadth first, so that the breach nearest to the start is the one reported."""

    def __init__(self, program: Program, start: str, rule: Rule) -> None:
        self.program, self.start, self.rule = program, start, rule
        self.places, self.resolver = program.places, Resolver(program)
        self.judge = Judge(self.resolver, start, rule)
        self.queue: deque[Use] = deque()
        self.seen: set[tuple[ast.AST, Path]] = set()
        self.calls: dict[ast.AST, dict[ast.AST, Use]] = defaultdict(dict)
        self.classes: dict[ast.AST, Meaning] = {}
        self.open_calls: dict[tuple[str, ast.AST | None], Use] = {}  # methods called on objects of unknown class

    def breaches(self) -> Iterator[Breach]:
        """Yield every breach, certain or not."""
        yield from self._begin()
        while self.queue:
            while self.queue:
                yield from self._scan(self.queue.popleft())
            self._guess_methods()
        if self.rule.loops or self.rule.recursion:
            yield from self._recursion()

    def _begin(self) -> Iterator[Breach]:
        first, *rest = self.start.split(".")
        notebook, path = self.program.notebook, Path(Context())
        meanings = self.resolver.lookup(notebook, first, path.context)
        for name in rest:
            meanings = self.resolver.attribute(meanings, name, path.context)
        if all(each.kind in (Kind.METHOD, Kind.UNBOUND, Kind.UNKNOWN) for each in meanings):
            yield Breach(f"The code that defines {self.start} was not found, so what it uses was not checked.", False)
            return
        use = Use((notebook.bindings.get(first) or notebook.indirect[first])[-1].at, path, is_called=True)
        for meaning in meanings:
            if meaning.kind is Kind.VALUE and meaning.node:
                self._add(meaning.node, replace(path, is_sure=meaning.is_sure))
                continue
            yield from self._meet(meaning, use)
            if meaning.kind is Kind.CLASS and meaning.node:
                for name in self._member_names(meaning.node):
                    for member in self.resolver.attribute([meaning], name, path.context):
                        yield from self._meet(member, use)

    def _add(self, node: ast.AST, path: Path) -> None:
        key = (node, replace(path, via=""))
        if key not in self.seen:
            self.seen.add(key)
            self.queue.append(Use(node, path))

    def _scan(self, root: Use) -> Iterator[Breach]:
        """Look at one function, the head of one class, or the computation of one variable."""
        path, stack = root.path, [root.node]
        if isinstance(root.node, ast.ClassDef):
            stack = [*root.node.bases, *root.node.decorator_list]
        elif isinstance(root.node, FUNCTIONS):
            stack = self.program.children[root.node][::-1]
        else:
            is_built_up = loops.builds_on_itself(self.places[root.node].statement)
            for around in self.program.ancestors(root.node):
                if isinstance(around, ast.stmt):
                    yield from self.judge.loop(Use(around, path).doubted(not is_built_up))
        while stack:
            node = stack.pop()
            self.resolver.spend(1)
            if isinstance(node, (*DEFINITIONS, ast.ClassDef)) or self._only_names_a_type(node):
                continue  # a definition is followed where it is used
            parent = self.places[node].parent
            is_called = getattr(parent, "func", None) is node or node in getattr(parent, "decorator_list", ())
            use = Use(node, path, is_called)
            yield from self.judge.loop(use)
            if self._is_whole_reference(node, path.context):
                meanings = self.resolver.resolve(node, path.context)
                is_method = any(each.kind in (Kind.METHOD, Kind.LIBRARY_METHOD) for each in meanings)
                for meaning in meanings:
                    is_receiver = meaning.is_part and is_method
                    yield from self._meet(meaning, replace(use, is_called=is_called and not is_receiver))
            if not isinstance(node, ast.Lambda):
                stack.extend(reversed(self.program.children[node]))

    def _only_names_a_type(self, node: ast.AST) -> bool:
        match self.places[node].parent:
            case ast.ExceptHandler(type=kind) | ast.Call(ast.Name("isinstance"), [_, kind]) | ast.MatchClass(kind):
                return node is kind
            case ast.Compare(ast.Call(ast.Name("type")) as left):
                return node is not left
        return False

    def _is_whole_reference(self, node: ast.AST, context: Context) -> bool:
        """Tell whether a node refers to something, and is not just the start of a longer reference."""
        if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Lambda):
            return False
        match self.places[node].parent:
            case ast.Attribute(value) | ast.Subscript(value) if value is node:
                return False
            case ast.Call(function, [first, ast.Constant(str()), *_]) if first is node:
                return not self.resolver.libraries(function, context) & {"builtins.getattr", "builtins.hasattr"}
        return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)

    def _meet(self, meaning: Meaning, use: Use) -> Iterator[Breach]:
        """Judge what a reference stands for, or queue its definition."""
        use = use.doubted(not meaning.is_sure)
        match meaning.kind:
            case Kind.LIBRARY:
                yield from self.judge.library(meaning.name, use)
                if meaning.name == "builtins.getattr":
                    self._follow_any_method(use)
            case Kind.METHOD | Kind.LIBRARY_METHOD:
                yield from self.judge.method(meaning, use)
                if meaning.kind is Kind.METHOD and use.is_called and meaning.name in self.program.method_names:
                    self.open_calls.setdefault((meaning.name, use.path.function), use)
            case Kind.UNBOUND if self.program.has_hidden_bindings:
                yield from self.judge.report(use, f"{meaning.name}, whose definition was not found")
            case Kind.FUNCTION:
                self._follow_function(meaning, use)
            case Kind.VALUE:
                self._follow_value(meaning, use)
            case Kind.CLASS:
                self._follow_class(meaning, use)
            case Kind.INSTANCE if meaning.node:
                self.classes.setdefault(meaning.node, replace(meaning, is_part=False, owner=None))
                if use.is_called:
                    self._follow_methods(self.classes[meaning.node], ("__call__", "forward"), use)

    def _follow_function(self, function: Meaning, use: Use) -> None:
        assert function.node
        path, place = use.path, self.places[use.node]
        context = replace(path.context, owner=function.owner)
        if isinstance(use.node, ast.expr) and not self.program.function_around(use.node):
            context = replace(context, time=place.order)  # a call at the top level saw the definitions of its time
        if not use.is_called and context.time < inf:
            context = replace(context, may_be_later=True)
        via = path.via
        if function.name and function.name != self.start.rpartition(".")[2]:
            is_method = isinstance(self.places[function.node].scope.node, ast.ClassDef)
            via = f"the method {function.name}" if is_method else f"its helper {function.name}"
        self._add(function.node, replace(path, context=context, via=via, function=function.node))
        if path.function and path.counts_loops and not function.is_part and not place.is_given:
            is_direct = use.is_called or isinstance(function.node, ast.Lambda)
            if use.is_called or isinstance(place.parent, ast.Call):
                known = self.calls[path.function].get(function.node)
                if not (known and known.path.is_sure):
                    self.calls[path.function][function.node] = use.doubted(not is_direct)

    def _follow_value(self, value: Meaning, use: Use) -> None:
        """Go on to the code that computed a variable outside the present function."""
        assert value.node
        path, here, there = use.path, self.places[use.node], self.places[value.node]
        if there.statement is here.statement or isinstance(value.node, ast.Constant):
            return
        function = self.program.function_around(value.node)
        if function and not self._outlives(value, function, path):
            return
        path = replace(path, via=f"the variable {value.name}" if value.name else path.via, function=None)
        if not (use.is_called or self._holds_functions(value.node, path.context)):
            is_input = self._is_input(use)
            may_be_answer = isinstance(here.parent, ast.Return) or not (use.path.function or is_input)
            # A log that the function appends to, or data that is changed later, may be no part of the answer.
            is_aside = isinstance(here.statement, ast.Expr) or isinstance(value.node, ast.stmt)
            path = replace(
                path,
                is_sure=path.is_sure and not (path.is_past_data or is_input or is_aside or there.is_given),
                is_past_data=True,
                counts_loops=path.counts_loops and may_be_answer,
                is_sure_of_loops=False,
            )
        self._add(value.node, path)

    def _outlives(self, value: Meaning, function: ast.AST, path: Path) -> bool:
        """Tell whether a value that a function computed counts elsewhere: that of `__init__`, or a global one."""
        assert value.node
        if function is path.function:
            return False
        return getattr(function, "name", "") == "__init__" or value.name in self.places[value.node].scope.global_names

    def _is_input(self, use: Use) -> bool:
        """Tell whether a variable is handed to one of the notebook's functions at the top level."""
        calls = [each for each in self.program.ancestors(use.node) if isinstance(each, ast.Call)]
        return not use.path.function and any(self.resolver.is_function(call.func, use.path.context) for call in calls)

    def _holds_functions(self, node: ast.AST, context: Context) -> bool:
        if isinstance(node, ast.Call):
            return bool(self.resolver.libraries(node.func, context) & WRAPPERS)
        is_container = isinstance(node, ast.Dict | ast.List | ast.Tuple)
        items = self.program.children[node] if is_container else []
        return any(self.resolver.is_function(item, context) for item in items if not isinstance(item, ast.Constant))

    def _follow_class(self, meaning: Meaning, use: Use) -> None:
        assert meaning.node
        self.classes.setdefault(meaning.node, replace(meaning, is_part=False))
        for each in self.resolver.lineage(meaning.node):
            if each.node:
                self._add(each.node, replace(use.path, function=None))
        self._follow_methods(meaning, CONSTRUCTORS, use)
        # Operators call methods without naming them.
        special = [name for name in self._member_names(meaning.node) if name.startswith("__") and name.endswith("__")]
        operators = [name for name in special if name not in (*CONSTRUCTORS, "__repr__", "__str__")]
        self._follow_methods(meaning, operators, Use(use.node, replace(use.path, function=None, is_sure=False)))

    def _member_names(self, node: ast.AST) -> list[str]:
        scopes = [self.program.scopes[each.node] for each in self.resolver.lineage(node) if each.node]
        return list(dict.fromkeys(name for scope in scopes for name in scope.bindings))

    def _follow_methods(self, receiver: Meaning, names: Collection[str], use: Use) -> None:
        for name in names:
            self.resolver.spend(1)
            for member in self.resolver.attribute([receiver], name, use.path.context):
                if member.kind is Kind.FUNCTION:
                    self._follow_function(member, use.doubted(not member.is_sure))

    def _follow_any_method(self, use: Use) -> None:
        """Follow `getattr(self, name)`, where the name is computed, into every method."""
        call = self.places[use.node].parent
        if isinstance(call, ast.Call) and call.args and not text_argument(call, 1):
            for each in self.resolver.resolve(call.args[0], use.path.context):
                if each.kind in (Kind.CLASS, Kind.INSTANCE) and each.node:
                    self._follow_methods(each, self._member_names(each.node), Use(call.args[0], use.path).doubted())

    def _guess_methods(self) -> None:
        """Follow `x.step()`, where x is unknown, into each class that was met and has such a method."""
        for (name, _), use in self.open_calls.items():
            # `self.data.sum()` in a method `sum` is seldom recursion, so it counts only if the rule names that.
            function = use.path.function if self.rule.recursion else None
            for receiver in self.classes.values():
                guess = replace(use, path=replace(use.path, is_sure=False, function=function))
                self._follow_methods(receiver, [name], guess)

    def _recursion(self) -> Iterator[Breach]:
        sure = {caller: [f for f, use in calls.items() if use.path.is_sure] for caller, calls in self.calls.items()}
        for graph in (sure, {caller: list(calls) for caller, calls in self.calls.items()}):
            try:
                TopologicalSorter(graph).prepare()
            except CycleError as error:
                cycle = error.args[1]  # each function in it is called by the next
                use = self.calls[cycle[1]][cycle[0]]
                is_mild = not self.rule.recursion and loops.only_redirects(self.places[use.node].statement)
                use = use.doubted(graph is not sure or is_mild or not use.path.is_sure_of_loops)
                forbidden = "recursion" if self.rule.recursion else "loops or recursion"
                yield from self.judge.report(use, "recursion", forbidden)
