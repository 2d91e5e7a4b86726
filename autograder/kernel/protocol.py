"""The words that the grader shares with its kernels and their parent."""

KERNEL, COLD = "kernel", "cold"  # what a parent loads before it forks: a kernel, nothing, or else the module named
# The first byte of a message on the call channel names its conversation. An empty one sends the kernel back to cells.
CHECKS, JUDGE = b"c", b"j"
# Edited code has a conversation apart, which is begun anew for each try, so that its objects do not pile up.
EDITS, NEW_EDITS = b"e", b"n"


class OutOfSteps(BaseException):
    """Ends edited code that has run too long. It is no Exception, so that the student's own handlers let it through."""
