"""The global names of the hidden tests: their own, the instructor's, and those of the student's notebook."""

import ast
import builtins
import importlib
import types
from collections.abc import Callable
from typing import Any

from autograder.judge.protocol import Part
from autograder.wire.exceptions import RemoteError
from autograder.wire.handles import is_handle
from autograder.wire.patches import ABSENT

FILE_NAME = "<hidden tests>"
IN_THE_KERNEL = ("matplotlib", "pylab", "seaborn")  # the student's figures are there

Request = Callable[..., Any]


def run_statement(node: ast.stmt, namespace: dict[str, Any], target: dict[str, Any] | None = None) -> None:
    exec(compiled(node), namespace, target)


def compiled(node: ast.stmt, as_expression: bool = False) -> types.CodeType:
    """Compile a statement, only once."""
    if not hasattr(node, "code"):
        tree = ast.Expression(node.value) if as_expression else ast.Module([node], [])  # type: ignore[attr-defined]
        node.code = compile(tree, FILE_NAME, "eval" if as_expression else "exec")  # type: ignore[attr-defined]
    return node.code  # type: ignore[attr-defined]


class Namespace(dict[str, Any]):
    """Holds what hidden code has bound. Any other name is looked up when it is used."""

    def __init__(self, request: Request) -> None:
        super().__init__(__name__="__main__", __builtins__=_Builtins(self))
        self.part: Part  # set by `begin`
        self.request = request
        self.shared: dict[str, Any] = {}  # what the student's code sees in the place of its own names
        self.own_used: set[str] = set()
        self._deleted: set[str] = set()
        self._made: dict[ast.stmt, dict[str, Any]] = {}  # by the instructor's statements
        self._functions: dict[str, Any] = {}  # of the notebook, as read in this cell
        self._variables: dict[str, Any] = {}  # kept, so that they need not cross again

    def begin(self, part: Part) -> None:
        """Start on a cell. What the kernel has bound since the last one is the kernel's again."""
        self.part = part
        for name in part.in_notebook - part.kept:
            self.pop(name, None)
            self._deleted.discard(name)
        self.shared = {name: value for name, value in self.items() if self._is_shared(name, value)}
        self.shared |= dict.fromkeys(self._deleted, ABSENT)
        self.own_used.clear()
        self._functions.clear()
        self._variables.clear()

    def held_here(self) -> dict[str, Any]:
        return {name: value for made in self._made.values() for name, value in made.items()} | dict(self.items())

    def name_of_helper(self, function: Any) -> str | None:
        """Return the name under which the notebook has the same helper of the instructor's."""
        name = getattr(function, "__name__", "") if type(function) is types.FunctionType else ""
        is_current = name in self.part.own and not (super().__contains__(name) or name in self.shared)
        return name if is_current and self._made.get(self.part.own[name], {}).get(name) is function else None

    def share_arguments(self, arguments: list[Any]) -> None:
        """A variable that is passed to the student's code is no secret, and that code may use its name."""
        given = set(map(id, arguments))
        self.shared |= {
            name: value for name, value in self.items() if name in self.part.arguments and id(value) in given
        }

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._deleted.discard(name)
        if self._is_shared(name, value) or (name in self.shared and is_handle(value)):
            self.shared[name] = value
        else:
            self.shared.pop(name, None)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self.pop(name, None)
        self._deleted.add(name)
        self.shared[name] = ABSENT

    def __missing__(self, name: str) -> Any:
        value = self._find(name, with_builtins=True)
        if value is ABSENT:
            raise KeyError(name)
        return value

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or self._find(str(name), with_builtins=False) is not ABSENT

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def keys(self) -> Any:
        return dict.fromkeys([*self, *(name for name in self.request("names") if name not in self._deleted)]).keys()

    def _is_shared(self, name: str, value: Any) -> bool:
        """An expected value must stay here, even under a name such as `sum`."""
        if value is None:  # as in `sorted = None`, which bans a name
            return name != "__doc__"
        is_a_value = hasattr(builtins, name) and name not in self.part.in_notebook and not callable(value)
        return name in self.part.shared and not is_a_value and not isinstance(value, types.ModuleType)

    def _find(self, name: str, with_builtins: bool) -> Any:
        part = self.part
        if name in self._deleted:
            return getattr(builtins, name, ABSENT) if with_builtins else ABSENT
        if name in part.own:
            if not isinstance(part.own[name], ast.Import | ast.ImportFrom):
                self.own_used.add(name)
            return self._made_by(part.own[name])[name]
        if name in part.imported_by_solution and name not in self._functions:
            module, member = part.imported_by_solution[name]
            is_top = not member and name == module.partition(".")[0]  # `import a.b` binds `a`
            if self.request("is_imported", name, name if is_top else module, member) is True:
                imported = self.import_module(module, fromlist=() if is_top else (member or "__name__",))
                self._functions[name] = getattr(imported, member) if member else imported
            elif not member:  # nothing else can stand in for a module
                return ABSENT
        if name not in part.in_notebook:
            for star in reversed(part.stars):
                if name in self._made_by(star):
                    return self._made_by(star)[name]
            if with_builtins and hasattr(builtins, name):
                return getattr(builtins, name)
            if name in part.kept or name.startswith("__"):  # the hidden part that would have bound it did not run
                return ABSENT
        return self._read(name, with_builtins)

    def _made_by(self, node: ast.stmt) -> dict[str, Any]:
        if node not in self._made:
            made: dict[str, Any] = {}
            run_statement(node, self, made)
            self._made[node] = made
        return self._made[node]

    def _read(self, name: str, with_builtins: bool) -> Any:
        if name in self._functions:
            return self._functions[name]
        try:
            value = self.request("read", name)
        except RemoteError:
            return getattr(builtins, name, ABSENT) if with_builtins else ABSENT
        (self._functions if is_handle(value) and callable(value) else self._variables)[name] = value
        return value

    def import_module(self, name: str, _: Any = None, __: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """Import a module here. One that only the notebook has, such as the student's own, stays in the kernel."""
        package = name.partition(".")[0]
        if package not in IN_THE_KERNEL:
            try:
                return importlib.__import__(name, fromlist=fromlist or ())
            except ModuleNotFoundError as error:
                if error.name != package:
                    raise
        return self.request("import", name, tuple(fromlist or ()))


class _Builtins(dict[str, Any]):
    """The body of a class looks for global names in a way that skips `Namespace.__missing__`, and then looks here."""

    def __init__(self, namespace: Namespace) -> None:
        super().__init__(__import__=namespace.import_module, __build_class__=builtins.__build_class__, display=print)
        self._namespace = namespace

    def __missing__(self, name: str) -> Any:
        return self._namespace[name]


class Main(types.ModuleType):
    """The namespace as the module `__main__`, for `unittest.main` and `patch("__main__.name")`."""

    def __init__(self, namespace: Namespace) -> None:
        super().__init__("__main__")
        super().__setattr__("__namespace__", namespace)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self.__namespace__:
            raise AttributeError(name)
        return self.__namespace__[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self.__namespace__[name] = self.__namespace__.shared[name] = value

    def __delattr__(self, name: str) -> None:
        self.__namespace__.pop(name, None)
        self.__namespace__.shared.pop(name, None)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """The classes that the judge has, so that a student's instance of one of the same name passes `isinstance`."""
        return {name: value for name, value in self.__namespace__.held_here().items() if type in type(value).__mro__}

    def __dir__(self) -> list[str]:
        return [name for name in self.__namespace__.keys() if not name.startswith("_")]  # noqa: SIM118 - it adds more
