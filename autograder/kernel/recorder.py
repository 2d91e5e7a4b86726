"""Applies a kernel's messages to the outputs of cells, as Jupyter does: with display ids, and with clearing."""

import math
import re
from collections import defaultdict
from typing import Annotated, Any

import msgspec

from autograder.model.cells import Cell

Output = dict[str, Any]
DEEPEST = 100
TEXTS = list[str | list[str]]  # what the forms of an output must be, other than those in JSON
JSON_TYPE = re.compile(r"application/(.*\+)?json")


class Transient(msgspec.Struct):
    display_id: str | int | None = None


class Display(msgspec.Struct):
    """The content of a message that shows something."""

    data: dict[str, Any]
    metadata: dict[str, Any]
    transient: Transient | None = None
    execution_count: Annotated[int, msgspec.Meta(ge=0)] | None = None


class Recorder:
    """Serves one notebook. Call `begin` for each cell before its messages."""

    def __init__(self) -> None:
        self.outputs: list[Output] = []  # of the present cell
        self._clears_before_next = False
        self._displays: dict[str | int, list[Output]] = defaultdict(list)  # by display id

    def begin(self, cell: Cell) -> None:
        self.outputs = cell["outputs"] = []
        self._clears_before_next = False

    def clear(self, wait: bool) -> None:
        """Remove the present cell's outputs: now, or when the next one comes."""
        self._clears_before_next = wait
        if not wait:
            for output in self.outputs:
                output.clear()  # so that it is no longer updated
            self.outputs.clear()

    def add_text(self, name: str, text: str) -> None:
        if self._clears_before_next:
            self.clear(wait=False)
        if self.outputs and self.outputs[-1].get("name") == name:
            self.outputs[-1]["text"] += text
        else:
            self.outputs.append({"output_type": "stream", "name": name, "text": text})

    def add_display(self, kind: str, content: dict[str, Any]) -> None:
        """Show or update a display, or show a result. One that a notebook could not hold is dropped."""
        try:
            display = msgspec.convert(content, Display)
            msgspec.convert([form for name, form in display.data.items() if not JSON_TYPE.fullmatch(name)], TEXTS)
        except msgspec.ValidationError:
            return
        if not _is_savable(content):
            return
        shown = {"data": display.data, "metadata": display.metadata}
        display_id = display.transient.display_id if display.transient else None
        if display_id:
            self._displays[display_id] = [earlier for earlier in self._displays[display_id] if earlier]
            for earlier in self._displays[display_id]:
                earlier.update(shown)
        if kind == "update_display_data":
            return
        if self._clears_before_next:
            self.clear(wait=False)
        output: Output = {"output_type": kind, **shown}
        if kind == "execute_result":
            output["execution_count"] = display.execution_count
        self.outputs.append(output)
        if display_id:
            self._displays[display_id].append(output)


def _is_savable(content: Any, depth: int = 0) -> bool:
    """Tell whether a notebook with this in it could be written, and read again."""
    if isinstance(content, dict | list):
        items = content.values() if isinstance(content, dict) else content
        return depth < DEEPEST and all(_is_savable(item, depth + 1) for item in items)
    return not isinstance(content, float) or math.isfinite(content)
