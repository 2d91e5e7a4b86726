"""Watches a running kernel for the limits that the operating system cannot enforce by itself."""

import contextlib
import os
import re
import time
from pathlib import Path

import psutil

from autograder.kernel.scratch import Scratch
from autograder.model.limits import MB, Limits
from autograder.model.obstacle import Barrier
from autograder.sandbox import family

SHARED_MEMORY = re.compile(rb"^(\w+)-(\w+) ...s \w+ \S+ (\d+) +/dev/zero", re.MULTILINE)
TICK = 0.05
LIBRARIES_MB = 500  # the memory that a kernel may have beyond the limit, for what was loaded before it began
WALL_BACKSTOP = 20  # times the limit, for a kernel that is neither working nor asleep


class Stopped(Exception):
    """Code was stopped. The message completes "The cell ..." or "Your function ..."."""

    def __init__(self, message: str, barrier: Barrier | None = None) -> None:
        super().__init__(message)
        self.barrier = barrier  # if the same code might have ended well in the student's own Jupyter


class OutOfTime(Stopped):
    """The code ran out of time."""


class Interrupted(OutOfTime):
    """The code ran out of time, and the kernel is still sound."""


class DiskFull(Stopped):
    """The code wrote more than it may."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(f"wrote more than {limits.disk_mb} MB or {limits.file_count} files", Barrier.DISK)


class Watch:
    """Holds one cell or call to its limits.

    Its time counts while it computes or sleeps. Waiting for a CPU is free, so load cannot change a mark.
    """

    def __init__(
        self, process: psutil.Process, scratch: Scratch, seconds: float, may_wait_for_us: bool = False
    ) -> None:
        self.process, self.scratch, self.limits, self.seconds = process, scratch, scratch.limits, seconds
        self.may_wait_for_us = may_wait_for_us  # in a call, the kernel also sleeps while the grader answers it
        self.began = self.looked = time.monotonic()
        self.cpu: float | None = None  # most cells end before the first look, and are never measured
        self.used = 0.0
        self.is_parallel = False

    def start_again(self, seconds: float) -> None:
        self.seconds, self.used, self.began = seconds, 0.0, time.monotonic()

    def look(self, silent: bool = True) -> None:
        """Raise Stopped if the kernel is dead or past a limit. Cheap enough to call for every message."""
        now = time.monotonic()
        if now - self.looked < TICK:
            return
        is_our_turn = self.may_wait_for_us and not silent
        try:
            if self.process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(self.process.pid)
            self._measure(0 if is_our_turn else now - self.looked)
        except psutil.NoSuchProcess:
            raise Stopped("ended the kernel", Barrier.CRASH) from None
        self.looked = time.monotonic()
        if self.used > self.seconds or now - self.began > WALL_BACKSTOP * self.seconds + 30:
            barrier = Barrier.PARALLEL_TIME if self.is_parallel else None
            raise OutOfTime(f"ran for more than {self.seconds:g} seconds", barrier)

    def _measure(self, elapsed: float) -> None:
        """Add to the time used, of which at most `elapsed` is sleep, and raise Stopped past any other limit."""
        members = family.members(self.process.pid)
        supervisor = psutil.Process(self.process.ppid())  # it works for the kernel, which meanwhile seems asleep
        cpu, threads, memory, running = sum(supervisor.cpu_times()[:2]), 0, 0, 0
        unlinked: dict[int, int] = {}
        for member in members:
            with contextlib.suppress(psutil.Error), member.oneshot():
                cpu += sum(member.cpu_times()[:4])
                threads += family.threads_of(member)
                memory += member.memory_info().rss
                running += member.status() == psutil.STATUS_RUNNING
                unlinked |= _unlinked_files(member.pid)
        self.is_parallel |= running > 1
        if self.cpu is not None:
            worked = max(cpu - self.cpu, 0)
            slept = 0 if running or supervisor.status() == psutil.STATUS_RUNNING else min(elapsed, 2 * TICK)
            self.used += max(worked, slept)
        self.cpu = cpu
        if threads > self.limits.thread_count:
            raise Stopped(f"started more than {self.limits.thread_count} threads or processes", Barrier.THREADS)
        allowed = (self.limits.memory_mb + LIBRARIES_MB) * MB
        is_too_much = memory > allowed and sum(map(_own_share, members)) > allowed
        if is_too_much or _share_more_than(members, self.limits.memory_mb * MB):
            raise Stopped(f"used more than {self.limits.memory_mb} MB of memory", Barrier.MEMORY)
        if self.scratch.overflows(sum(unlinked.values())):
            raise DiskFull(self.limits)


def _own_share(process: psutil.Process) -> int:
    """Return a process's memory, with what it shares divided among those that share it. This is slow to find out."""
    with contextlib.suppress(psutil.Error, AttributeError):  # only Linux tells, and not to everyone
        return process.memory_full_info().pss
    with contextlib.suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def _share_more_than(members: list[psutil.Process], limit: int) -> bool:
    """Tell whether some processes have too much shared memory. Their maps are slow to read, and seldom needed."""
    at_most = 0
    for member in members:
        with contextlib.suppress(psutil.Error):
            sizes = member.memory_info()
            at_most += sizes.vms - getattr(sizes, "data", 0)  # `data` counts only private memory
    if at_most <= limit:
        return False
    return sum({inode: size for each in members for inode, size in _shared_memory(each.pid).items()}.values()) > limit


def _shared_memory(pid: int) -> dict[bytes, int]:
    """Return, by inode, the sizes of a process's shared memory with no name. No other limit counts it."""
    with contextlib.suppress(OSError):
        maps = Path("/proc", str(pid), "maps").read_bytes()
        if b"/dev/zero" in maps:
            return {inode: int(end, 16) - int(start, 16) for start, end, inode in SHARED_MEMORY.findall(maps)}
    return {}


def _unlinked_files(pid: int) -> dict[int, int]:
    """Return, by inode, the sizes of the files that a process holds open and that have no name."""
    sizes = {}
    with contextlib.suppress(OSError):
        for entry in os.scandir(Path("/proc", str(pid), "fd")):
            status = entry.stat()
            if status.st_nlink == 0:
                sizes[status.st_ino] = status.st_size
    return sizes
