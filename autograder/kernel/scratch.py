"""The folders in which student code runs."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from autograder.formats.folder import DEEPEST, write_files
from autograder.model.assignment import Files
from autograder.model.limits import MB, Limits


def new_root() -> Path:
    """Make a private folder whose path is short enough for a socket."""
    fits = os.name != "posix" or len(tempfile.gettempdir()) < 50
    return Path(tempfile.mkdtemp(prefix="autograder-", dir=None if fits else "/tmp")).resolve()


def destroy(folder: Path) -> None:
    """Remove a folder, whatever student code has done to it."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # student code can make folders too deep or too closed for Python
        if os.name == "posix" and folder.exists():
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, folder], check=False, capture_output=True)


class Scratch:
    """A copy of one submission's files. Trusted code never imports or opens anything in it."""

    def __init__(self, root: Path, files: Files, limits: Limits) -> None:
        self.home = root / "home"
        self.sockets = root / "sockets"
        self.work = self.home / "work"
        self.files, self.limits = files, limits
        self.reset()

    def reset(self) -> None:
        self.close()
        write_files(self.work, self.files)

    def close(self) -> None:
        if self.home.exists():
            destroy(self.home)

    def overflows(self, unlinked: int = 0) -> bool:
        """Tell whether the code has written more than it may. `unlinked` is the size of its open files with no name."""
        room = self.limits.disk_mb * MB + sum(map(len, self.files.values())) - unlinked
        entries = self.limits.file_count + len(self.files)
        folders = [(str(self.home), 0), (str(self.sockets), 0)]
        while folders:
            folder, depth = folders.pop()
            try:
                for entry in os.scandir(folder):
                    entries -= 1
                    room -= entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, depth + 1))
                    if entries < 0 or room <= 0 or depth > 2 * DEEPEST:
                        return True
            except (FileNotFoundError, NotADirectoryError):  # removed while we looked
                continue
            except OSError:  # a folder that cannot be measured could hide anything
                return True
        return False
