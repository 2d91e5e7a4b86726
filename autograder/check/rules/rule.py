"""What an author forbids, and what a student is told."""

import builtins
from dataclasses import dataclass
from importlib.util import find_spec

SHORT_FORMS = {
    "np": "numpy",
    "pd": "pandas",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "nn": "torch.nn",
    "F": "torch.nn.functional",
}


@dataclass(frozen=True)
class Rule:
    """What an exercise does not allow. A name is a builtin, a package or something in it, or a ".method"."""

    names: tuple[str, ...] = ()
    loops: bool = False
    recursion: bool = False


@dataclass(frozen=True)
class Breach:
    """A use of something forbidden. One that is not certain needs a person to look at it."""

    message: str
    is_certain: bool


def full_name(name: str) -> str:
    """Spell out an author's name: np.sum is numpy.sum, and sum is builtins.sum."""
    first, dot, rest = name.partition(".")
    if hasattr(builtins, first):
        return f"builtins.{name}"
    return SHORT_FORMS.get(first, first) + dot + rest


def require_known(rule: Rule) -> None:
    """Raise ValueError if the rule forbids nothing, or names something that no code here could use."""
    if not (rule.names or rule.loops or rule.recursion):
        raise ValueError("This rule forbids nothing. Give it a name, loops=True or recursion=True.")
    for name in rule.names:
        if not isinstance(name, str) or not _is_well_formed(name):
            raise ValueError(f'Cannot forbid {name!r}. Write a name in quotes: "sorted", "numpy.linalg" or ".sort".')
        package, *rest = full_name(name).split(".")
        if package == "builtins" and rest and not hasattr(builtins, rest[0]):
            raise ValueError(f"Cannot forbid {name!r}: Python has no such builtin.")
        if package and find_spec(package) is None:
            raise ValueError(
                f"Cannot forbid {name!r}: {package} is neither a builtin nor an installed package. "
                'Write a function with its package, as in "numpy.sort", and a method with a dot, as in ".sort".'
            )


def _is_well_formed(name: str) -> bool:
    if name.startswith("."):
        return name[1:].isidentifier()
    return all(part.isidentifier() for part in name.split("."))
