"""Fast, confined and fair grading of Jupyter assignments, on top of nbgrader."""

import gc
import sys

__version__ = "0.1.0"


def skip_slow_imports() -> None:
    """For our own processes: keep jsonschema from building a grammar for IRIs, which takes most of a second
    and which no notebook needs, and collect garbage less often while the libraries load."""
    gc.set_threshold(50_000)
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
