"""What the kernel knows of the cells that it runs: which is a test, and which code is an answer."""

from collections.abc import Iterable
from types import FrameType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from autograder.internals.ipykernel import file_name_of
from autograder.model.cells import Role


class Cells:
    """The grader sends each cell's role in the place of its id."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.role = Role.OTHER
        self._new_answers: list[str] = []
        self._answer_files: set[str] = set()
        shell.events.register("pre_run_cell", self._begin)

    def is_within_answer(self, frames: Iterable[tuple[FrameType, int]]) -> bool:
        """Tell whether any frame of a stack or a traceback runs the code of an answer cell."""
        while self._new_answers:  # slow, and seldom needed
            self._answer_files.add(file_name_of(self._new_answers.pop()))
        return any(frame.f_code.co_filename in self._answer_files for frame, _ in frames)

    def _begin(self, info: Any) -> None:
        if info.cell_id:  # it has none if a magic, such as %%capture, runs the rest of a cell
            self.role = Role(info.cell_id)
        if self.role is Role.ANSWER:
            self._new_answers.append(info.raw_cell)
