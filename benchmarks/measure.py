"""Times whole commands."""

import compileall
import contextlib
import os
import platform
import select
import subprocess
import sysconfig
import time

import psutil

from tests.courses import REPOSITORY


def prepare():
    """Both sides run with compiled bytecode."""
    for folder in (sysconfig.get_path("purelib"), REPOSITORY / "autograder"):
        compileall.compile_dir(folder, quiet=2, workers=0)
    memory = psutil.virtual_memory().total / 2**30
    print(f"{psutil.cpu_count()} CPUs, {memory:.0f} GB, {platform.machine()}, Python {platform.python_version()}\n")


def timed(course, *command, keys=b""):
    """Seconds, and the peak memory in MB of the command's own process, sampled ten times a second."""
    with (course.root / "log").open("w") as log:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            command, cwd=course.root, env=course.environment(), stdin=subprocess.PIPE, stdout=log, stderr=log
        )
        process.stdin.write(keys)
        process.stdin.close()
        with open(os.pidfd_open(process.pid)) as ended:  # noqa: PTH123
            while not select.select([ended], [], [], 0.1)[0]:
                peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        seconds = time.perf_counter() - began
    assert process.wait() in (0, 1), (course.root / "log").read_text()[-2000:]
    return seconds, peak / 2**20


def cpu_seconds():
    """The CPU time so far of this process and all its descendants, living or ended."""
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def fraction(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "-"


def mean(total, count):
    return f"{total / count:.2f}" if count else "-"


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))
