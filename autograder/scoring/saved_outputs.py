"""Takes what a browser could run out of the outputs that are saved in autograded/.

JupyterLab runs the scripts in a notebook's outputs once someone trusts it. The cells that were scored are not
changed, so the fingerprints of answers and outputs are those of what the kernel sent.
"""

import functools
import re
from typing import Any

from autograder.formats.html import clean_for_notebook, count_tags
from autograder.formats.pictures import KINDS, SVG
from autograder.model.cells import Cell, joined

TEXT = ("text/plain", "text/latex", "text/markdown", "application/json")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
MOST_TAGS = 2000  # of an output, besides those of tables
MOST_TAGS_IN_ALL = 100_000
LONGEST_REMEMBERED = 10_000  # characters
DROPPED = "dropped_forms"  # in an output's metadata, so that a marker is told of them
LEFT_OUT = "[An output is left out, because a browser could run it or it is too large.]"


def with_harmless_outputs(cells: list[Cell]) -> list[Cell]:
    """Copies of the cells, in which HTML is cleaned, and scripts and widgets are gone."""
    return [
        cell | {"outputs": [_harmless(output) for output in cell["outputs"]]} if cell.get("outputs") else cell
        for cell in cells
    ]


def _harmless(output: dict[str, Any]) -> dict[str, Any]:
    if "data" not in output:
        return output
    given = output["data"]
    data = {kind: given[kind] for kind in (*TEXT, SVG) if kind in given}
    data |= {kind: given[kind] for kind in KINDS if (text := joined(given.get(kind))) and BASE64.fullmatch(text)}
    html = joined(given.get("text/html"))
    cleaned = _cleaned_once(html) if len(html) <= LONGEST_REMEMBERED else _cleaned(html)
    if cleaned.strip():
        data["text/html"] = cleaned
    metadata: dict[str, Any] = {kind: size for kind in data if (size := _size(output.get("metadata", {}).get(kind)))}
    if data and (dropped := sorted(given.keys() - data.keys())):
        metadata[DROPPED] = dropped
    return output | {"data": data or ({"text/plain": LEFT_OUT} if given else {}), "metadata": metadata}


def _cleaned(html: str) -> str:
    """Return harmless HTML, or nothing if cleaning it would take too long."""
    is_small = html.count("<") <= MOST_TAGS_IN_ALL and count_tags(html) <= MOST_TAGS
    return clean_for_notebook(html) if is_small else ""


_cleaned_once = functools.lru_cache(1000)(_cleaned)  # most tables come from given cells, and are the same for a class


def _size(metadata: Any) -> dict[str, float]:
    if not isinstance(metadata, dict):
        return {}
    return {side: metadata[side] for side in ("width", "height") if isinstance(metadata.get(side), int | float)}
