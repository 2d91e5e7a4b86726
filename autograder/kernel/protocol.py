"""The words that the grader shares with its kernels and their parent."""

KERNEL, COLD = "kernel", "cold"  # what a parent loads before it forks: a kernel, nothing, or else the module named
SERVE_CALLS = "calls_request"  # the type of the shell message that makes a kernel answer on the call channel
# The first byte of a message says which conversation it belongs to. An empty message sends the kernel back to cells.
CHECKS, JUDGE = b"c", b"j"
