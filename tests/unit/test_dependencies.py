"""Every library that the toolkit imports is declared, with a lower bound."""

import ast
import importlib.metadata
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.courses import REPOSITORY


def imported():
    for path in (REPOSITORY / "autograder").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_all_that_is_imported_is_declared():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    extras = [each for name in ("cluster", "science", "torch") for each in project["optional-dependencies"][name]]
    requirements = [Requirement(each) for each in project["dependencies"] + extras]
    declared = {canonicalize_name(each.name) for each in requirements if ">=" in str(each.specifier)}
    providers = importlib.metadata.packages_distributions()
    modules = set(imported()) - sys.stdlib_module_names - {"autograder"}
    assert [name for name in modules if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))] == []
