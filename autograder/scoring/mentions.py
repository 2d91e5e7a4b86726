"""Finds the paths, variables and names that a notebook's code spells out."""

import ast
import re
from collections.abc import Collection
from pathlib import PurePath

from autograder.model.cells import Cell, is_code
from autograder.scoring.repair.code import statements

QUOTED_PATH = re.compile(r"""["']((?:~|(?:\.\./)*\.\.)?/(?!tmp/?["'])\w[\w ./-]{0,200})["']""")
# How paths begin on a laptop, on Colab and on Kaggle.
PERSONAL_PATH = re.compile(r"(?:~|/Users|/Volumes|/home|/mnt|/media|/content|/kaggle|[A-Z]:)[/\\][^\n\0]{1,200}")
IGNORED_CALLS = ("chdir", "mount")  # the kernel makes them harmless
LOOKING = re.compile(r"\b(?:exists|isfile|is_file|r?glob|iglob)\(")
FILE_NAME = re.compile(r"""["']([\w*][\w*/ -]{0,200}\.[A-Za-z]\w{0,8})["']""")
VARIABLE = re.compile(r"""(?:\benviron(?:\.get\(|\[)|\bgetenv\()\s*["'](\w+)|\$\{?(\w+)|%env +(\w+) *$""", re.MULTILINE)


def variables_in(code: str) -> set[str]:
    """Return the names of the environment variables that code reads."""
    return {name for names in VARIABLE.findall(code) for name in names if name}


def outside_paths_in(code: str) -> list[str]:
    """List the quoted paths that leave the notebook's folder."""
    return list(dict.fromkeys(QUOTED_PATH.findall(code)))


def personal_paths_in(code: str) -> list[str]:
    """List the strings that name a place on the student's own machine."""
    if not PERSONAL_PATH.search(code):
        return []
    nodes = [node for statement in statements(code) or () for node in ast.walk(statement)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in IGNORED_CALLS]
    ignored = {argument for call in calls for argument in call.args}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in ignored)
    return [text for text in texts if isinstance(text, str) and PERSONAL_PATH.fullmatch(text)]


def files_looked_for(code: str) -> list[str]:
    """List the names and patterns of the files whose presence code goes by. Their absence raises no error."""
    lines = [line.partition("#")[0] for line in code.splitlines() if LOOKING.search(line)]
    return [name for line in lines if not re.search(r"\bnot\b", line) for name in FILE_NAME.findall(line)]


def names_path(code: str, path: str) -> bool:
    """Tell whether code spells out a path, its file's name, or a folder above it."""
    parts = PurePath(path)
    if re.search(rf"{re.escape(path)}(?![\w.-])", code) or (parts.suffix and parts.name in code):
        return True
    folders = [str(folder) for folder in parts.parents if folder.name not in ("", "~", "..")]
    return any(re.search(rf"""(?<![\w/]){re.escape(folder)}/?["'{{*]""", code) for folder in folders)


def first_use(names: Collection[str], cells: list[Cell], start: int) -> int | None:
    """Return the position, at least `start`, of the first cell that uses one of the names; None if none does."""
    for position, cell in enumerate(cells):
        if is_code(cell) and ("*" in names or not _names_used(cell["source"]).isdisjoint(names)):
            return max(position, start)
    return None


def _names_used(source: str) -> set[str]:
    body = statements(source)
    if body is None:
        return set(re.findall(r"\w+", source))
    in_magics = re.findall(r"\w+", "\n".join(re.findall(r"(?m)^%(?!pip|conda).*", source)))
    return {*in_magics, *(node.id for each in body for node in ast.walk(each) if isinstance(node, ast.Name))}
