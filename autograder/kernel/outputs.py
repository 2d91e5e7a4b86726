"""Turns a kernel's messages into the outputs of cells, within limits."""

import contextlib
import json
import math
from typing import Any

from autograder.internals.nbclient import OutputRecorder
from autograder.kernel.client import Message
from autograder.model.cells import Cell
from autograder.model.limits import MB, Limits

DEEPEST = 100
MOST_ERRORS = 3  # among a cell's latest outputs
ERROR_SIZE = 1000  # what one error counts for, in characters


class Outputs:
    """Fills in the outputs of one notebook's cells. Call `begin` for a cell, and then `add` for each message."""

    def __init__(self, cells: list[Cell], limits: Limits) -> None:
        self._limits = limits
        self._recorder = OutputRecorder(cells)
        self._notebook_room = limits.output_mb * MB
        self._cell_room = 0
        self._outputs: list[dict[str, Any]] = []
        self._is_cut = False

    def begin(self, index: int) -> None:
        """Empty the outputs of a cell, and send what follows there."""
        self._outputs = self._recorder.begin(index)
        self._cell_room = self._limits.cell_characters
        self._is_cut = False

    def add(self, message: Message) -> None:
        """Apply a message from the kernel. One that is malformed, or no output, is dropped."""
        kind, content = message["msg_type"], message["content"]
        if kind == "stream":
            self._add_text(message)
        elif kind == "error":
            self.add_error(content.get("ename"), content.get("evalue"), content.get("traceback"))
        elif kind in ("display_data", "update_display_data", "execute_result", "clear_output"):
            self._add_display(message)

    def add_error(self, name: Any, value: Any, traceback: Any = None) -> None:
        """Add an error, shortened. A cell's first is always kept, since it decides the score of an assert cell."""
        if sum(output["output_type"] == "error" for output in self._outputs[-20:]) >= MOST_ERRORS:
            return
        if not self._take_from_reserve(ERROR_SIZE) and self.has_error():
            return
        name, value = str(name)[:100], str(value)[:2000]
        lines = [str(line)[:2000] for line in traceback] if isinstance(traceback, list) else []
        if len(lines) > 40:
            lines = [*lines[:20], "...", *lines[-20:]]
        error = {"ename": name, "evalue": value, "traceback": lines or [f"{name}: {value}"]}
        self._outputs.append({"output_type": "error", **error})

    def has_error(self) -> bool:
        return any(output["output_type"] == "error" for output in self._outputs)

    def _add_display(self, message: Message) -> None:
        self._notebook_room -= message["size"]
        fits = self._notebook_room >= 0
        if not fits and message["msg_type"] == "execute_result":  # a small one may be a partial score
            fits = self._take_from_reserve(message["size"])
        if not fits:
            self._say_cut()
        elif _is_savable(message["content"]):
            self._record(message)

    def _add_text(self, message: Message) -> None:
        name, text = message["content"].get("name"), message["content"].get("text")
        if name not in ("stdout", "stderr") or not isinstance(text, str) or not text:
            return
        room = max(min(self._cell_room, self._notebook_room), 0)
        kept = text[:room]
        if not kept and name == "stderr" and not any(output.get("name") == name for output in self._outputs):
            kept = text[:200]  # it decides the score of an assert cell
        self._cell_room -= len(kept)
        self._notebook_room -= len(json.dumps(kept))
        last = self._outputs[-1] if self._outputs else {}
        if last.get("name") == name and not self._recorder.clears_before_next_output:
            last["text"] += kept
        elif kept:
            self._record(message | {"content": {"name": name, "text": kept}})
        if len(kept) < len(text):
            self._say_cut()

    def _take_from_reserve(self, size: int) -> bool:
        """Count an output that can decide a score, and tell whether it fits. These may use twice a cell's room."""
        self._cell_room -= size
        return self._cell_room > -self._limits.cell_characters

    def _say_cut(self) -> None:
        if not self._is_cut:
            self._is_cut = True
            note = {"text/plain": "... output cut: it passed the limit ..."}
            self._outputs.append({"output_type": "display_data", "data": note, "metadata": {}})

    def _record(self, message: Message) -> None:
        with contextlib.suppress(Exception):  # nbformat rejects a malformed output, each in its own way
            self._recorder.record(message)


def _is_savable(content: Any, depth: int = 0) -> bool:
    """Tell whether a notebook with this in it could be written, and read again."""
    if isinstance(content, dict | list):
        items = content.values() if isinstance(content, dict) else content
        return depth < DEEPEST and all(_is_savable(item, depth + 1) for item in items)
    return not isinstance(content, float) or math.isfinite(content)
