"""Who is sent what. Dask's client is a stand-in, so no address here is contacted or looked up."""

import time
from concurrent.futures import Future

import dask
import distributed
import pytest

from autograder.cli.grading import _pool
from autograder.grade import cluster
from autograder.grade.encryption import is_protected
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal
from autograder.model.limits import Limits

SCHEDULER, NEAR, FAR, FAR_TLS = "tcp://127.0.0.1:8786", "tcp://127.0.0.1:1", "tcp://192.0.2.1:1", "tls://192.0.2.2:1"
EXPOSED = """
    192.0.2.1:8786 tcp://192.0.2.1:8786 ws://192.0.2.1:80 ucx://192.0.2.1:1 ucxx://192.0.2.1:1 TLS://192.0.2.1:1
    [2001:db8::1]:1 tcp://[::ffff:192.0.2.1]:1 tcp://[::]:1 tcp://0.0.0.0:1 tcp://:1 head.invalid:1 head-node
    tcp://localhost.invalid:1 tcp://127.0.0.1.invalid:1 ws://127.0.0.1:80@head.invalid:80 ws://head.invalid/@localhost:1
    tls://tcp://192.0.2.1:1 tcp://tls://192.0.2.1:1
"""
PROTECTED = """
    127.0.0.1:1 tcp://127.8.9.1:1 ws://localhost:1 LOCALHOST:1 tcp://[::1]:1 tcp://[::ffff:127.0.0.1]:1
    tls://head.invalid:1 wss://192.0.2.1:1 inproc://192.0.2.1/7/1
"""

ASSIGNMENT = Assignment("hw", [], {}, frozenset(), {}, (), Limits())


class Client:
    """Stands in for Dask's client and for its executor."""

    def __init__(self):
        self.connected, self.links, self.given, self.tasks = [], {}, [], []

    def __call__(self, address, **options):
        self.connected.append(address)
        return self

    def nthreads(self):
        return dict.fromkeys(self.links, 1)

    def run(self, function, *arguments, workers, **options):
        if function is cluster._scheduler_address:
            return {address: self.links[address] for address in workers}
        if function is cluster._admit:
            self.given += workers
        return dict.fromkeys(workers)

    def submit(self, *arguments, workers, allow_other_workers):
        assert workers and not allow_other_workers
        self.tasks.append((workers, future := Future()))
        return future

    def get_executor(self, **options):
        return self

    def close(self, *arguments, **options):
        pass

    wait_for_workers = shutdown = close


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(distributed, "Client", stand_in := Client())
    monkeypatch.setattr(cluster, "WATCH_SECONDS", 0.005)
    return stand_in


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def pool(client, warnings):
    made = cluster.ClusterPool(SCHEDULER, warn=warnings.append)
    client.links = {NEAR: SCHEDULER}
    yield made
    made.close()


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("address", EXPOSED.split())
def test_an_exposed_scheduler_is_refused_before_any_connection(client, address):
    with pytest.raises(Refusal, match="--unencrypted"):
        _pool(None, address, unencrypted=False)
    assert not client.connected


@pytest.mark.parametrize("address", PROTECTED.split())
def test_loopback_and_tls_are_allowed(address):
    assert is_protected(address)


def test_no_scheme_means_what_dasks_settings_say(client):
    with dask.config.set({"distributed.comm.default-scheme": "tls"}), pytest.raises(Refusal, match="TLS is not set up"):
        _pool(None, "head.invalid:1", unencrypted=False)


def test_the_option_allows_an_exposed_scheduler_and_worker(client):
    client.links = {FAR: "tcp://192.0.2.9:1"}
    pool = _pool(None, "192.0.2.9:1", unencrypted=True)
    pool.prepare(ASSIGNMENT, 1)
    pool.close()
    assert client.given == [FAR]


def test_the_option_needs_a_scheduler():
    with pytest.raises(Refusal, match="works only with --scheduler"):
        _pool(None, None, unencrypted=True)


@pytest.mark.parametrize(
    ("worker", "link", "why"),
    [
        (FAR, "tls://192.0.2.9:1", "Its address is neither"),
        (FAR_TLS, "tcp://192.0.2.9:1", "It reaches the scheduler at"),
        ("tcp://127.0.0.1:2", "tcp://192.0.2.9:1", "It reaches the scheduler at"),
        (FAR_TLS, OSError("timed out"), "It does not answer"),
    ],
)
def test_an_exposed_worker_is_refused_and_not_given_the_assignment(client, pool, worker, link, why):
    client.links[worker] = link
    with pytest.raises(Refusal, match=f"{worker} is refused: {why}"):
        pool.prepare(ASSIGNMENT, 1)
    assert worker not in client.given


def test_workers_that_join_later_are_vetted_too(client, pool, warnings):
    pool.prepare(ASSIGNMENT, 1)
    client.links = client.links | {FAR: "tcp://192.0.2.9:1", FAR_TLS: "tls://192.0.2.9:1"}
    until(lambda: warnings)
    pool.submit(print, ASSIGNMENT)
    assert client.given == client.tasks[0][0] == [NEAR, FAR_TLS]
    assert len(warnings) == 1 and FAR in warnings[0]


def test_a_task_whose_workers_have_left_waits_for_a_vetted_one(client, pool):
    pool.prepare(ASSIGNMENT, 1)
    answer = pool.submit(print, ASSIGNMENT)
    client.links = {FAR: "tcp://192.0.2.9:1"}
    until(client.tasks[0][1].cancelled)
    client.links = client.links | {FAR_TLS: "tls://192.0.2.9:1"}
    until(lambda: len(client.tasks) == 2)
    assert client.tasks[1][0] == [FAR_TLS]
    client.tasks[1][1].set_result("graded")
    assert answer.result(10) == "graded"


def test_a_new_worker_at_an_old_address_is_vetted_again(client, pool):
    pool.prepare(ASSIGNMENT, 1)
    answer = pool.submit(print, ASSIGNMENT)
    client.tasks[0][1].set_exception(cluster._NotVetted(NEAR))
    until(lambda: len(client.tasks) == 2)
    assert client.given == [NEAR, NEAR] and not answer.done()


def test_tasks_do_not_wait_for_ever(client, pool, monkeypatch):
    pool.prepare(ASSIGNMENT, 1)
    answer = pool.submit(print, ASSIGNMENT)
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 0)
    client.links = {}
    assert "no usable worker" in str(answer.exception(10))
    assert "no usable worker" in str(pool.submit(print, ASSIGNMENT).exception(10))
