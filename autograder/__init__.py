"""Fast, confined and fair grading of Jupyter assignments, on top of nbgrader."""

import sys

__version__ = "0.1.0"


def skip_slow_imports() -> None:
    """Keep jsonschema from building a grammar for IRIs, which takes most of a second and no notebook uses.

    Only for processes of our own.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
