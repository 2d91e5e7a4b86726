"""Rules on how an answer may be written."""

from collections.abc import Callable
from typing import Any

from autograder.check.failure import Failure
from autograder.check.rules import Rule, first_breach, require_known
from autograder.check.student import as_function


def forbid(function: Callable[..., Any], *names: str, loops: bool = False, recursion: bool = False) -> None:
    """Fail the check if the student's function, class or method uses one of these names.

    A name can be a module, a member of a module, a builtin, or a method such as ".sort". `loops=True` forbids loops and
    recursion, and `recursion=True` forbids only recursion. A use through an alias or a helper counts too. The code is
    read, and not run. If reading cannot decide, the work is held for a person.

    Example:
        forbid(student.fit, "numpy.linalg", "sklearn")
        forbid(student.distances, loops=True)
    """
    rule, tested = Rule(names, loops, recursion), as_function(function)
    require_known(rule)
    start = tested.name.replace("(...)", "")  # a closure is judged with the function that made it
    tested.notebook.read(start.partition(".")[0])  # which fails the check if there is no such name
    breach = first_breach(*tested.notebook.code(), start, rule)
    if breach and not breach.is_certain:
        tested.notebook.doubt("it is not clear whether the code keeps a rule of the exercise")
    if breach:
        raise Failure(breach.message, "breaks-rule")
