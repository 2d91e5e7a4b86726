"""Lets a cell go on after the import of a package that the student has and the grader lacks.

The names stay undefined. Whether they are ever used is for the grader to see, from the note that is left.
"""

import ast
import builtins
import importlib.util
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from autograder.kernel.inside.cells import Cells
from autograder.model.cells import Role
from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import Journal

HANDLER = "__import_failed__"
WRAPPED = f"try: pass\nexcept ModuleNotFoundError: {HANDLER}({{names!r}})"
Function = ast.FunctionDef | ast.AsyncFunctionDef


def is_installed(package: str) -> bool:
    try:
        return package in sys.modules or importlib.util.find_spec(package) is not None
    except (ImportError, ValueError):
        return False


def install(shell: InteractiveShell, cells: Cells, journal: Journal) -> None:
    def import_failed(names: tuple[str, ...]) -> None:
        """Note the error that is being handled. Raise it again if there are no names to leave undefined."""
        error = sys.exception()
        assert isinstance(error, ModuleNotFoundError)
        package = (error.name or "").partition(".")[0]
        if is_installed(package):  # by now; so the student has misspelt one of its modules
            raise error
        journal.write(Barrier.PACKAGE, package, names=names)
        if not names:
            raise error
        print(f"Not imported while grading: {package} is not installed.", file=stdout)

    def begin(info: Any) -> None:
        """Any transformer slows IPython down, so ours is there only for a cell that imports."""
        if wrapper in shell.ast_transformers:
            shell.ast_transformers.remove(wrapper)
        if "import" in info.raw_cell and cells.role is not Role.TEST:  # a test may consist of an import
            shell.ast_transformers.append(wrapper)

    stdout, wrapper = sys.stdout, ImportWrapper()
    setattr(builtins, HANDLER, import_failed)
    shell.events.register("pre_run_cell", begin)


class ImportWrapper(ast.NodeTransformer):
    """Wraps each import of a package that is not installed in a `try`, and leaves all other code as it is."""

    def __init__(self) -> None:
        self._around: list[ast.AST] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr):  # it holds no statement
            return node
        if isinstance(node, ast.Import):
            return [self._wrapped(ast.copy_location(ast.Import([each]), node), each.name) for each in node.names]
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            return self._wrapped(node, node.module)
        self._around.append(node)
        try:
            return self.generic_visit(node)
        finally:
            self._around.pop()

    def _wrapped(self, statement: ast.Import | ast.ImportFrom, module: str) -> ast.stmt:
        if is_installed(module.partition(".")[0]):
            return statement
        names = tuple(each.asname or each.name.partition(".")[0] for each in statement.names)
        [wrapped] = ast.parse(WRAPPED.format(names=() if self._must_raise(names) else names)).body
        for node in ast.walk(wrapped):
            ast.copy_location(node, statement)
        assert isinstance(wrapped, ast.Try)
        wrapped.body = [statement]
        return wrapped

    def _must_raise(self, names: tuple[str, ...]) -> bool:
        """Tell whether the code around the import handles its failure, or is a function that uses the names."""
        for outer in self._around:
            if isinstance(outer, ast.Try) and outer.handlers:
                return True
            if isinstance(outer, Function) and any(getattr(node, "id", None) in names for node in ast.walk(outer)):
                return True
        return False
