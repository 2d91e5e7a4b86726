"""The files outside its own folder that student code may read."""

import os
import site
import sys
import sysconfig
from pathlib import Path

from autograder.model.limits import Limits

SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/local/share/fonts
    /usr/share/zoneinfo /usr/share/locale /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
    /dev/urandom /dev/random /dev/zero /sys/devices/system/cpu"""
PROGRAMS = "/bin /usr/bin /usr/local/bin /usr/libexec /usr/include /etc/alternatives"


def readable_paths(limits: Limits, programs: bool) -> tuple[Path, ...]:
    """List the libraries, fonts and `read_paths` that exist here, and with `programs` the executables too.

    sys.path as a whole is never among them, since it may hold the course.
    """
    prefixes = {sys.prefix, sys.base_prefix}
    paths = [*SYSTEM.split(), *limits.read_paths, *site.getsitepackages(), sysconfig.get_path("stdlib")]
    paths += [f"{prefix}/lib" for prefix in prefixes]
    if site.ENABLE_USER_SITE:
        paths.append(site.getusersitepackages())
    if programs:
        paths += PROGRAMS.split()
        paths += [f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "pyvenv.cfg")]
    existing = {Path(path).resolve() for path in paths if os.path.exists(path)}  # noqa: PTH110 - never raises
    return tuple(sorted(existing))
