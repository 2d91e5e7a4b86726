"""Splits the test cells of the instructor's notebook between the student's kernel and the judge."""

import ast
import builtins
import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping

from autograder.formats.python import (
    FOREIGN_CELL,
    FUNCTIONS,
    all_nodes,
    attributes_replaced,
    defines_function,
    globals_of_functions,
    names_bound,
    names_declared_global,
    names_read,
    statements_that_run,
    statements_with_magics,
)
from autograder.judge import needs
from autograder.judge.protocol import Part, Statement
from autograder.model.assignment import Master
from autograder.model.cells import Cell, grade_id, has_hidden_checks, is_answer, is_code, is_locked

IMPORTS = (ast.Import, ast.ImportFrom)


def has_hidden_asserts(cell: Cell, released: str) -> bool:
    """Tell whether a cell holds code that students do not get, and that is not marked by hidden checks."""
    if not is_code(cell) or is_answer(cell) or has_hidden_checks(cell):
        return False
    return cell["source"].strip() != released.strip()


def plan(master: Master, whole: Collection[str], modules: Mapping[str, bool]) -> dict[str, Part]:
    """Return, by grade id, the part of each cell with hidden asserts that the judge can try to run.

    It gets all of the cells named in `whole`. `modules` says of each handed-out module whether it has state.
    """
    planner, parts = _Planner(master, modules), {}
    for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
        if has_hidden_asserts(cell, released):
            if part := planner.split(cell["source"], released, grade_id(cell) in whole):
                parts[grade_id(cell)] = part
        elif is_code(cell) and not has_hidden_checks(cell):
            planner.follow(solved, released, is_answer(cell), is_locked(cell))
    return parts


class _Planner:
    """Reads the notebook from the top, and knows who was the last to bind each name."""

    def __init__(self, master: Master, modules: Mapping[str, bool]) -> None:
        cells = list(zip(master.cells, master.released, master.solved, strict=True))
        answers = [
            node for cell, _, text in cells if is_answer(cell) and is_code(cell) for node in statements_that_run(text)
        ]
        given = [
            node
            for cell, text, _ in cells
            if is_code(cell) and not is_answer(cell)
            for node in statements_that_run(text)
        ]
        self._modules = modules
        self._packages = _packages(answers + given)
        self._read_by_answers = names_read(answers)
        self._shared = globals_of_functions(answers + given) | set(dir(builtins))
        self._shared |= {name for node in answers if _is_definition(node) for name in names_bound(node)}
        # A function may rebind these at any time, or keeps its state in their attributes.
        self._changing = names_declared_global(answers + given) | {
            each.value.id
            for each in all_nodes(answers + given)
            if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store) and isinstance(each.value, ast.Name)
        }
        self._own: dict[str, ast.stmt] = {}
        self._stars: list[ast.stmt] = []
        self._imported_by_solution: dict[str, tuple[str, str]] = {}
        self._in_notebook: set[str] = set()
        self._kept: set[str] = set()
        # Of the hidden code so far:
        self._hidden_definitions: dict[str, ast.stmt] = {}
        self._hidden_imports: list[ast.Import | ast.ImportFrom] = []
        self._bound_by_hidden_code: set[str] = set()  # other than by an import

    def follow(self, solved: str, released: str, is_an_answer: bool, is_fixed: bool) -> None:
        """Take note of a cell that runs in the kernel."""
        given = set(map(ast.dump, _with_guarded_imports(statements_that_run(released))))
        for node in _with_guarded_imports(statements_that_run(solved)):
            if not isinstance(node, IMPORTS):
                self._bind(node, is_own=not is_an_answer and self._can_be_made_again(node, is_fixed))
            elif ast.dump(node) in given:
                self._bind(node, is_own=True)
            else:  # importing the right thing may be the answer
                for alias in node.names:
                    self._note_solutions_import(node, alias)

    def _note_solutions_import(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> None:
        for name in names_bound(ast.Import([alias])):
            if not isinstance(self._own.get(name), IMPORTS):
                self._bind(ast.Import([alias]), is_own=False)
                module = getattr(node, "module", None)
                self._imported_by_solution[name] = (module, alias.name) if module else (alias.name, "")
            elif isinstance(node, ast.Import):
                self._bind(ast.Import([alias]), is_own=True)

    def split(self, source: str, released: str, is_whole: bool) -> Part | None:
        """Plan a cell with hidden asserts. Return None if the judge cannot run them."""
        nodes = None if FOREIGN_CELL.match(source) else statements_with_magics(source)
        visible = statements_that_run(released)
        count = 0 if is_whole or not nodes else _shared_beginning(nodes, visible)
        judged = (nodes or [])[count:]
        self.follow(_beginning(released, visible, count), released, is_an_answer=False, is_fixed=True)
        reached = self._with_helpers(judged)
        shares_state = any(self._modules.get(name) for name in _packages([*reached, *self._stars]) & self._packages)
        if nodes is None or shares_state or needs.needs_one_process(reached):
            self.follow(released, released, is_an_answer=False, is_fixed=True)
            return None
        public = set(map(ast.dump, visible[count:]))
        self._note_hidden(judged)
        definitions = [ast.unparse(node) for node in visible[count:] if _is_definition(node)]
        definitions += ["pass"] if needs.reads_history(reached) else []  # so that the cell has its place in `In`
        imports = _imports_in(reached) + self._hidden_imports
        part = Part(
            in_kernel="\n".join([_beginning(released, visible, count), *definitions]).strip("\n"),
            statements=tuple(Statement(node, _variables(node) if ast.dump(node) in public else ()) for node in judged),
            shows_value=bool(judged) and isinstance(judged[-1], ast.Expr) and not _ends_silently(source, judged[-1]),
            own=dict(self._own),
            stars=tuple(self._stars),
            imported_by_solution=dict(self._imported_by_solution),
            in_notebook=frozenset(self._in_notebook),
            kept=frozenset(self._kept),
            shared=frozenset(self._shared & self._bound_by_hidden_code),
            patched=frozenset(attributes_replaced(reached)),
            arguments=frozenset(self._passed_to_the_notebook(reached)),
            measures_time=needs.measures_time(reached),
            uses_files=needs.uses_files(reached),
            leaves_traces=self._leaves_traces(reached, imports),
        )
        for node in judged:
            if ast.dump(node) in public:
                self._bind(node, is_own=self._can_be_made_again(node, is_fixed=True))
            else:
                self._kept |= names_bound(node)
        return part

    def _note_hidden(self, code: list[ast.stmt]) -> None:
        self._hidden_imports += _imports_in(code)
        for node in code:
            if _is_definition(node):
                self._hidden_definitions |= dict.fromkeys(names_bound(node), node)
            if not isinstance(node, IMPORTS):
                self._bound_by_hidden_code |= names_bound(node)

    def _bind(self, node: ast.stmt, is_own: bool) -> None:
        if is_own and isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            self._stars.append(node)
        for name in names_bound(node):
            self._in_notebook.add(name)
            self._kept.discard(name)
            self._imported_by_solution.pop(name, None)
            earlier = self._own.pop(name, None)
            if is_own and isinstance(node, ast.Import):  # `import a.b` and `import a.c` both add to `a`
                aliases = [*(earlier.names if isinstance(earlier, ast.Import) else ()), *node.names]
                mine = [alias for alias in aliases if name in names_bound(ast.Import([alias]))]
                self._own[name] = ast.fix_missing_locations(ast.Import(mine))
            elif is_own and (isinstance(node, IMPORTS) or name not in self._changing):
                self._own[name] = node

    def _can_be_made_again(self, node: ast.stmt, is_fixed: bool) -> bool:
        """Tell whether a given statement means the same when the judge runs it for itself."""
        if isinstance(node, ast.ClassDef):  # answers would make their instances of the kernel's
            return node.name not in self._read_by_answers
        if defines_function(node):
            has_state = any(isinstance(each, ast.Global | ast.Nonlocal) for each in ast.walk(node))
            is_wrapped = isinstance(node, FUNCTIONS) and node.decorator_list and node.name in self._read_by_answers
            return not (has_state or is_wrapped)
        if isinstance(node, ast.Assign) and is_fixed:
            with contextlib.suppress(ValueError, TypeError):
                hash(ast.literal_eval(node.value))  # a list may have been changed since
                return all(isinstance(each, ast.Name | ast.Tuple) for each in node.targets)
        return isinstance(node, IMPORTS)

    def _with_helpers(self, code: list[ast.stmt]) -> list[ast.stmt]:
        """Return code, with the instructor's definitions that it uses."""
        known = self._own | {name: node for name, node in self._hidden_definitions.items() if name in self._kept}
        reached = list(code)
        for node in reached:
            reached += {known[name] for name in names_read([node]) & known.keys()} - set(reached)
        return reached

    def _passed_to_the_notebook(self, code: list[ast.stmt]) -> set[str]:
        theirs = self._in_notebook - self._own.keys() | self._kept
        calls = [each for each in all_nodes(code) if isinstance(each, ast.Call) and names_read([each.func]) & theirs]
        arguments = [each for call in calls for each in (*call.args, *(keyword.value for keyword in call.keywords))]
        return {each.id for each in arguments if isinstance(each, ast.Name)}

    def _leaves_traces(self, code: list[ast.stmt], imports: list[ast.Import | ast.ImportFrom]) -> bool:
        if needs.uses_files(code) or not _packages([*imports, *self._stars]).isdisjoint(self._modules):
            return True
        return needs.changes_libraries(code, set().union(*map(names_bound, imports)))


def _is_definition(node: ast.stmt) -> bool:
    return isinstance(node, (*IMPORTS, ast.ClassDef)) or defines_function(node)


def _with_guarded_imports(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield statements, each followed by the imports in its body, as in `try: import numpy as np`."""
    for node in nodes:
        yield node
        if isinstance(node, ast.Try | ast.With):
            yield from (each for each in node.body if isinstance(each, IMPORTS))


def _imports_in(code: Iterable[ast.stmt]) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in all_nodes(code) if isinstance(node, IMPORTS)]


def _packages(code: Iterable[ast.stmt]) -> set[str]:
    imports = _imports_in(code)
    return {(getattr(node, "module", None) or each.name).partition(".")[0] for node in imports for each in node.names}


def _variables(node: ast.stmt) -> tuple[str, ...]:
    return () if _is_definition(node) else tuple(sorted(names_bound(node)))


def _shared_beginning(nodes: list[ast.stmt], visible: list[ast.stmt]) -> int:
    """Count the first statements that the kernel runs. After a seed, the judge must draw the numbers."""
    count = 0
    for node, other in zip(nodes, visible, strict=False):
        if ast.dump(node) != ast.dump(other) or (needs.seeds(node) and not _is_definition(node)):
            break
        count += 1
    while 0 < count < len(visible) and visible[count].lineno == visible[count - 1].end_lineno:  # a; b
        count -= 1
    return count


def _beginning(released: str, visible: list[ast.stmt], count: int) -> str:
    return "\n".join(released.split("\n")[: visible[count - 1].end_lineno]) if count else ""


def _ends_silently(source: str, last: ast.stmt) -> bool:
    line = source.split("\n")[(last.end_lineno or 1) - 1]
    return line.encode()[last.end_col_offset :].lstrip().startswith(b";")
