"""Starts and ends kernels, one at a time."""

import contextlib
import os
import site
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from autograder.kernel import scratch
from autograder.kernel.inside.start import Launch
from autograder.model.limits import REPEATABLE

# Libraries that are safe to import before a fork.
PRELOADABLE = frozenset(
    {"numpy", "matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn", "seaborn", "sympy", "statsmodels"}
    | {"networkx", "PIL", "pytest", "unittest", "nose", "ipywidgets"}
)


class Launcher:
    """Starts each kernel as a new interpreter. For systems on which forking is unsafe or impossible."""

    def __init__(self) -> None:
        self.root = scratch.new_root()
        self.process: subprocess.Popen[bytes]  # set once there is one

    def preload(self, modules: Iterable[str]) -> None:
        """Name the modules that the notebooks import. To be called once, before the first kernel."""

    def start(self, launch: Launch) -> int:
        """Start a kernel, and return its process id."""
        self.process = self._python("autograder.kernel.inside.start", msgspec.json.encode(launch).decode())
        return self.process.pid

    def end(self) -> None:
        """Kill the kernel, and wait until it is gone."""
        self.process.kill()
        self.process.communicate()

    def close(self) -> None:
        if hasattr(self, "process"):
            self.process.kill()
        scratch.destroy(self.root)

    def _python(self, *arguments: str) -> subprocess.Popen[bytes]:
        """Run a module in a new Python. Of our environment, it gets only where libraries and font lists are."""
        kept = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONPYCACHEPREFIX")
        environment = {
            **{name: os.environ[name] for name in kept if name in os.environ},
            **REPEATABLE,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
            "HOME": str(self.root),
            "USERPROFILE": str(self.root),
            "PYTHONUSERBASE": site.getuserbase(),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
            "LANG": "C.UTF-8",
            "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # one figure's pixels can use the memory of the last
            "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
            "MALLOC_ARENA_MAX": "1",  # each arena would take 64 MB of the memory limit
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.root,
            env=environment,
            start_new_session=True,  # it outlives a killed grader just long enough to clean up
        )


class WarmLauncher(Launcher):
    """Has each kernel forked from a warm parent."""

    def __init__(self) -> None:
        super().__init__()
        self.process = self._python("autograder.kernel.inside.parent")

    def preload(self, modules: Iterable[str]) -> None:
        self._send(msgspec.json.encode(sorted(name for name in modules if name.split(".")[0] in PRELOADABLE)))

    def start(self, launch: Launch) -> int:
        self._send(msgspec.json.encode(launch))
        return int(self._receive())

    def end(self) -> None:
        self._send(b"")
        self._receive()

    def close(self) -> None:
        """Have the parent end its kernel and remove the folder. Safe to call from another thread."""
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self.process.wait()
        super().close()

    def _send(self, line: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def _receive(self) -> bytes:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError("the warm parent of the kernels has stopped")
        return line


def new_launcher() -> Launcher:
    """Return the fastest launcher that is safe on this platform."""
    return WarmLauncher() if sys.platform == "linux" else Launcher()
