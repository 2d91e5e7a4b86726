"""What we rely on in nbclient beyond its documented interface: its handling of outputs, without its loop."""

from typing import Any

from nbclient import NotebookClient
from nbformat import NotebookNode


class OutputRecorder:
    """Applies a kernel's messages to the outputs of plain cells, with the protocol's display ids and clearing."""

    def __init__(self, cells: list[dict[str, Any]]) -> None:
        notebook = NotebookNode()
        dict.__setitem__(notebook, "cells", cells)  # NotebookNode's own assignment may copy what it is given
        self._cells = cells
        self._client = NotebookClient(notebook, record_timing=False, store_widget_state=False)
        self._cell = NotebookNode()
        self._index = 0

    def begin(self, index: int) -> list[dict[str, Any]]:
        """Start on a cell. Return its new, empty list of outputs, which `record` changes in place."""
        outputs: list[dict[str, Any]] = []
        self._index = index
        self._cell = NotebookNode()
        self._cell.outputs = self._cells[index]["outputs"] = outputs
        self._client.clear_before_next_output = False
        return outputs

    def record(self, message: dict[str, Any]) -> None:
        """Apply one message to the current cell. A malformed one may raise any exception."""
        self._client.process_message(message, self._cell, self._index)

    @property
    def clears_before_next_output(self) -> bool:
        """Whether a `clear_output(wait=True)` is pending."""
        return self._client.clear_before_next_output
