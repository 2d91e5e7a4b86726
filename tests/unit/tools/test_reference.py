"""The pages that `make docs` makes are up to date, and hold what the code says."""

import ast

import pytest

from autograder.cli import load_app
from autograder.cli.app import ORDER
from tools.reference import DOCS, WRITERS, page
from tools.reference.definitions import field_docstrings, signature
from tools.reference.markdown import paragraphs, table


@pytest.mark.parametrize("name", WRITERS)
def test_the_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == page(name), f"docs/{name} is out of date. Run `make docs`."


def test_every_command_is_listed_and_has_an_example_of_its_own():
    examples = {command.callback.__name__: command.epilog for command in load_app().registered_commands}
    assert sorted(examples) == sorted(ORDER.split())
    for name, example in examples.items():
        assert example.startswith(f"Example: autograder {name}")


def test_a_signature_is_written_as_in_the_source_but_without_self():
    [method] = ast.parse("def f(self, a: int, b: float = RTOL, *, c: str = 'x', d: bool) -> None: ...").body
    assert signature("f", method) == "f(a: int, b: float = RTOL, *, c: str = 'x', d: bool) -> None"


def test_only_the_text_below_a_field_is_its_docstring():
    body = ast.parse('"""The class."""\na: int = 1\nb: int = 2\n"""About b."""').body
    assert field_docstrings(body) == {"b": "About b."}


def test_help_becomes_markdown():
    assert paragraphs("Add --yes or\n`x --no`.\n\nSee docs/term.md.") == [
        "Add `--yes` or `x --no`.",
        "See [term.md](term.md).",
    ]
    assert table(["A"], [["x | y"]]) == "| A |\n|---|\n| x \\| y |"
