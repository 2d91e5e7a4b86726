"""Keeps workers warm for a short while, for a person who grades one student after another in a server."""

import atexit
import threading
import time

from autograder.grade.pool import LocalPool

# Workers hold memory, and know the installed packages and the shared files as they were when they started.
LIFE_SECONDS = 120


class SparePool:
    """Holds at most one idle pool. A worker notices by itself when it is given another assignment."""

    def __init__(self, life_seconds: float = LIFE_SECONDS) -> None:
        self._life_seconds = life_seconds
        self._idle: list[LocalPool] = []
        self._lock = threading.Lock()
        atexit.register(self.close)

    def take(self) -> LocalPool:
        """Return the idle pool, or else a new one. The caller must close it or give it back."""
        with self._lock:
            if self._idle:
                return self._idle.pop()
        return LocalPool()

    def give_back(self, pool: LocalPool) -> None:
        seconds_left = pool.started + self._life_seconds - time.monotonic()
        if seconds_left <= 0:
            pool.close()
            return
        self.close()
        with self._lock:
            self._idle.append(pool)
        timer = threading.Timer(seconds_left, self._close_if_idle, [pool])
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        for pool in list(self._idle):
            self._close_if_idle(pool)

    def _close_if_idle(self, pool: LocalPool) -> None:
        with self._lock:
            if pool not in self._idle:
                return
            self._idle.remove(pool)
        pool.close()
