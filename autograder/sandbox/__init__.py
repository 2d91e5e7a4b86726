"""Confinement: Landlock for files, seccomp for what Landlock leaves open, and resource limits."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from autograder.model.errors import Refusal
from autograder.model.limits import MB, Limits

SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/local/share/fonts
    /usr/share/zoneinfo /usr/share/locale /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
    /dev/urandom /dev/random /dev/zero /sys/devices/system/cpu"""
PROGRAMS = "/bin /usr/bin /usr/local/bin /usr/libexec /usr/include /etc/alternatives"
SIGNALS_ARE_SCOPED = 6  # the Landlock level


def landlock_level() -> int:
    """The Landlock ABI of this machine; 0 where there is none."""
    if sys.platform != "linux":
        return 0
    import landlockpy

    return landlockpy.abi_version() if landlockpy.supported() else 0


def missing() -> str:
    """Why this machine cannot confine, or nothing if it can."""
    if sys.platform != "linux":
        return "the sandbox needs Linux"
    if not landlock_level():
        return "Landlock is off here (it needs Linux 5.13, and a container must allow its system calls)"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return "the libseccomp library is not installed"
    return ""


def readable_paths(limits: Limits, programs: bool) -> list[Path]:
    """Libraries, and never sys.path as a whole: it may hold the course."""
    prefixes = {sys.prefix, sys.base_prefix}
    paths = [*SYSTEM.split(), *limits.read_paths, *site.getsitepackages(), sysconfig.get_path("stdlib")]
    paths += [f"{prefix}/lib" for prefix in prefixes]
    if site.ENABLE_USER_SITE:
        paths.append(site.getusersitepackages())
    if programs:
        paths += PROGRAMS.split() + [f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "pyvenv.cfg")]
    return sorted({Path(path).resolve() for path in paths if os.path.exists(path)})  # noqa: PTH110 - never raises


def require(limits: Limits, secrets: Iterable[str]) -> None:
    """Refuse to grade unless the sandbox would hold."""
    if reason := missing():
        raise Refusal(
            f"Student code cannot be confined: {reason}. Grade on a Linux machine, "
            "or pass --no-sandbox if you trust every submission with your files."
        )
    readable = readable_paths(limits, programs=True)
    for secret in (Path(name).resolve() for name in secrets):
        for path in readable:
            if secret.is_relative_to(path) or path.is_relative_to(secret):
                raise Refusal(
                    f"Student code may read {path}, which would show it {secret}. "
                    "Move the course, or narrow c.Autograder.read_paths."
                )


def confine(limits: Limits, readable: Iterable[Path], home: Path, sockets: Path) -> None:
    """Confine this process for good. It must have one thread: both mechanisms pass to new threads only."""
    from autograder.sandbox import syscalls

    level = min(landlock_level(), limits.landlock_abi or sys.maxsize)
    _restrict_files(level, readable, home, sockets)
    syscalls.restrict(limits.allow_subprocesses, signals_are_scoped=level >= SIGNALS_ARE_SCOPED)


def _restrict_files(level: int, readable: Iterable[Path], home: Path, sockets: Path) -> None:
    from landlockpy import AccessFS as Access
    from landlockpy import Ruleset, Scope
    from landlockpy.flags import fs_for_abi, net_for_abi, scope_for_abi

    read = Access.READ_FILE | Access.EXECUTE
    write = Access.WRITE_FILE | Access.TRUNCATE
    arrange = Access.MAKE_REG | Access.MAKE_DIR | Access.REMOVE_FILE | Access.REMOVE_DIR | Access.REFER
    scoped = (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) & scope_for_abi(level)
    with Ruleset(handled_fs=fs_for_abi(level), handled_net=net_for_abi(level), scoped=scoped) as rules:
        for path in readable:
            rules.allow_path(path, read | Access.READ_DIR if path.is_dir() else read)
        rules.allow_path(os.devnull, Access.READ_FILE | write)
        rules.allow_path(home, read | Access.READ_DIR | write | arrange)
        # No removing or linking here, so that the grader connects to the kernel's sockets and to no other.
        rules.allow_path(sockets, Access.READ_FILE | Access.MAKE_SOCK)
        rules.restrict()


def limit_resources(limits: Limits) -> None:
    """The code sees MemoryError, or OSError for a file that is too large or one too many."""
    import resource

    import psutil

    for kind, amount in (
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MB),
        (resource.RLIMIT_NOFILE, 1024),
        (resource.RLIMIT_CORE, 0),
    ):
        _, ceiling = resource.getrlimit(kind)
        allowed = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
        resource.setrlimit(kind, (allowed, allowed))
