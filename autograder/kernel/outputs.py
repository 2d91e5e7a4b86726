"""Turns a kernel's messages into the outputs of cells, within limits."""

import json
from typing import Any

from autograder.kernel.protocol import TOO_LARGE, Message
from autograder.kernel.recorder import Recorder
from autograder.model.cells import Cell
from autograder.model.limits import MB, Limits

MOST_ERRORS = 3  # among a cell's latest outputs
ERROR_SIZE = 1000  # what one error counts for, in characters


class Outputs:
    """Fills in the outputs of one notebook's cells. Call `begin` for a cell, and then `add` for each message."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._recorder = Recorder()
        self._notebook_room = limits.output_mb * MB
        self._cell_room = 0
        self._is_cut = False

    def begin(self, cell: Cell) -> None:
        """Empty the outputs of a cell, and send what follows there."""
        self._recorder.begin(cell)
        self._cell_room = self._limits.cell_characters
        self._is_cut = False

    def add(self, message: Message) -> None:
        """Apply a message from the kernel. One that is malformed, or no output, is dropped."""
        kind, content = message.kind, message.content
        if kind == "stream":
            self._add_text(message)
        elif kind == "error":
            self.add_error(content.get("ename"), content.get("evalue"), content.get("traceback"))
        elif kind in ("display_data", "update_display_data", "execute_result"):
            self._add_display(message)
        elif kind == "clear_output" and self._notebook_room >= 0:
            self._recorder.clear(wait=bool(content.get("wait")))
        elif kind == TOO_LARGE:
            self._say_cut()

    def add_error(self, name: Any, value: Any, traceback: Any = None) -> None:
        """Add an error, shortened. A cell's first is always kept, since it decides the score of an assert cell."""
        if sum(output["output_type"] == "error" for output in self._recorder.outputs[-20:]) >= MOST_ERRORS:
            return
        if not self._take_from_reserve(ERROR_SIZE) and self.has_error():
            return
        name, value = str(name)[:100], str(value)[:2000]
        lines = [str(line)[:2000] for line in traceback] if isinstance(traceback, list) else []
        if len(lines) > 40:
            lines = [*lines[:20], "...", *lines[-20:]]
        error = {"ename": name, "evalue": value, "traceback": lines or [f"{name}: {value}"]}
        self._recorder.outputs.append({"output_type": "error", **error})

    def has_error(self) -> bool:
        return any(output["output_type"] == "error" for output in self._recorder.outputs)

    def _add_display(self, message: Message) -> None:
        self._notebook_room -= message.size
        fits = self._notebook_room >= 0
        if not fits and message.kind == "execute_result":  # a small one may be a partial score
            fits = self._take_from_reserve(message.size)
        if fits:
            self._recorder.add_display(message.kind, message.content)
        else:
            self._say_cut()

    def _add_text(self, message: Message) -> None:
        name, text = message.content.get("name"), message.content.get("text")
        if name not in ("stdout", "stderr") or not isinstance(text, str) or not text:
            return
        room = max(min(self._cell_room, self._notebook_room), 0)
        kept = text[:room]
        if not kept and name == "stderr" and not any(output.get("name") == name for output in self._recorder.outputs):
            kept = text[:200]  # it decides the score of an assert cell
        self._cell_room -= len(kept)
        self._notebook_room -= len(json.dumps(kept))
        if kept:
            self._recorder.add_text(name, kept)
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
            self._recorder.outputs.append({"output_type": "display_data", "data": note, "metadata": {}})
