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
        self._idle: LocalPool | None = None
        self._lock = threading.Lock()
        atexit.register(self.close)

    def take(self) -> LocalPool:
        """Return the idle pool, or else a new one. The caller must close it or give it back."""
        with self._lock:
            pool, self._idle = self._idle, None
        return pool or LocalPool()

    def give_back(self, pool: LocalPool) -> None:
        """Keep a pool for the rest of its life, in the place of any other."""
        seconds_left = pool.started + self._life_seconds - time.monotonic()
        if seconds_left <= 0:
            pool.close()
            return
        self._replace_idle(pool)
        timer = threading.Timer(seconds_left, self._close_if_idle, [pool])
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        self._replace_idle(None)

    def _replace_idle(self, pool: LocalPool | None) -> None:
        with self._lock:
            earlier, self._idle = self._idle, pool
        if earlier:
            earlier.close()

    def _close_if_idle(self, pool: LocalPool) -> None:
        with self._lock:
            if pool is not self._idle:
                return
            self._idle = None
        pool.close()
