"""Times whole commands."""

import compileall
import platform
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
    """Seconds, and the peak memory in MB of the command's own process."""
    began, peak = time.perf_counter(), 0
    with (course.root / "log").open("w") as log:
        process = psutil.Popen(
            command, cwd=course.root, env=course.environment(), stdin=subprocess.PIPE, stdout=log, stderr=log
        )
        process.stdin.write(keys)
        process.stdin.close()
        while True:
            try:
                status = process.wait(0.25)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, process.memory_info().rss)
    assert status in (0, 1), (course.root / "log").read_text()[-2000:]
    return time.perf_counter() - began, peak / 2**20


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))
