"""How many submissions this machine can run at once, within a container's limits if it is in one."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.model.limits import MB, Limits


def default_jobs(limits: Limits, system: Path = Path("/")) -> int:
    cpus: float = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    for group in _control_groups(system):
        match _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us") + _numbers(
            group / "cpu.cfs_period_us"
        ):
            case [quota, period]:
                cpus = min(cpus, quota / period)
        memory = min([memory, *_numbers(group / "memory.max"), *_numbers(group / "memory.limit_in_bytes")])
    return max(min(math.ceil(cpus), memory // (limits.memory_mb * MB)), 1)


def _control_groups(system: Path) -> Iterator[Path]:
    """Ours and those above it, in either version of cgroups."""
    with contextlib.suppress(OSError):
        for line in (system / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own = Path(path.lstrip("/"))
            yield from (system / "sys/fs/cgroup" / controllers / part for part in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """Without "max" and -1, which mean no limit."""
    try:
        return [int(word) for word in path.read_text().split() if word.isdigit()]
    except OSError:
        return []
