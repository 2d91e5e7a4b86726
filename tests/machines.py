"""Runs a command as if on a poorer machine: `python tests/machines.py LACK[,LACK] COMMAND...`."""

import errno
import os
import stat
import sys
from pathlib import Path

import pyseccomp as seccomp

from autograder.sandbox import linux, view

# The system calls that each lack refuses. Containers answer EPERM, and old kernels ENOSYS.
LACKS = {
    "landlock": ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"),
    "namespaces": ("unshare",),
    "users": ("setresuid",),
}
NEW_LISTENER = 8


def lacking(*lacks):
    """The words to put before a command."""
    return [sys.executable, "-P", __file__, ",".join(lacks)] if lacks else []


def open_up_python():
    """For this process alone, let every user reach this Python, even if it is installed in root's home."""
    prefix = Path(sys.base_prefix)
    for folder in prefix.parents:
        if not folder.stat().st_mode & stat.S_IXOTH:
            linux.call("unshare", view.NEW_MOUNTS)
            linux.call("mount", None, b"/", None, view.RECURSIVE | view.PRIVATE, None)
            python = os.open(prefix, os.O_PATH)
            linux.call("mount", b"tmpfs", bytes(folder), b"tmpfs", 0, b"mode=711")
            prefix.mkdir(parents=True)
            linux.call("mount", b"/proc/self/fd/%d" % python, bytes(prefix), None, view.BIND, None)


if __name__ == "__main__":
    if sys.argv[1] == "landlock,namespaces":
        open_up_python()
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for lack in sys.argv[1].split(","):
        if lack == "supervisor":  # as on a host that has a listener of its own
            listens = seccomp.Arg(1, seccomp.MASKED_EQ, NEW_LISTENER, NEW_LISTENER)
            rules.add_rule(seccomp.ERRNO(errno.EBUSY), "seccomp", listens)
        for call in LACKS.get(lack, ()):
            rules.add_rule(seccomp.ERRNO(errno.EPERM), call)
    rules.load()
    os.execvp(sys.argv[2], sys.argv[2:])
