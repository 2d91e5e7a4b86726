"""Limits the time for which this process computes on one student's behalf.

The author's functions run here on what the student chose, such as 10**12 steps of a lent loop or an endless generator.
"""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator

from autograder.kernel.watch import OutOfTime

TICK = 0.1


class CpuLimit:
    def __init__(self) -> None:
        self._deadlines: list[tuple[float, float]] = []  # each with the limit to name

    @contextlib.contextmanager
    def running(self, seconds: float) -> Iterator[None]:
        """Raise OutOfTime in the block once it has computed for so long, or has passed a limit `within` it."""
        with contextlib.ExitStack() as stack:
            if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGPROF, self._look)
                signal.setitimer(signal.ITIMER_PROF, TICK, TICK)
                stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
            self._deadlines = [(time.process_time() + seconds, seconds)]
            stack.callback(self._deadlines.clear)
            yield

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Limit a call. It gets twice its seconds, since it also pays for the wire."""
        self._deadlines.append((time.process_time() + 2 * seconds, seconds))
        try:
            yield
        finally:
            self._deadlines.pop()

    def _look(self, *_: object) -> None:
        for deadline, seconds in self._deadlines:
            if time.process_time() > deadline:
                raise OutOfTime(f"ran for more than {seconds:g} seconds")
