"""`grade --scheduler` on a real Dask scheduler and two workers, on loopback."""

import contextlib
import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import autograder
from tests.rounds.test_grading import crowd, start, state


class Cluster(contextlib.ExitStack):
    def __init__(self, course, folder):
        super().__init__()
        self.course, self.folder, self.count = course, folder, 0
        file = folder / "scheduler.json"
        self.dask("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}")
        while not (file.exists() and file.read_text().strip().endswith("}")):
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def dask(self, *words, before=(), **environment):
        self.count += 1
        self.log = self.folder / f"log{self.count}"
        command = [*before, "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
        output = self.enter_context(self.log.open("w"))
        environment = self.course.environment() | environment
        process = self.enter_context(
            subprocess.Popen(command, cwd=self.folder, env=environment, stdout=output, stderr=output)
        )
        self.callback(process.kill)
        return process

    def add_worker(self, **options):
        worker = self.dask(
            "worker", self.address, "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0", **options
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
    """Its Landlock calls fail, as in a container that does not allow them."""
    without_landlock = (
        "import os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(38), 444); f.load(); "
        "os.execvp(sys.argv[1], sys.argv[1:])"
    )
    cluster.add_worker(before=["python", "-c", without_landlock])
    course.submit("ada", course.solved())
    assert "Landlock is off" in course.run("grade", "hw", "--scheduler", cluster.address, expect=2)
