"""The files outside its own folder that student code may read."""

import functools
import os
import site
import sys
import sysconfig
from pathlib import Path

import autograder
from autograder.model.limits import Limits

LIBRARIES = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /usr/share/fonts /usr/local/share/fonts
    /etc/fonts /usr/share/zoneinfo /etc/localtime /usr/share/locale /etc/mime.types /usr/share/dict /usr/share/perl
    /usr/share/perl5 /usr/share/terminfo"""
PROGRAMS = "/bin /usr/bin /usr/local/bin /usr/libexec /usr/include /etc/alternatives /sbin/ldconfig"
# From these, libraries learn how many CPUs and how much memory they have.
MACHINE = """/dev/urandom /dev/random /dev/zero /sys/devices/system/cpu /sys/fs/cgroup /etc/os-release
    /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime /proc/vmstat"""
MACOS = """/System/Library /System/Volumes/Preboot/Cryptexes /Library/Fonts /private/var/db/timezone
    /private/var/db/dyld /usr/share/icu /opt/homebrew/Cellar /opt/homebrew/lib /opt/homebrew/opt /usr/local/Cellar"""


@functools.cache
def readable_paths(limits: Limits) -> tuple[Path, ...]:
    """List the libraries, programs, fonts and `read_paths` that exist here, each by its own name and its real one.

    sys.path as a whole is never among them, since it may hold the course.
    """
    paths = f"{LIBRARIES} {PROGRAMS} {MACHINE} {MACOS}".split()
    paths += [*limits.read_paths, *site.getsitepackages(), sysconfig.get_path("stdlib")]
    paths += [str(Path(autograder.__file__).parent), *_package_folders()]
    paths += filter(os.path.isabs, dict(limits.environment).get("PYTHONPATH", "").split(os.pathsep))
    for prefix in {sys.prefix, sys.base_prefix}:
        paths += [f"{prefix}/{part}" for part in ("lib", "bin", "include", "pyvenv.cfg")]
    if site.ENABLE_USER_SITE:
        paths.append(site.getusersitepackages())
    existing = [Path(os.path.normpath(path)) for path in paths if os.path.exists(path)]
    return tuple(sorted({*existing, *(path.resolve() for path in existing)}))


def _package_folders() -> list[str]:
    """List the folders of installed packages that a kernel has on its path, such as those that a .pth file adds."""
    inherited = {os.path.abspath(folder) for folder in (".", *os.environ.get("PYTHONPATH", "").split(os.pathsep))}
    folders = [folder for folder in sys.path if os.path.abspath(folder) not in inherited]
    return [folder for folder in folders if any(Path(folder).glob("*.dist-info"))]
