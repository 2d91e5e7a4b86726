"""The limits that the operating system enforces by itself. They apply with any back end, and with none."""

import psutil

from autograder.model.limits import MB, Limits

OPEN_FILES = 1024


def limit_resources(limits: Limits) -> None:
    """Cap this process's memory, file size and open files for good. Needs a POSIX system.

    The code sees MemoryError, or OSError for a file that is too large or one too many.
    """
    import resource

    for kind, amount in (
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MB),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        _, ceiling = resource.getrlimit(kind)
        allowed = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
        resource.setrlimit(kind, (allowed, allowed))
