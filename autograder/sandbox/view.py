"""A file system of one kernel's own, which holds only what it may use, and a private /tmp and /dev/shm.

It needs namespaces, which many containers and some distributions withhold.
"""

import functools
import os
import tempfile
from pathlib import Path

from autograder.model.limits import Limits
from autograder.sandbox import linux
from autograder.sandbox.backend import Access
from autograder.sandbox.paths import readable_paths

NEW_MOUNTS, NEW_USERS, NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
READ_ONLY, NO_SETUID, NO_DEVICES, NO_EXEC, REMOUNT, BIND, RECURSIVE, PRIVATE = 1, 2, 4, 8, 32, 1 << 12, 1 << 14, 1 << 18
PRIVATE_FOLDERS = ("/tmp", "/dev/shm")
DESCRIPTOR_LINKS = {"fd": "", "stdin": "0", "stdout": "1", "stderr": "2"}


@functools.cache
def is_possible() -> bool:
    """Tell whether this machine lets us make a view, by making one."""
    limits = Limits()
    with tempfile.TemporaryDirectory(prefix="autograder-") as root:
        access = Access(readable_paths(limits), Path(root, "scratch"), Path(root, "sockets"))
        for folder in (access.scratch, access.sockets):
            folder.mkdir()
        return linux.succeeds_in_a_child(lambda: enter(access, limits, folder=access.scratch))


def enter(access: Access, limits: Limits, folder: Path) -> None:
    """Move this process into a new view, with no network, and then into `folder`. Raises OSError."""
    _enter_namespaces()
    umask = os.umask(0o022)
    top = access.root / "view"
    top.mkdir(exist_ok=True)
    size = f"mode=755,size={limits.disk_mb}m,nr_inodes={limits.file_count + 1000}"
    linux.call("mount", b"tmpfs", bytes(top), b"tmpfs", NO_SETUID | NO_DEVICES, size.encode())
    for name in PRIVATE_FOLDERS:
        (private := top / name.removeprefix("/")).mkdir(parents=True)
        private.chmod(0o1777)
    for name, number in DESCRIPTOR_LINKS.items():
        (top / "dev" / name).symlink_to(Path("/proc/self/fd", number))
    shown = [Path("/proc"), Path(os.devnull), access.scratch, access.sockets]
    for path in shown:
        _show(path, top)
    for path in access.readable:
        if not any(path.is_relative_to(other) for other in shown):
            shown.append(path)
            _show(path, top, is_read_only=True)
    os.chroot(top)
    os.chdir(folder)
    os.umask(umask)


def _enter_namespaces() -> None:
    user, group = os.geteuid(), os.getegid()
    linux.call("unshare", NEW_MOUNTS | NEW_NETWORK | (NEW_USERS if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    linux.call("mount", None, b"/", None, RECURSIVE | PRIVATE, None)


def _show(path: Path, top: Path, is_read_only: bool = False) -> None:
    """Make a file or folder appear in the view, under the same path."""
    place = top / path.relative_to("/")
    place.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        place.mkdir(exist_ok=True)
    else:
        place.touch()
    linux.call("mount", bytes(path), bytes(place), None, BIND | RECURSIVE, None)
    if is_read_only:
        kept = os.statvfs(place).f_flag & (NO_SETUID | NO_DEVICES | NO_EXEC)
        linux.call("mount", None, bytes(place), None, REMOUNT | BIND | READ_ONLY | kept, None)
