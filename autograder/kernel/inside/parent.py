"""The warm parent: imports and exercises the libraries once, then forks one kernel at a time.

Every kernel inherits this process's memory, so it is started by exec with a clean environment and never
sees a notebook. It speaks lines of JSON: the modules to preload; then for each kernel its description,
answered by its process id, and an empty line, answered once the kernel is gone.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import traceback
from pathlib import Path

from autograder import sandbox
from autograder.kernel import scratch
from autograder.kernel.inside import app, figures, start


def main() -> None:
    root = Path.cwd()
    try:
        gc.disable()
        figures.warm_up()
        app.prepared()
        if not sandbox.missing():
            sandbox.choose_backend().preload()
        for name in json.loads(sys.stdin.readline() or "[]"):
            with contextlib.suppress(Exception):  # the notebook will meet the same error, and show it
                importlib.import_module(name)
        gc.freeze()  # or each kernel's first collection would copy every page
        gc.set_threshold(20_000)
        gc.enable()
        while line := sys.stdin.readline():
            serve(start.Launch.parse(line))
    except BrokenPipeError:
        pass
    finally:  # also reached when the grader was killed
        scratch.destroy(root)
        os._exit(0)


def serve(launch: start.Launch) -> None:
    """Fork one kernel, and kill it with all its processes when the grader says so or is gone."""
    start.access_of(launch)  # worked out here, the readable paths are remembered for every kernel
    pid = os.fork()
    if pid == 0:
        try:
            start.become_kernel(launch)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    try:
        os.write(1, b"%d\n" % pid)
        sys.stdin.readline()
    finally:
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    os.write(1, b"\n")


if __name__ == "__main__":
    main()
