"""The page of the authors' API, made from the signatures and docstrings of `autograder.check`.

A method or property is for authors if its docstring has an example. A field is for authors if it has a docstring.
"""

import ast
import inspect
from collections.abc import Iterator

import autograder.check
from tools.reference.definitions import definition, field_docstrings, signature
from tools.reference.markdown import EXAMPLE, code, link_to_heading, one_line, paragraphs, table, with_example


def blocks() -> Iterator[str]:
    names = sorted(autograder.check.__all__, key=str.lower)
    yield "# The API for checks"
    yield from paragraphs(autograder.check.__doc__ or "")
    yield table(("Name", "Summary"), [(link_to_heading(name), paragraphs(_docstring(name))[0]) for name in names])
    for name in names:
        yield f"## {name}"
        yield from _section(name)


def _docstring(name: str) -> str:
    thing = getattr(autograder.check, name)
    if callable(thing):
        return ast.get_docstring(definition(thing)) or ""
    module = inspect.getmodule(type(thing))
    assert module is not None
    return field_docstrings(ast.parse(inspect.getsource(module)).body)[name]


def _section(name: str) -> Iterator[str]:
    thing, docstring = getattr(autograder.check, name), _docstring(name)
    if EXAMPLE not in docstring:
        raise ValueError(f"Give the docstring of autograder.check.{name} an example.")
    tree = definition(thing) if callable(thing) else None
    if isinstance(tree, ast.FunctionDef):
        yield code(signature(name, tree), "python")
    yield from with_example(docstring)
    if isinstance(tree, ast.ClassDef):
        yield from _members(tree)


def _members(owner: ast.ClassDef) -> Iterator[str]:
    if fields := field_docstrings(owner.body):
        yield table(("Field", "Meaning"), [(f"`{name}`", one_line(text)) for name, text in fields.items()])
    for member in owner.body:
        if not isinstance(member, ast.FunctionDef) or EXAMPLE not in (docstring := ast.get_docstring(member) or ""):
            continue
        yield f"### `{owner.name}.{member.name}`"
        if "property" not in map(ast.unparse, member.decorator_list):
            yield code(signature(member.name, member), "python")
        yield from with_example(docstring)
