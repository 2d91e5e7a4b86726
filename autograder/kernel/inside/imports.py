"""Lets a cell go on after the import of a package that the student has and the grader lacks.

The names stay undefined. Whether they are ever used is for the grader to see, from the note that is left.
"""

import ast
import builtins
import importlib.util
import sys
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from autograder.kernel.inside.cells import Cells
from autograder.kernel.inside.elsewhere import Colab
from autograder.model.cells import Role
from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import Journal

HANDLER, COLAB = "__import_failed__", "__colab__"  # the built-in names that changed statements use
Function = ast.FunctionDef | ast.AsyncFunctionDef


def is_installed(package: str) -> bool:
    try:
        return package in sys.modules or importlib.util.find_spec(package) is not None
    except (ImportError, ValueError):
        return False


def missing_package(error: ModuleNotFoundError) -> str:
    """Name the package that is not installed. Empty if it is, and one of its modules was misspelt."""
    package = (error.name or "").partition(".")[0]
    return "" if is_installed(package) else package


class Imports:
    def __init__(self, shell: InteractiveShell, cells: Cells, journal: Journal) -> None:
        self._shell, self._cells, self._journal, self._stdout = shell, cells, journal, sys.stdout
        self._wrapper = ImportWrapper()
        self._skipped_extensions: list[str] = []
        self._load_ext = shell.find_line_magic("load_ext")
        setattr(builtins, HANDLER, self._import_failed)
        setattr(builtins, COLAB, Colab(journal))
        shell.register_magic_function(self._load_extension, "line", "load_ext")
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)

    def _begin(self, info: Any) -> None:
        """Any transformer slows IPython down, so ours is there only for a cell that imports."""
        if self._wrapper in self._shell.ast_transformers:
            self._shell.ast_transformers.remove(self._wrapper)
        if "import" in info.raw_cell and self._cells.role is not Role.TEST:  # a test may consist of an import
            self._shell.ast_transformers.append(self._wrapper)

    def _end(self, result: Any) -> None:
        if result and isinstance(result.error_in_exec, UsageError):  # such as a magic that is not known
            for package in self._skipped_extensions:
                self._journal.write(Barrier.PACKAGE, package, is_fatal=True)

    def _import_failed(self, names: tuple[str, ...]) -> None:
        """Note the error that is being handled. Raise it again if there are no names to leave undefined."""
        error = sys.exception()
        assert isinstance(error, ModuleNotFoundError)
        if package := missing_package(error):
            self._journal.write(Barrier.PACKAGE, package, names=names)
        if not (package and names):
            raise error
        print(f"Not imported while grading: {package} is not installed.", file=self._stdout)

    def _load_extension(self, module: str) -> None:
        package = module.strip().partition(".")[0]
        if _is_colab(module.strip()):
            return
        try:
            self._load_ext(module)
        except ModuleNotFoundError as error:
            self._skipped_extensions.append(missing_package(error) or package)
            print(f"Not loaded while grading: {package} is not installed.", file=self._stdout)


class ImportWrapper(ast.NodeTransformer):
    """Wraps each import of a package that is not installed in a `try`, and leaves all other code as it is."""

    def __init__(self) -> None:
        self._around: list[ast.AST] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr):  # it holds no statement
            return node
        if isinstance(node, ast.Import):
            return [self._changed(ast.copy_location(ast.Import([each]), node), each.name) for each in node.names]
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            return self._changed(node, node.module)
        self._around.append(node)
        try:
            return self.generic_visit(node)
        finally:
            self._around.pop()

    def _changed(self, statement: ast.Import | ast.ImportFrom, module: str) -> ast.stmt:
        names = tuple(each.asname or each.name.partition(".")[0] for each in statement.names)
        is_handled = any(isinstance(outer, ast.Try) and outer.handlers for outer in self._around)
        if _is_colab(module):  # code that handles the failure is asking where it runs
            assignment = f"{' = '.join(name for name in names if name != '*') or '_'} = {COLAB}"
            return statement if is_handled else _parsed(assignment, statement)
        if is_installed(module.partition(".")[0]):
            return statement
        undefined = () if is_handled or self._is_used_by_its_function(names) else names
        wrapped = _parsed(f"try: pass\nexcept ModuleNotFoundError: {HANDLER}({undefined!r})", statement)
        assert isinstance(wrapped, ast.Try)
        wrapped.body = [statement]
        return wrapped

    def _is_used_by_its_function(self, names: tuple[str, ...]) -> bool:
        functions = [outer for outer in self._around if isinstance(outer, Function)]
        return any(getattr(node, "id", None) in names for function in functions for node in ast.walk(function))


def _is_colab(module: str) -> bool:
    return f"{module}.".startswith("google.colab.")


def _parsed(code: str, in_place_of: ast.stmt) -> ast.stmt:
    [statement] = ast.parse(code).body
    for node in ast.walk(statement):
        ast.copy_location(node, in_place_of)
    return statement
