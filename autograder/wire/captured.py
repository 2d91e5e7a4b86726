"""Collects what a student's code prints and warns of during a call, for the test that made the call."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

from autograder.wire.channel import Notices

MOST_CHARACTERS = 1_000_000  # of one stream, in one message
MOST_WARNINGS = 20


class Transcript(io.StringIO):
    """A stream that keeps only the beginning of a flood."""

    def write(self, text: str) -> int:
        if self.tell() < MOST_CHARACTERS:
            super().write(text[:MOST_CHARACTERS])
        return len(text)

    def take(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text

    def close(self) -> None:
        """Stay open, as a notebook's streams do."""


class CapturedOutput:
    def __init__(self) -> None:
        self._output, self._errors = Transcript(), Transcript()
        self._warnings: Notices = []

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        with (
            contextlib.redirect_stdout(self._output),
            contextlib.redirect_stderr(self._errors),
            warnings.catch_warnings(),
        ):
            # The test's own filters decide what is ignored.
            warnings.filters[:] = [each for each in warnings.filters if each[0] != "ignore"]  # type: ignore[index]
            warnings.showwarning = self._keep_warning
            yield

    def take(self) -> Notices:
        notices, self._warnings = self._warnings, []
        if self._output.tell() or self._errors.tell():
            notices.append(("printed", self._output.take(), self._errors.take()))
        return notices

    def _keep_warning(self, message: Any, category: type[Warning], *_: object, **__: object) -> None:
        if len(self._warnings) < MOST_WARNINGS:
            self._warnings.append(("warned", category, str(message)[:1000]))
