"""Finds student code that can tell an object of a test from the same object in its own process."""

import ast
import re
from collections.abc import Collection

from autograder.formats.python import all_nodes, statements_that_run

IS_A_LITERAL = re.compile(r"""\bis +(?:not +)?(?:["'\d]|[A-Z_]{2,}\b)""")
REASON = "the code asks for the identity or the exact type of something that a test gave it"


def depends_on_identity(cells: list[str], given_classes: Collection[str]) -> bool:
    """Tell whether code compares with a literal or a CONSTANT by `is`, or tests for one of these classes."""
    suspects = [source for source in cells if given_classes or IS_A_LITERAL.search(source)]  # parsing is slow
    for node in all_nodes(node for source in suspects for node in statements_that_run(source)):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot):
            other = node.comparators[0]
            if isinstance(other, ast.Constant) and type(other.value) in (str, int, float):
                return True
            if isinstance(other, ast.Name) and other.id.isupper():
                return True
        is_isinstance = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance"
        if is_isinstance or isinstance(node, ast.Compare | ast.MatchClass):
            words = {getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node)}
            if not words.isdisjoint(given_classes):
                return True
    return False
