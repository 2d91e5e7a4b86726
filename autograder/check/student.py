"""The `student` fixture: the functions and variables of a student's notebook, reached through data alone."""

from dataclasses import dataclass
from typing import Any, Protocol

from autograder.check.failure import Raised
from autograder.check.plots import Plot, read_plot


@dataclass(frozen=True)
class Reply:
    """What a call gave."""

    value: Any
    changed: tuple[int, ...] = ()  # the positions of the arguments that it modified


class Notebook(Protocol):
    """What the fixture needs of the grader. `read` and `call` raise Raised if there is no result."""

    passed_cells: set[str]
    impure: set[str]
    identity: str

    def read(self, name: str) -> Any: ...

    def call(self, name: str, arguments: tuple[Any, ...], draw: bool = False) -> Reply: ...


@dataclass(frozen=True)
class Function:
    """One of the student's functions. Arguments are positional, and the function gets copies of them."""

    _notebook: Notebook
    name: str

    def __call__(self, *arguments: Any) -> Any:
        """Call the function and return its result. Raises Raised, which fails the check, if it gives none.

        Example:
            require(same(student.mean([1, 3]), 2), "The mean of two numbers is not right.")
        """
        return self._notebook.call(self.name, arguments).value

    def attempt(self, *arguments: Any) -> Any:
        """Call the function, and return its result or the Raised that the call would raise.

        Example:
            require(isinstance(student.mean.attempt([]), Raised), "An empty list should raise an error.")
        """
        try:
            return self(*arguments)
        except Raised as raised:
            return raised

    def changes(self, *arguments: Any) -> list[int]:
        """Call the function, and return the positions of the arguments that it modifies.

        Example:
            require(not student.median.changes([3, 1, 2]), "median reorders the list that it is given.")
        """
        changed = self._notebook.call(self.name, arguments).changed
        return [i for i in range(len(arguments)) if i in changed]

    def draw(self, *arguments: Any) -> Plot:
        """Call the function, and return what it draws with matplotlib. Fails the check if it draws nothing.

        Example:
            student.plot_costs.draw([9.0, 4.0, 2.0]).require_labels()
        """
        return read_plot(self.name, self._notebook.call(self.name, arguments, draw=True).value)


class Student:
    """The `student` fixture: a notebook that has run as far as the check's cell.

    Example:
        student.mean([1, 3])  # calls a function
        student["shift"]  # reads a variable
    """

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.function(name)

    def __getitem__(self, name: str) -> Any:
        """Return a copy of a variable's value. Raises Raised if it is not defined."""
        return self._notebook.read(name)

    def function(self, name: str) -> Function:
        """Return the function of any name, also one that begins with _ or is named like a member of this class."""
        return Function(self._notebook, name)

    def identify(self, identity: str) -> None:
        """Note the id behind the student's own data set. Staff are told of one that two students share."""
        self._notebook.identity = identity[:100]

    @property
    def passed_cells(self) -> set[str]:
        """The grade ids of the earlier cells that passed."""
        return self._notebook.passed_cells

    @property
    def impure(self) -> set[str]:
        """The names of the functions that have been seen to modify an argument."""
        return self._notebook.impure
