"""How many submissions this machine can run at once, within a container's limits if it is in one."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import loky
import psutil

from autograder.model.limits import MB, Limits


def default_jobs(limits: Limits, system: Path = Path("/")) -> int:
    """One job for each CPU that we may use, but no more than have room in memory."""
    memory = min([psutil.virtual_memory().available, *_memory_limits(system)])
    return max(min(loky.cpu_count(), memory // (limits.memory_mb * MB)), 1)


def _memory_limits(system: Path) -> Iterator[int]:
    """The limits of our control group and of those above it, in either version of cgroups."""
    groups = system / "proc/self/cgroup"
    if not groups.exists():
        return
    for line in groups.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            for name in ("memory.max", "memory.limit_in_bytes"):
                with contextlib.suppress(OSError, ValueError):  # it may be absent, or say "max"
                    yield int((system / "sys/fs/cgroup" / controllers / group / name).read_text())
