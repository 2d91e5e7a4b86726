import multiprocessing.synchronize
import sys

import pytest

from autograder.internals import multiprocessing as internals


@pytest.mark.skipif(sys.platform != "linux", reason="only the sandbox on Linux uses them")
def test_semaphores_live_in_our_memory_and_count(monkeypatch):
    synchronize = multiprocessing.synchronize
    monkeypatch.setattr(synchronize, "_multiprocessing", synchronize._multiprocessing)  # to put it back
    internals.use_unnamed_semaphores()
    pages = len(internals._pages)
    semaphore = multiprocessing.get_context("fork").BoundedSemaphore(2)
    assert len(internals._pages) == pages + 1
    assert [semaphore.acquire(block=False) for _ in range(3)] == [True, True, False]
    semaphore.release()
    semaphore.release()
    with pytest.raises(ValueError, match="too many times"):
        semaphore.release()
