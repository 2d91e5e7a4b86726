"""The page of settings, made from the docstrings of their fields."""

import dataclasses
import inspect
from collections.abc import Iterator
from typing import Any

from traitlets.config import Config

from autograder.course.settings import SECTIONS, course_zone
from autograder.web.extension import StaffApp
from tools.reference.definitions import definition, field_docstrings
from tools.reference.markdown import code, one_line, paragraphs, table

HEADINGS = ("Setting", "Default", "Meaning")
INTRODUCTION = """Write settings in the course's `nbgrader_config.py`, as in the example below.
If you misspell one of our settings, the command stops and suggests the right name.
nbgrader's own settings work too: see docs/nbgrader.md. The limits that you cannot change are in docs/reference.md."""
EXAMPLE = 'c.Autograder.timezone = "Europe/London"\nc.Autograder.cell_seconds = 60\nc.LatePolicy.percent_per_day = 10'


def blocks() -> Iterator[str]:
    yield "# Settings"
    yield one_line(INTRODUCTION)
    yield code(EXAMPLE, "python")
    for section, kind in SECTIONS.items():
        rows = list(_fields(kind))
        if section == "Autograder":
            rows.insert(0, _row("timezone", course_zone(Config()).key, course_zone.__doc__ or ""))
        yield from _section(section, kind, rows)
    traits = StaffApp.class_own_traits(config=True)
    yield from _section("StaffApp", StaffApp, [_row(name, each.default(), each.help) for name, each in traits.items()])


def _section(name: str, kind: type, rows: list[tuple[str, str, str]]) -> list[str]:
    return [f"## c.{name}", *paragraphs(inspect.getdoc(kind) or ""), table(HEADINGS, rows)]


def _fields(kind: Any) -> Iterator[tuple[str, str, str]]:
    docstrings = field_docstrings(definition(kind).body)
    for field in dataclasses.fields(kind):
        if field.name not in docstrings:
            raise ValueError(f"Give {kind.__name__}.{field.name} a docstring, on the line below the field.")
        yield _row(field.name, getattr(kind(), field.name), docstrings[field.name])


def _row(name: str, default: object, meaning: str) -> tuple[str, str, str]:
    written = f'"{default}"' if isinstance(default, str) else repr(default)
    return f"`{name}`", "empty" if default in ((), "", {}) else f"`{written}`", one_line(meaning)
