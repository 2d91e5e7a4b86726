"""The back end for macOS: a Seatbelt profile that denies all that it does not name."""

import ctypes
import sys

from autograder.model.limits import Limits
from autograder.sandbox.backend import Access, Enclosure

# sysctl is allowed by name, since others of its names show the arguments and environment of any process.
RULES = """(version 1)
(deny default)
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (subpath "/dev/fd"))
(allow file-read* file-write* file-map-executable (subpath (param "SCRATCH")))
(allow file-read* (subpath (param "SOCKETS")))
(allow file-write-create (require-all (subpath (param "SOCKETS")) (vnode-type SOCKET)))
(deny file-write-create (vnode-type SYMLINK))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (subpath (param "SOCKETS")))
(allow network-bind network-inbound network-outbound (subpath (param "SCRATCH")))
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow process-exec)
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow sysctl-read
    (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
    (sysctl-name "kern.hostname" "kern.version" "kern.argmax" "kern.maxfilesperproc" "kern.usrstack64")
    (sysctl-name "sysctl.proc_translated" "vm.loadavg"))
"""


class Seatbelt:
    def describe(self) -> str:
        return "Seatbelt, with no child processes"

    def missing(self) -> str:
        return "" if sys.platform == "darwin" else "Seatbelt needs macOS"

    def enclose(self, access: Access, limits: Limits) -> Enclosure:
        return UnderSeatbelt(access, limits)


class UnderSeatbelt(Enclosure):
    """macOS can neither cap a family of processes nor hold it together, so none start unless the course says so."""

    also_writable = ()

    def __init__(self, access: Access, limits: Limits) -> None:
        self.has_children = bool(limits.allow_subprocesses)
        # Paths go in as parameters, so that no character of theirs can act on the profile.
        readable = {f"READABLE_{number}": path for number, path in enumerate(access.readable)}
        self.parameters = {"SCRATCH": access.scratch, "SOCKETS": access.sockets, **readable}
        rules = [f'(allow file-read* file-map-executable (subpath (param "{name}")))' for name in readable]
        if self.has_children:
            rules.append("(allow process-fork)")
        self.profile = RULES + "\n".join(rules)

    def enter(self) -> None:
        words = [word for name, path in self.parameters.items() for word in (name.encode(), bytes(path))]
        parameters = (ctypes.c_char_p * (len(words) + 1))(*words, None)
        error = ctypes.c_char_p()
        start = ctypes.CDLL(None).sandbox_init_with_parameters
        if start(self.profile.encode(), ctypes.c_uint64(0), parameters, ctypes.byref(error)):
            raise RuntimeError(f"Seatbelt refused the profile: {(error.value or b'').decode(errors='replace')}")
