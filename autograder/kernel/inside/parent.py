"""The parent of kernels: forks one at a time, is its supervisor while it lives, and kills it afterwards.

On Linux it is warm: it has imported and exercised the libraries. Every kernel inherits this process's memory, so it is
started by exec with a clean environment and never sees a notebook.

It speaks lines of JSON: the modules to preload; then for each kernel its description, answered by its process id, and
an empty line, answered once the kernel is gone.
"""

import contextlib
import functools
import gc
import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from autograder.kernel import scratch
from autograder.kernel.inside import start, training
from autograder.kernel.protocol import COLD, KERNEL
from autograder.sandbox import family, linux

DRAWING = ("matplotlib", "seaborn", "pandas")


def main(warmth: str) -> None:
    root = Path.cwd()
    try:
        if sys.platform == "linux":
            linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)  # so that a kernel's orphans are ours to wait for
        if warmth == COLD:
            sys.stdin.readline()
        else:
            warm_up(warmth)
        while line := sys.stdin.readline():
            serve(start.Launch.parse(line))
    except BrokenPipeError:
        pass
    except Exception:
        traceback.print_exc()
    finally:  # also reached when the grader was killed
        scratch.destroy(root)
        os._exit(0)


def warm_up(program: str) -> None:
    """Load the module that the children will run, and the libraries that they will need."""
    gc.disable()
    surroundings: Callable[[], contextlib.AbstractContextManager[object]] = contextlib.nullcontext
    if program == KERNEL:
        from autograder.internals.ipython import as_in_a_cell
        from autograder.kernel.inside import app, figures

        importlib.import_module("matplotlib_inline.backend_inline")  # once there is a shell, it would set itself up
        surroundings = functools.partial(as_in_a_cell, app.prepared().shell)
    else:
        importlib.import_module(program)
    modules = json.loads(sys.stdin.readline() or "[]")
    if program == KERNEL and any(name.startswith(DRAWING) for name in modules):
        figures.warm_up()
    for name in modules:
        with surroundings(), contextlib.suppress(Exception):  # the notebook will meet the same error
            importlib.import_module(name)
    if program == KERNEL and "torch" in sys.modules:
        with contextlib.suppress(Exception):
            training.warm_up()
    gc.freeze()  # or each kernel's first collection would copy every page
    gc.set_threshold(20_000)
    gc.enable()


def serve(launch: start.Launch) -> None:
    """Fork one kernel, and kill it with all its processes when the grader says so or is gone."""
    with contextlib.closing(launch.enclose()) as enclosure:
        pid = os.fork()
        if pid == 0:
            try:
                start.become_kernel(launch, enclosure)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        try:
            os.write(1, b"%d\n" % pid)
            enclosure.attend(pid, until=sys.stdin.fileno())
            sys.stdin.readline()
        finally:
            family.kill(pid)
            os.waitpid(pid, 0)
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.waitpid(-pid, 0)
    os.write(1, b"\n")


if __name__ == "__main__":
    main(sys.argv[1])
