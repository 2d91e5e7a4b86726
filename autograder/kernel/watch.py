"""Watches a running kernel for the limits that the operating system cannot enforce by itself."""

import contextlib
import os
import time
from pathlib import Path

import psutil

from autograder.kernel.scratch import Scratch
from autograder.model.limits import MB, Limits

TICK = 0.05
WALL_BACKSTOP = 20  # times the limit, for a kernel that is neither working nor asleep


class Stopped(Exception):
    """Code was stopped. The message completes "The cell ..." or "Your function ..."."""


class OutOfTime(Stopped):
    """The code ran out of time."""


class Interrupted(OutOfTime):
    """The code ran out of time, and the kernel is still sound."""


class DiskFull(Stopped):
    """The code wrote more than it may."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(f"wrote more than {limits.disk_mb} MB or {limits.file_count} files")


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
            raise Stopped("ended the kernel") from None
        self.looked = time.monotonic()
        if self.used > self.seconds or now - self.began > WALL_BACKSTOP * self.seconds + 30:
            raise OutOfTime(f"ran for more than {self.seconds:g} seconds")

    def _measure(self, elapsed: float) -> None:
        """Add to the time used, of which at most `elapsed` is sleep, and raise Stopped past any other limit."""
        family = [self.process]
        if self.limits.allow_subprocesses or not self.limits.sandbox:
            family += self.process.children(recursive=True)
        cpu, threads, memory, unlinked = 0.0, 0, 0, 0
        running = False
        for member in family:
            with contextlib.suppress(psutil.Error), member.oneshot():
                cpu += sum(member.cpu_times()[:4])
                threads += member.num_threads()
                memory += member.memory_info().rss
                running |= member.status() == psutil.STATUS_RUNNING
                unlinked += _unlinked_bytes(member.pid)
        if self.cpu is not None:
            worked = max(cpu - self.cpu, 0)
            slept = 0 if running else min(elapsed, 2 * TICK)
            self.used += max(worked, slept)
        self.cpu = cpu
        if threads > self.limits.thread_count:
            raise Stopped(f"started more than {self.limits.thread_count} threads or processes")
        if memory > (self.limits.memory_mb + 200 * len(family)) * MB:
            raise Stopped(f"used more than {self.limits.memory_mb} MB of memory")
        if self.scratch.overflows(unlinked):
            raise DiskFull(self.limits)


def _unlinked_bytes(pid: int) -> int:
    """Return the size of the files that a process holds open and that have no name."""
    total = 0
    with contextlib.suppress(OSError):
        for entry in os.scandir(Path("/proc", str(pid), "fd")):
            status = entry.stat()
            if status.st_nlink == 0:
                total += status.st_size
    return total
