"""The checksum that nbgrader puts into each released cell, for the engine, which does not import nbgrader."""

import hashlib
from typing import Any


def has_own_checksum(source: str, kind: str, labels: dict[str, Any]) -> bool:
    """Tell whether a cell still is as some release had it. `labels` is its nbgrader metadata."""
    is_graded, is_answer = labels.get("grade", False), labels.get("solution", False)
    is_locked = not is_answer and (bool(is_graded) or labels.get("locked", False))
    parts = [source, kind, is_graded, is_answer, is_locked, labels.get("grade_id")]
    if is_graded:
        try:
            parts.append(float(labels["points"]))
        except (KeyError, TypeError, ValueError, OverflowError):
            return False
    text = "".join(map(str, parts)).encode(errors="replace")
    return hashlib.md5(text, usedforsecurity=False).hexdigest() == labels.get("checksum")
