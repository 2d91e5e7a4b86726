"""Turns a kernel's messages into the outputs of cells, within limits."""

import contextlib
import json
import math
from typing import Any

import nbformat
from nbclient import NotebookClient

from autograder.kernel.client import Message
from autograder.model.cells import Cell
from autograder.model.limits import MB, Limits

DEEPEST = 100


class Outputs:
    """nbclient knows the protocol's display ids and clearing; this adds the limits."""

    def __init__(self, cells: list[Cell], limits: Limits) -> None:
        self.cells, self.limits = cells, limits
        notebook = nbformat.NotebookNode()
        dict.__setitem__(notebook, "cells", cells)
        self.client = NotebookClient(notebook, record_timing=False, store_widget_state=False)
        self.room = limits.output_mb * MB

    def begin(self, index: int) -> None:
        self.index, self.characters, self.cut = index, self.limits.cell_characters, False
        self.cell = nbformat.NotebookNode()
        self.cell.outputs = self.cells[index]["outputs"] = []
        self.client.clear_before_next_output = False

    def add(self, message: Message) -> None:
        kind, content = message["msg_type"], message["content"]
        if kind == "stream":
            self._add_text(message)
        elif kind == "error":
            self.error(content.get("ename"), content.get("evalue"), content.get("traceback"))
        elif kind in ("display_data", "update_display_data", "execute_result", "clear_output"):
            self.room -= message["size"]
            # A small result may be a partial score, so it is kept even when there is no room.
            if self.room < 0 and not (kind == "execute_result" and self._fits_anyway(message["size"])):
                self._say_cut()
            elif _is_savable(content):
                self._process(message)

    def error(self, name: Any, value: Any, traceback: Any = None) -> None:
        name, value = str(name)[:100], str(value)[:2000]
        lines = [str(line)[:2000] for line in traceback] if isinstance(traceback, list) else []
        lines = lines if len(lines) <= 40 else [*lines[:20], "...", *lines[-20:]]
        if sum(output["output_type"] == "error" for output in self.cell.outputs[-20:]) < 3 and (
            self._fits_anyway(1000) or not self.has_error()
        ):
            error = {"ename": name, "evalue": value, "traceback": lines or [f"{name}: {value}"]}
            self.cell.outputs.append({"output_type": "error", **error})

    def has_error(self) -> bool:
        return any(output["output_type"] == "error" for output in self.cell.outputs)

    def _add_text(self, message: Message) -> None:
        name, text = message["content"].get("name"), message["content"].get("text")
        if name not in ("stdout", "stderr") or not isinstance(text, str) or not text:
            return
        kept = text[: max(min(self.characters, self.room), 0)]
        if not kept and name == "stderr" and not any(out.get("name") == name for out in self.cell.outputs):
            kept = text[:200]  # it decides the score of an assert cell
        self.characters -= len(kept)
        self.room -= len(json.dumps(kept))
        last = self.cell.outputs[-1] if self.cell.outputs else {}
        if last.get("name") == name and not self.client.clear_before_next_output:
            last["text"] += kept
        elif kept:
            self._process(message | {"content": {"name": name, "text": kept}})
        if len(kept) < len(text):
            self._say_cut()

    def _fits_anyway(self, size: int) -> bool:
        self.characters -= size
        return self.characters > -self.limits.cell_characters

    def _say_cut(self) -> None:
        if not self.cut:
            self.cut = True
            note = {"text/plain": "... output cut: it passed the limit ..."}
            self.cell.outputs.append({"output_type": "display_data", "data": note, "metadata": {}})

    def _process(self, message: Message) -> None:
        with contextlib.suppress(Exception):  # nbformat rejects a malformed output, each in its own way
            self.client.process_message(message, self.cell, self.index)


def _is_savable(content: Any, depth: int = 0) -> bool:
    """Could a notebook with this in it be written, and read again?"""
    if isinstance(content, dict | list):
        items = content.values() if isinstance(content, dict) else content
        return depth < DEEPEST and all(_is_savable(item, depth + 1) for item in items)
    return not isinstance(content, float) or math.isfinite(content)
