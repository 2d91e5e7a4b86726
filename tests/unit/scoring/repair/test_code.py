import pytest

from autograder.scoring.repair.code import additions, are_halves, defined_names, is_prose, statements


def test_names_are_found_at_the_top_level_even_of_broken_code():
    source = "def f(:\n    inner = 1\nclass C: pass\nx: int = 1\ny == 2\nasync def g(): pass"
    assert defined_names(source) == {"f", "C", "x", "g"}


def test_magics_are_passed_over_and_broken_code_has_no_statements():
    assert len(statements("%matplotlib inline\n!ls\nx = 1")) == 1
    assert statements("def f(:") is None


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("def f():\n    x = 1", "    return x", True),
        ("x = [1,", "2]", True),
        ("def f():", "    if x:", True),
        ("x = 1", "y = 2", False),
        ("x = 1", " print(x)", False),
    ],
)
def test_halves(first, second, expected):
    assert are_halves(first, second) is expected


@pytest.mark.parametrize("source", ["# because", "'because'", "Because the signs cancel.", "Yes"])
def test_prose(source):
    assert is_prose(source)


@pytest.mark.parametrize("source", ["x = 1", "%time f()", " print(1)", "f()"])
def test_not_prose(source):
    assert not is_prose(source)


def test_additions_are_new_imports_and_definitions_and_variables_only_on_request():
    source = "import os\nimport re\ndef old(): pass\ndef new(): pass\nx = 1\nprint(x)"
    beyond = "import os\ndef old(): return 1"
    assert additions(source, beyond) == "import re\ndef new():\n    pass"
    assert additions(source, beyond, variables={"x"}) == "import re\ndef new():\n    pass\nx = 1"
