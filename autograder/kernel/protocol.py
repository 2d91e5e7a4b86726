"""What both ends of a kernel's call channel agree on."""

SERVE_CALLS = "calls_request"  # the type of the shell message that makes a kernel answer on the call channel
# The first byte of a message says which conversation it belongs to. An empty message sends the kernel back to cells.
CHECKS, JUDGE = b"c", b"j"
