"""What we rely on in multiprocessing beyond its documented interface."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.synchronize
import types
from typing import Any

_pages: list[mmap.mmap] = []  # a semaphore lasts only as long as its page is mapped


def use_unnamed_semaphores() -> None:
    """Build multiprocessing's locks in anonymous shared memory, which serves threads and forked processes.

    A named semaphore is a file in /dev/shm, which everyone on the machine shares.
    """
    multiprocessing.synchronize._multiprocessing = types.SimpleNamespace(SemLock=_unnamed_semaphore)  # type: ignore[attr-defined]


def _unnamed_semaphore(kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
    page = mmap.mmap(-1, mmap.PAGESIZE)
    _pages.append(page)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)  # 1: shared between processes
    return _multiprocessing.SemLock._rebuild(address, kind, maximum, None)
