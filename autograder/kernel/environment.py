"""The environment variables of a kernel. Of the grader's own, it gets only a few that hold no secret."""

import os
import shutil
import site
import sys
from pathlib import Path

from autograder.model.limits import REPEATABLE, Limits
from autograder.sandbox.backend import USER, Access

KEPT = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONPYCACHEPREFIX", "TZ")
PATH = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath])
TUNING = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # one figure's pixels can use the memory of the last
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_ARENA_MAX": "1",  # each arena would take 64 MB of address space
    "LOKY_MAX_CPU_COUNT": "2",  # so that n_jobs=-1 needs the same time and memory on every machine
    "PYTEST_ADDOPTS": "-p no:autograder",  # our plugin, whose files the sandbox may hide
    "PIP_NO_INDEX": "1",  # or pip would wait for the network
}


def at_start(root: Path) -> dict[str, str]:
    """The variables with which Python starts, and which libraries see as they load."""
    return {
        **{name: os.environ[name] for name in KEPT if name in os.environ},
        **REPEATABLE,
        **TUNING,
        "PATH": PATH,
        "SHELL": shutil.which("bash", path=PATH) or "/bin/sh",
        "USER": USER,
        "LOGNAME": USER,
        "HOME": str(root),
        "USERPROFILE": str(root),
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),  # for the list of fonts
        "TORCHINDUCTOR_CACHE_DIR": str(root / "torch"),  # or PyTorch would make a folder in /tmp as it loads
        "LANG": "C.UTF-8",
    }


def in_scratch(access: Access) -> dict[str, str]:
    """The variables that each kernel sets for itself."""
    return {
        "HOME": str(access.home),
        "XDG_CACHE_HOME": str(access.home / ".cache"),
        "TMPDIR": str(access.temporary),
        "JOBLIB_TEMP_FOLDER": str(access.temporary),
        "TORCHINDUCTOR_CACHE_DIR": str(access.temporary / "torch"),
        "NBGRADER_EXECUTION": "autograde",
    }


def withheld(limits: Limits) -> set[str]:
    """The names of this process's variables that a kernel does not get in any form."""
    nowhere = Path("/")
    given = {*at_start(nowhere), *in_scratch(Access((), nowhere, nowhere)), *dict(limits.environment), "PWD", "TERM"}
    return set(os.environ) - given
