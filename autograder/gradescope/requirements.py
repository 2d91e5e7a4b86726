"""Pins the packages that the toolkit and an assignment need to the versions that are installed here."""

import ast
import importlib.metadata
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.formats.python import all_nodes, statements_that_run
from autograder.model.assignment import Assignment
from autograder.model.cells import is_code
from autograder.model.errors import Refusal

TOOLKIT = "descent-autograder"
CONTAINER = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}


def requirements_of(assignment: Assignment, extra: Iterable[str] = ()) -> list[str]:
    """The lines of requirements.txt. The common packages of the extra "science" come too, where they are installed."""
    for name in extra:
        if not name or not _installed(name):
            raise Refusal(f"The package {name!r} is not installed here. Install it, so that its version is known.")
    providers = importlib.metadata.packages_distributions()
    names = [name for module in _imported(assignment) for name in providers.get(module, ())]
    names += [each.name for each in _dependencies(TOOLKIT, "science") if _installed(each.name)]
    waiting = [Requirement(name) for name in (TOOLKIT, *names, *extra)]
    lines: dict[str, str] = {}
    followed = set()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if distribution := _installed(name):
            lines[name] = f"{name}=={Version(distribution.version).public}"  # no index has a version like 2.3+cpu
            for option in ("", *requirement.extras):
                if (name, option) not in followed:
                    followed.add((name, option))
                    waiting += _dependencies(name, option)
        else:  # only Linux needs it, and this is another system
            lines[name] = f"{name}{requirement.specifier}"
    return [line for name, line in sorted(lines.items()) if name != TOOLKIT]


def _installed(name: str) -> importlib.metadata.Distribution | None:
    try:
        return importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        return None


def _dependencies(name: str, extra: str) -> list[Requirement]:
    declared = map(Requirement, importlib.metadata.requires(name) or ())
    return [each for each in declared if not each.marker or each.marker.evaluate(CONTAINER | {"extra": extra})]


def _imported(assignment: Assignment) -> set[str]:
    """The top-level modules that the notebooks, the handed-out files and the checks import."""
    sources = []
    for master in assignment.masters:
        for cell, solved in zip(master.cells, master.solved, strict=True):
            if is_code(cell):
                sources += [cell["source"], solved]
    files = [*assignment.files.items(), *assignment.reference.items()]
    sources += [data.decode(errors="replace") for name, data in files if name.endswith(".py")]
    modules = set()
    for node in all_nodes(statement for source in sources for statement in statements_that_run(source)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module)
    return {module.partition(".")[0] for module in modules}
