"""`grade --scheduler` on a real Dask scheduler and two workers, on loopback."""

import contextlib
import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import dask
import distributed  # noqa: F401  (it sets the defaults that `refusal` changes)
import pytest
import yaml

import autograder
from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.grade.cluster import ClusterPool
from autograder.model.errors import Refusal
from autograder.scoring.worker import Worker
from tests.courses import REPOSITORY
from tests.machines import lacking
from tests.rounds.test_grading import crowd, start, state

PAGE = (REPOSITORY / "docs/cluster.md").read_text()


class Cluster(contextlib.ExitStack):
    def __init__(self, course, folder, **environment):
        super().__init__()
        self.environment = environment
        self.course, self.folder, self.count = course, folder, 0
        file = folder / "scheduler.json"
        scheduler = self.dask("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}")
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert scheduler.poll() is None, self.log.read_text()
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def dask(self, *words, before=(), **environment):
        self.count += 1
        self.log = self.folder / f"log{self.count}"
        command = [*before, "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
        output = self.enter_context(self.log.open("w"))
        environment = self.course.environment() | self.environment | environment
        process = self.enter_context(
            subprocess.Popen(command, cwd=self.folder, env=environment, stdout=output, stderr=output)
        )
        self.callback(process.kill)
        return process

    def add_worker(self, *words, **options):
        worker = self.dask(
            "worker", self.address, "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0", *words, **options
        )
        while "Registered to" not in self.log.read_text():
            assert worker.poll() is None, self.log.read_text()
            time.sleep(0.1)
        return worker


@pytest.fixture
def cluster(course, tmp_path):
    with Cluster(course, tmp_path) as made:
        yield made


@pytest.mark.long
def test_same_gradebook_as_a_local_run_also_when_a_worker_is_killed(course, cluster, tmp_path):
    crowd(course, 60)
    local, disturbed = course.copy(tmp_path / "local"), course.copy(tmp_path / "disturbed")
    local.grade(expect=1)
    workers = [cluster.add_worker(), cluster.add_worker()]
    course.grade("--scheduler", cluster.address, expect=1)
    assert state(course) == state(local)

    grader = start(disturbed, "--scheduler", cluster.address)
    while not (disturbed.root / "autograded").exists():
        time.sleep(0.02)
    assert len(list(disturbed.root.glob("autograded/*"))) < 60
    workers[0].kill()
    assert grader.wait() == 1
    assert state(disturbed) == state(local)


def test_a_worker_of_another_version_is_refused(course, cluster, tmp_path):
    other = shutil.copytree(Path(autograder.__file__).parent, tmp_path / "other/autograder")
    (other / "__init__.py").write_text((other / "__init__.py").read_text().replace(autograder.__version__, "0.0.1"))
    cluster.add_worker(PYTHONPATH=str(other.parent))
    course.submit("ada", course.solved())
    assert "is refused: It has autograder 0.0.1" in course.run("grade", "hw", "--scheduler", cluster.address, expect=2)
    assert not course.grades()


def test_a_worker_that_cannot_confine_is_refused(course, cluster):
    cluster.add_worker(before=lacking("landlock", "users"))
    course.submit("ada", course.solved())
    assert "Landlock is off" in course.run("grade", "hw", "--scheduler", cluster.address, expect=2)


@pytest.mark.long
@pytest.mark.parametrize("same_address", [False, True])
def test_grading_goes_on_when_every_worker_is_replaced(course, cluster, same_address):
    crowd(course, 60)
    first = cluster.add_worker()
    port = re.search(r"Start worker at: +tcp://127.0.0.1:(\d+)", cluster.log.read_text())[1]
    grader = start(course, "--scheduler", cluster.address)
    cluster.callback(lambda: grader.poll() is None and grader.kill())
    while not (course.root / "autograded").exists():
        assert grader.poll() is None
        time.sleep(0.02)
    first.kill()
    assert len(list(course.root.glob("autograded/*"))) < 60
    cluster.add_worker(f"--worker-port={port if same_address else 0}")
    grader.wait(120)
    disturbed = state(course)
    course.grade("--force", expect=None)
    assert disturbed == state(course)


def certificates(folder):
    """Make certificates and Dask's settings in the folder, both as the manual says."""
    [commands] = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    [settings] = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    subprocess.run(["sh", "-ec", commands], cwd=folder, check=True, capture_output=True)
    (folder / "distributed.yaml").write_text(settings.replace("/etc/dask", str(folder)))
    return folder


@pytest.fixture(scope="module")
def tls(template, tmp_path_factory):
    folder = certificates(tmp_path_factory.mktemp("tls"))
    with Cluster(template, folder, DASK_CONFIG=str(folder)) as made:
        assert made.address.startswith("tls://127.0.0.1:")
        yield made


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return certificates(tmp_path_factory.mktemp("stranger"))


def refusal(tls, address, changes=(), **options):
    """Why a pool is refused, with the manual's settings changed so. It must not wait for Dask's timeout."""
    settings = yaml.safe_load((tls.folder / "distributed.yaml").read_text())["distributed"]["comm"]
    own = {f"distributed.comm.{name}": value for name, value in settings.items() if name != "tls"}
    for name in ("ca-file", "client"):
        own[f"distributed.comm.tls.{name}"] = settings["tls"][name]
    changed = {f"distributed.comm.{name}": value for name, value in dict(changes).items()}
    began = time.monotonic()
    with dask.config.set(own), dask.config.set(changed), pytest.raises(Refusal) as caught:
        ClusterPool(address, **options).close()
    assert time.monotonic() - began < 15
    return str(caught.value)


def test_grading_over_tls(course, tls):
    tls.add_worker()
    course.submit("ada", course.solved())
    environment = course.environment() | tls.environment
    done = course.execute("autograder", "grade", "hw", "--json", "--scheduler", tls.address, env=environment)
    assert [each["score"] for each in json.loads(done.stdout)["submissions"]] == [10]
    assert not done.stderr


@pytest.mark.parametrize("unencrypted", [False, True])
def test_a_scheduler_with_a_strangers_certificate_is_refused(tls, stranger, unencrypted):
    said = refusal(tls, tls.address, {"tls.ca-file": str(stranger / "ca.pem")}, unencrypted=unencrypted)
    assert "is not trusted" in said and "ca-file" in said


@pytest.mark.parametrize("version", [1.2, 1.3])
def test_a_client_with_a_strangers_certificate_is_told_so(tls, stranger, version):
    client = {"cert": str(stranger / "client.pem"), "key": str(stranger / "client.key")}
    said = refusal(tls, tls.address, {"tls.client": client, "tls.max-version": version})
    assert "does not trust this machine's certificate" in said


def test_mistakes_in_the_tls_settings_are_named(tls, stranger):
    assert "Set distributed.comm.tls.ca-file in" in refusal(tls, tls.address, {"tls.ca-file": None})
    assert "Set distributed.comm.tls.client.cert in" in refusal(tls, tls.address, {"tls.client.cert": None})
    assert "absent.key cannot be read" in refusal(tls, tls.address, {"tls.client.key": str(stranger / "absent.key")})
    assert "is the key of client.cert" in refusal(tls, tls.address, {"tls.client.key": str(stranger / "client.key")})
    assert "are PEM certificates" in refusal(tls, tls.address, {"tls.ca-file": str(stranger / "distributed.yaml")})


def test_a_plain_address_for_a_tls_scheduler_is_explained(tls):
    plain = tls.address.replace("tls://", "tcp://")
    assert "require one" in refusal(tls, plain)
    assert "begin its address with tls://" in refusal(tls, plain, {"require-encryption": False})


@pytest.mark.long
def test_a_tls_address_for_a_plain_scheduler_is_explained(tls, cluster):
    assert "does not speak TLS" in refusal(tls, cluster.address.replace("tcp://", "tls://"))


@pytest.mark.long
def test_dask_gives_nothing_to_a_worker_that_is_left_out(course, cluster, monkeypatch):
    """A real worker on loopback joins late, and is taken for one on another machine."""
    first = cluster.add_worker()
    warnings = []
    monkeypatch.chdir(course.root)
    assignment = load_assignment(Course.open(), "hw", True)
    with contextlib.closing(ClusterPool(cluster.address, warn=warnings.append)) as pool:
        pool.prepare(assignment, 1)
        monkeypatch.setattr("autograder.grade.encryption.is_protected", lambda address: False)
        cluster.add_worker()
        for answer in [pool.submit(Worker.try_solution, assignment) for _ in range(4)]:
            assert answer.result(60).problems == []
        first.kill()
        stranded = pool.submit(Worker.try_solution, assignment)
        with pytest.raises(TimeoutError):
            stranded.result(2)
        [warning] = warnings
        assert "is left out" in warning

        def received(dask_worker):
            from autograder.grade.cluster import _assignments

            return len(dask_worker.state.log), len(dask_worker.data), len(_assignments)

        assert list(pool._client.run(received).values()) == [(0, 0, 0)]
