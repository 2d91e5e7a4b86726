"""The limits that the operating system enforces by itself. They apply with any back end, and with none."""

import sys

from autograder.model.limits import MB, Limits

OPEN_FILES = 1024
LIBRARIES_MB = 8192  # of address space beyond the memory limit: a GPU build of PyTorch maps gigabytes of code


def limit_resources(limits: Limits) -> None:
    """Cap this process's memory, file size and open files for good. Needs a POSIX system.

    The code sees MemoryError, or OSError for a file that is too large or one too many.
    """
    import resource

    import psutil

    amounts = {resource.RLIMIT_FSIZE: limits.disk_mb * MB, resource.RLIMIT_NOFILE: OPEN_FILES, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":  # macOS does not enforce these, so there the grader's watch is the only limit
        used = psutil.Process().memory_info()
        amounts[resource.RLIMIT_DATA] = used.data + limits.memory_mb * MB
        amounts[resource.RLIMIT_AS] = used.vms + (limits.memory_mb + LIBRARIES_MB) * MB
    for kind, amount in amounts.items():
        _, ceiling = resource.getrlimit(kind)
        allowed = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
        resource.setrlimit(kind, (allowed, allowed))
