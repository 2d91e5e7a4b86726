import loky
import pytest

from autograder.grade.capacity import default_jobs
from autograder.model.limits import Limits
from tests import notebooks as nb


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/job/step", {"job/memory.max": str(150 << 20), "job/step/memory.max": "max"}),
        ("0::/", {"memory.max": str(150 << 20)}),
        ("4:memory:/", {"memory/memory.limit_in_bytes": str(150 << 20)}),
    ],
)
def test_jobs_fit_a_containers_memory(tmp_path, monkeypatch, groups, files):
    monkeypatch.setattr(loky, "cpu_count", lambda: 4)
    assert default_jobs(Limits(memory_mb=100), tmp_path) == 4
    nb.write(tmp_path / "proc/self/cgroup", groups.encode())
    for name, content in files.items():
        nb.write(tmp_path / "sys/fs/cgroup" / name, content.encode())
    assert default_jobs(Limits(memory_mb=100), tmp_path) == 1
