"""Starts and ends kernels, one at a time."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterable

import msgspec

from autograder.kernel import environment, scratch
from autograder.kernel.inside.start import Launch
from autograder.kernel.protocol import COLD, KERNEL
from autograder.model.limits import Limits
from autograder.sandbox import family

START_SECONDS = 60  # for a new kernel or judge to connect
# Libraries that are safe to import before a fork.
PRELOADABLE = frozenset(
    {"numpy", "matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn", "seaborn", "sympy", "statsmodels"}
    | {"networkx", "PIL", "pytest", "unittest", "nose", "ipywidgets", "torch", "tqdm"}
)


class Launcher:
    """Starts each kernel as a new interpreter, unconfined. It is for Windows, which cannot fork."""

    def __init__(self) -> None:
        self.root = scratch.new_root()
        self.variables: dict[str, str] = {}  # the course's own
        self.process: subprocess.Popen[bytes]  # set once there is one

    def prepare(self, modules: Iterable[str], limits: Limits) -> None:
        """Name the modules that the notebooks import. To be called once, before the first kernel."""
        self.variables = dict(limits.environment)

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
        """Run a module in a new Python."""
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.root,
            env=environment.at_start(self.root) | self.variables,
            start_new_session=True,  # it outlives a killed grader just long enough to clean up
        )


class ForkingLauncher(Launcher):
    """Has each kernel forked from a parent. That loads `program` first, where it is safe to fork afterwards."""

    def __init__(self, program: str = KERNEL) -> None:
        super().__init__()
        self._command = "autograder.kernel.inside.parent", program if sys.platform == "linux" else COLD
        self._kernel = 0  # its process id, while there is one
        self.process = self._python(*self._command)

    def prepare(self, modules: Iterable[str], limits: Limits) -> None:
        super().prepare(modules, limits)
        if self.variables:  # Python and its libraries read many of them only as they load
            self.process.kill()
            self.process.communicate()
            self.process = self._python(*self._command)
        self._send(msgspec.json.encode(sorted(name for name in modules if name.split(".")[0] in PRELOADABLE)))

    def start(self, launch: Launch) -> int:
        self._send(msgspec.json.encode(launch))
        self._kernel = int(self._receive())
        return self._kernel

    def end(self) -> None:
        self._send(b"")
        self._receive()
        self._kernel = 0

    def close(self) -> None:
        """Have the parent end its kernel and remove the folder. Safe to call from another thread."""
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        if self.process.wait() and self._kernel:  # the parent was killed, and only the kernel has died with it
            family.kill_group(self._kernel)
        super().close()

    def _send(self, line: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def _receive(self) -> bytes:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError("the parent of the kernels has stopped")
        return line


def new_launcher() -> Launcher:
    """Return the fastest launcher that is safe on this platform."""
    return ForkingLauncher() if os.name == "posix" else Launcher()
