"""Runs a command as if on a poorer machine: `python tests/machines.py LACK[,LACK] COMMAND...`."""

import errno
import os
import sys

import pyseccomp as seccomp

# The system calls that each lack refuses. Containers answer EPERM, and old kernels ENOSYS.
LACKS = {
    "landlock": ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"),
    "namespaces": ("unshare",),
}
NEW_LISTENER = 8


def lacking(*lacks):
    """The words to put before a command."""
    return [sys.executable, __file__, ",".join(lacks)] if lacks else []


if __name__ == "__main__":
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for lack in sys.argv[1].split(","):
        if lack == "supervisor":  # as on a host that has a listener of its own
            listens = seccomp.Arg(1, seccomp.MASKED_EQ, NEW_LISTENER, NEW_LISTENER)
            rules.add_rule(seccomp.ERRNO(errno.EBUSY), "seccomp", listens)
        for call in LACKS.get(lack, ()):
            rules.add_rule(seccomp.ERRNO(errno.EPERM), call)
    rules.load()
    os.execvp(sys.argv[2], sys.argv[2:])
