"""How commands take turns. These are locks on files, so one that a dead command held is free."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

PATIENCE_SECONDS = 2  # a shorter wait is not worth a message


class Locks:
    def __init__(self, root: Path, on_wait: Callable[[], None]) -> None:
        self._folder, self._on_wait = root / ".autograder.locks", on_wait
        self._writing = filelock.FileLock(root / ".autograder.lock", mode=0o666)

    def writing(self) -> contextlib.AbstractContextManager[None]:
        """Hold this while changing the database or the course's folders. It may be taken again within."""
        return self._held(self._writing)

    def grading(self, assignment: str) -> contextlib.AbstractContextManager[None]:
        """Hold this for a whole run, so that a second one finds the work done. Other commands go on meanwhile."""
        return self._held(self._named(f"grading {assignment}"))

    def claim(self, name: str) -> filelock.BaseFileLock | None:
        """A lock of any name, already held; None if someone else has it."""
        lock = self._named(name)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            return None
        return lock

    def _named(self, name: str) -> filelock.BaseFileLock:
        if not self._folder.exists():
            self._folder.mkdir(exist_ok=True)
            self._folder.chmod(self._folder.parent.stat().st_mode)  # colleagues who share the course write here too
            (self._folder / ".gitignore").write_text("*\n")
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
        return filelock.FileLock(self._folder / digest, mode=0o666, thread_local=False)

    @contextlib.contextmanager
    def _held(self, lock: filelock.BaseFileLock) -> Iterator[None]:
        try:
            lock.acquire(timeout=PATIENCE_SECONDS)
        except filelock.Timeout:
            self._on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
