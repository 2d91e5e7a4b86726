"""Fast, confined and fair grading of Jupyter assignments, on top of nbgrader."""

import gc

from autograder.internals.jsonschema import skip_iri_grammar

__version__ = "0.8.0"


def skip_slow_imports() -> None:
    """Make the libraries load faster. It affects the whole process, so it is only for processes of our own."""
    gc.set_threshold(50_000)
    skip_iri_grammar()
