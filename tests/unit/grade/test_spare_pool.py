import time
from types import SimpleNamespace

import pytest

from autograder.grade import spare_pool
from autograder.grade.spare_pool import SparePool
from tests.servers import wait_for


@pytest.fixture
def closed(monkeypatch):
    """The numbers of the pools that were closed."""
    numbers, made = [], iter(range(99))

    def new_pool():
        number = next(made)
        return SimpleNamespace(started=time.monotonic(), close=lambda: numbers.append(number))

    monkeypatch.setattr(spare_pool, "LocalPool", new_pool)
    return numbers


def test_one_pool_is_kept_and_never_given_to_two_callers(closed):
    spare = SparePool()
    first, second = spare.take(), spare.take()
    spare.give_back(first)
    spare.give_back(second)
    assert closed == [0]
    assert spare.take() is second and spare.take() is not second


def test_a_pool_ends_with_its_life_but_not_while_it_is_in_use(closed):
    spare = SparePool(life_seconds=60)
    old, nearly_old = spare.take(), spare.take()
    old.started -= 61
    spare.give_back(old)
    assert closed == [0]
    nearly_old.started = time.monotonic() - 59.95
    spare.give_back(nearly_old)
    wait_for(lambda: closed == [0, 1])
    spare.give_back(busy := spare.take())
    assert spare.take() is busy
    spare._close_if_idle(busy)  # as its timer would
    assert closed == [0, 1]
