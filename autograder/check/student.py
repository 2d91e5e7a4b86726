"""The `student` fixture: a student's notebook, used as if it were a module."""

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Protocol

from autograder.check.expected import listed
from autograder.check.failure import Failure, Raised, require
from autograder.check.plots import Plot, read_plot
from autograder.wire.copies import copied, identity, is_plain
from autograder.wire.handles import class_facts, facts, is_handle

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]
FUNCTION_CLASSES = ("function", "builtin_function_or_method", "partial", "vectorize", "ufunc", "_lru_cache_wrapper")


@dataclass(frozen=True)
class Reply:
    """What a call on copies gave."""

    value: Any
    changed: tuple[int, ...] = ()  # the positions of the arguments that it modified


class Notebook(Protocol):
    """What checks need of the grader. A function is given by its name, or by a handle. No result raises Raised."""

    passed_cells: set[str]
    impure: set[str]
    identity: str
    functions: Collection[str]  # the names that the solution defines as functions
    patched: dict[str, Any]  # what stands in the place of some names, until the check ends
    outcomes: dict[Any, Any]  # of the calls on copies in this cell
    cases: list[Any]  # what `expect` has compared in this check
    explains: bool  # false while a repair is tried, when nobody reads why a check fails

    def read(self, name: str) -> Any: ...

    def call(self, name: str, arguments: Arguments, keywords: Keywords) -> Any: ...

    def probe(self, name: str, arguments: Arguments, keywords: Keywords) -> Reply: ...

    def draw(self, function: Any, arguments: Arguments, keywords: Keywords) -> Any: ...

    def time(self, function: Any, arguments: Arguments, repeats: int, on_copies: bool, most: float) -> float: ...

    def code(self) -> tuple[list[str], dict[str, str], set[str]]:
        """Return the cells that have run, the student's modules by name, and the texts that the instructor gave."""

    def doubt(self, reason: str) -> None:
        """Have a person look at the work if this check fails."""


def call_on_copies(call: Callable[[Arguments, Keywords], Any], arguments: Arguments, keywords: Keywords) -> Reply:
    """Make a call that leaves its arguments alone, and return a result that can be read more than once."""
    copies = copied(arguments)
    before = {i: identity(each) for i, each in enumerate(copies) if is_plain(each)}
    value = listed(call(copies, dict(zip(keywords, copied(tuple(keywords.values())), strict=True))))
    return Reply(value, tuple(i for i, old in before.items() if identity(copies[i]) != old))


class Function:
    """This is one of the student's functions, as `student.mean` gives it.

    The function is looked up at each call. If the student did not define it, the call fails the check.

    Example:
        mean = student.mean
        assert mean([1, 3]) == 2, "The mean of two numbers is not right."
    """

    def __init__(self, notebook: Notebook, name: str) -> None:
        self.notebook, self.name = notebook, name

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Call the student's function, and return its result.

        If the function raises an error, the check gets an error of the same type. That error is also a `Raised`.

        Example:
            assert student.mean([1, 3]) == 2, "The mean of two numbers is not right."
        """
        return self.notebook.call(self.name, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name in ("notebook", "name") or name.startswith("__array"):
            raise AttributeError(name)
        return getattr(self.__resolved__(), name)

    @property
    def __doc__(self) -> str | None:  # type: ignore[override]
        return self.__resolved__().__doc__

    def __stands_for__(self) -> str:
        return self.name

    def __resolved__(self) -> Any:
        return self.notebook.read(self.name)

    @property
    def target(self) -> Any:
        """What the kernel knows the function by."""
        return self.name

    def attempt(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Call the function on copies of the arguments, and return its result.

        If the call raises an error, return the `Raised` instead of raising it.

        Example:
            require(isinstance(student.mean.attempt([]), Raised), "An empty list should raise an error.")
        """
        try:
            outcome = self._probe(arguments, keywords).value
        except Raised as raised:
            outcome = raised
        if not keywords:
            self._outcomes()[self.name, identity(arguments)] = outcome
        return outcome

    def recall(self, *arguments: Any) -> Any:
        """Return what the last attempt with these arguments gave, or make one. It is for explaining a failure."""
        with contextlib.suppress(KeyError):
            return self._outcomes()[self.name, identity(arguments)]
        return self.attempt(*arguments)

    def raises(self, kind: type[Exception], /, *arguments: Any, **keywords: Any) -> None:
        """Fail the check unless the call raises this kind of error.

        Example:
            student.mean.raises(ValueError, [])
        """
        outcome = self.attempt(*arguments, **keywords)
        require(isinstance(outcome, Raised), f"{self.name} should raise {kind.__name__} here, and does not.")
        if outcome.mistakes:  # it is unwritten, or was stopped
            raise outcome
        require(isinstance(outcome, kind), f"{outcome.message} It should raise {kind.__name__}.")

    def changes(self, /, *arguments: Any, **keywords: Any) -> list[int]:
        """Call the function on copies of the arguments, and return the positions of those that it changes.

        Example:
            require(not student.median.changes([3, 1, 2]), "median reorders the list that it is given.")
        """
        return list(self._probe(arguments, keywords).changed)

    def draw(self, /, *arguments: Any, **keywords: Any) -> Plot:
        """Call the function on copies of the arguments, and return the `Plot` that it draws with matplotlib.

        The check fails if the function draws nothing.

        Example:
            student.plot_costs.draw([9.0, 4.0, 2.0]).require_labels()
        """
        return read_plot(self.name, self.notebook.draw(self.target, arguments, keywords))

    def recall_drawing(self, *arguments: Any) -> Plot:
        """Return the `Plot` that the function draws, as `draw` does, but draw it only once.

        All the checks of one cell that give the same arguments share that drawing, which is quicker.

        Example:
            student.plot_costs.recall_drawing([9.0, 4.0, 2.0]).require_labels()
        """
        key = self.name, "drawing", identity(arguments)
        if key in self._outcomes():
            self.__resolved__()  # so that the grader knows this check to be about the function too
        else:
            self._outcomes()[key] = self.draw(*arguments)
        return self._outcomes()[key]

    def _probe(self, arguments: Arguments, keywords: Keywords) -> Reply:
        return self.notebook.probe(self.name, arguments, keywords)

    def _outcomes(self) -> dict[Any, Any]:
        return self.notebook.outcomes


class OtherFunction(Function):
    """Anything else that can be called: a student's closure, method or class, or an author's wrapper around one."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.name, self._function = name, function
        self._own_outcomes: dict[Any, Any] = {}

    @property
    def notebook(self) -> Notebook:  # type: ignore[override]
        if not is_handle(self._function):
            raise ValueError(f"this needs one of the student's functions, and {self.name} is not one")
        return class_facts(self._function).peer.notebook  # type: ignore[attr-defined]

    @property
    def target(self) -> Any:
        return self._function

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)

    def __resolved__(self) -> Any:
        return self._function

    def _probe(self, arguments: Arguments, keywords: Keywords) -> Reply:
        return call_on_copies(lambda given, named: self._function(*given, **named), arguments, keywords)

    def _outcomes(self) -> dict[Any, Any]:
        return self._own_outcomes


class WithKeywords(OtherFunction):
    """A function whose calls on copies all get the same keywords."""

    def __init__(self, function: Function, keywords: Keywords) -> None:
        super().__init__(function, function.name)
        self._inner, self._keywords = function, keywords

    def _probe(self, arguments: Arguments, keywords: Keywords) -> Reply:
        return self._inner._probe(arguments, self._keywords | keywords)


def as_function(value: Any) -> Function:
    """Return a Function for whatever a check wants to call. Fails the check if that is no function."""
    if type(value) in (Function, OtherFunction):
        return value
    if not callable(value):
        raise Failure(f"A function is needed here, and not a value of type {type(value).__name__}.", "wrong-type")
    if is_handle(value):
        return OtherFunction(value, facts(value).label or type(value).__name__)
    return OtherFunction(value, getattr(value, "__name__", "").replace("<lambda>", "") or "your function")


class Student:
    """This is the type of the `student` fixture, which stands for the student's notebook.

    The notebook has run as far as the check's cell. Use it like a module: `student.name` is a function, class or
    variable of the notebook. `student["name"]` reads a variable of any name, even a name that this class uses itself.

    Example:
        student.mean([1, 3])  # calls a function
        student.Stack().push(1)  # uses a class
        student["shift"]  # reads a variable of any name
    """

    _notebook: Notebook

    def __init__(self, notebook: Notebook) -> None:
        object.__setattr__(self, "_notebook", notebook)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_notebook", "_pytestfixturefunction"):
            raise AttributeError(name)
        if callable(self._notebook.patched.get(name)):
            return self._notebook.patched[name]
        if name in self._notebook.functions:
            return self.function(name)
        value = self[name]
        is_function = is_handle(value) and type(value).__name__ in FUNCTION_CLASSES
        return self.function(name) if is_function else value

    def __getitem__(self, name: str) -> Any:
        """Return a variable's value. Raises Raised if it is not defined."""
        return self._notebook.read(name)

    def __setattr__(self, name: str, value: Any) -> None:
        """Put something in the place of a name until the check ends, as `monkeypatch.setattr` does."""
        if type(value) is Function and value.name == name:
            delattr(self, name)
        else:
            self._notebook.patched[name] = value

    def __delattr__(self, name: str) -> None:
        self._notebook.patched.pop(name, None)

    def __stands_for__(self) -> str:
        return ""  # the notebook's module

    def function(self, name: str | Callable[..., Any]) -> Function:
        """Return the `Function` that has this name, even if this class uses the name itself.

        You may give a method instead of a name.

        Example:
            student.function(model.plot).draw()
        """
        return Function(self._notebook, name) if isinstance(name, str) else as_function(name)

    def identify(self, identity: str) -> None:
        """Note the id from which the student made their own data set.

        Staff are told if two students use the same id.

        Example:
            student.identify(str(student["STUDENT_ID"]))
        """
        self._notebook.identity = identity[:100]

    @property
    def passed_cells(self) -> set[str]:
        """This set holds the grade ids of the earlier cells that passed.

        Example:
            mean_is_right = "check_mean" in student.passed_cells
        """
        return self._notebook.passed_cells

    @property
    def impure(self) -> set[str]:
        """This set holds the names of the functions that were seen to change an argument.

        Example:
            require("median" not in student.impure, "median changes the list that it is given.")
        """
        return self._notebook.impure
