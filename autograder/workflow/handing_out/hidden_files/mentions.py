"""Finds the files that a text speaks of: by name, by an import, by their folder or by a pattern."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from urllib.parse import quote, unquote

from autograder.formats.folder import parents
from autograder.model.assignment import Files
from autograder.workflow.handing_out.hidden_files.traced_run import matches

TEXTS = (".py", ".md", ".txt", ".rst", ".html")  # the files in which another one may be named
PATH = re.compile(r"[\w.%/-]+")
# Each statement is parsed by itself, since it may stand in prose or in a cell that does not parse.
IMPORT = re.compile(r"\b(?:from +[\w.]+ +)?import +(?:\([^)]*\)|[\w.,* ]+)")


def named_files(text: str, files: Set[str], opened: Set[str]) -> set[str]:
    """Return the files that a text names or imports. Paths are compared by whole parts.

    A path that fits several files means the one that it spells in full, or else those that the text's code has
    `opened`, or else all of them.
    """
    by_base_name = defaultdict(set)
    for name in files:
        by_base_name[posixpath.basename(name)].add(name)
    written, imported = set(_written_paths(text, files)), set(_imported_paths(text))
    named = set()
    for path in written | imported:
        namesakes = by_base_name[posixpath.basename(path)]
        fitting = {name for name in namesakes if _ends_with(name, path)}
        if path in written:  # it may begin above the assignment's folder
            fitting |= {name for name in namesakes if _ends_with(path, name)}
        named |= (fitting & {path}) or (fitting & opened) or fitting
    return named


def follow_names(text: str, files: Files, opened: Set[str]) -> tuple[str, set[str]]:
    """Return a text joined with those of the files that it names, directly or not, and those files.

    A README counts as named.
    """
    named: set[str] = set()
    new = named_files(text, files.keys(), opened) | set(filter(_is_read_me, files))
    while new:
        named |= new
        more = "\n".join(files[name].decode(errors="replace") for name in new if name.endswith(TEXTS))
        text = f"{text}\n{more}"
        new = named_files(more, files.keys(), opened) - named
    return text, named


def described_files(text: str, files: Set[str]) -> set[str]:
    """Return the files that a text speaks of by their folder, as "data/", or by a pattern."""
    words = {word.removeprefix("./").rstrip(".") for word in re.findall(r"[\w./*{}<>-]+", text)}
    patterns = {re.sub(r"\{\w*\}|<\w+>", "*", word) for word in words if "." in word or "/" in word}
    patterns = {pattern for pattern in patterns if "*" in pattern and re.search(r"\w", pattern)}  # not "**.**"
    return {
        name
        for name in files
        if any(f"{parent}/" in words for parent in parents(name))
        or any(matches(name, pattern) or matches(posixpath.basename(name), pattern) for pattern in patterns)
    }


def _written_paths(text: str, files: Set[str]) -> Iterator[str]:
    """Yield each word of a text as a path. The name of a file or folder is one word, even if it holds a space."""
    odd_parts = {part for name in files for part in name.split("/") if not PATH.fullmatch(part)}
    for part in sorted(odd_parts, key=len, reverse=True):
        text = text.replace(part, quote(part))
    for word in set(PATH.findall(text)):
        yield posixpath.normpath(unquote(word).rstrip(".")).lstrip("/")


def _imported_paths(text: str) -> Iterator[str]:
    """Yield each path from which an import in a text could load a module or a package."""
    for statement in IMPORT.findall(text):
        for module in _imported_modules(statement):
            path = module.strip(".").replace(".", "/")
            for each in (path, *parents(path)):
                yield f"{each}.py"
                yield f"{each}/__init__.py"


def _imported_modules(statement: str) -> list[str]:
    try:
        [node] = ast.parse(statement).body
    except (SyntaxError, ValueError):  # a sentence with the word "import"
        return []
    assert isinstance(node, ast.Import | ast.ImportFrom)
    package = node.module if isinstance(node, ast.ImportFrom) else None
    return [f"{package}.{alias.name}" if package else alias.name for alias in node.names]


def _ends_with(path: str, end: str) -> bool:
    return f"/{path}".endswith(f"/{end}")


def _is_read_me(name: str) -> bool:
    return posixpath.basename(name).lower().startswith("readme")
