"""The folders in which student code runs."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from autograder.formats.folder import DEEPEST, write_files
from autograder.model.assignment import Files, Surroundings
from autograder.model.limits import MB, Limits
from autograder.sandbox.backend import Access

OUR_ENTRIES = 8  # the folders that a scratch folder has from the start


def new_root() -> Path:
    """Make a private folder whose path is short enough for a socket, also for one that multiprocessing makes."""
    fits = os.name != "posix" or len(str(Path(tempfile.gettempdir()).resolve())) < 36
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
    """A copy of one submission's files, with a home and a temporary folder. Trusted code never opens anything in it."""

    def __init__(self, root: Path, files: Files, limits: Limits, surroundings: Surroundings) -> None:
        self.top, self.sockets = root / "scratch", root / "sockets"
        access = Access((), self.top, self.sockets)
        self.home, self.temporary = access.home, access.temporary
        self.work = self.top / "courses" / surroundings.working_folder
        self.files, self.limits, self.surroundings = files, limits, surroundings
        self._folders = (self.work, self.home, self.temporary, access.shared_memory)
        self.reset()

    def reset(self) -> None:
        self.close()
        for folder in self._folders:
            folder.mkdir(parents=True)
        write_files(self.work, self.files)
        for base, links in ((self.home, self.surroundings.in_home), (self.top / "courses", self.surroundings.nearby)):
            for name, target in links:
                link = base / name
                if link.resolve() == link and not link.exists():  # or it is within a folder that is linked already
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(target)

    def is_whole(self) -> bool:
        """Tell whether the folders that a new kernel needs are still there."""
        return all(os.path.realpath(folder) == str(folder) and os.path.isdir(folder) for folder in self._folders)

    def close(self) -> None:
        if self.top.exists():
            destroy(self.top)

    def as_typed(self, path: str) -> str:
        """Spell an absolute path as the notebook would, the same in every run. Empty for a path of our own."""
        if Path(path).is_relative_to(self.home):
            return f"~/{Path(path).relative_to(self.home)}"
        if Path(path).is_relative_to(self.temporary) or Path(path).is_relative_to(self.sockets):
            return ""
        if Path(path).is_relative_to(self.top.parent):
            return os.path.relpath(path, self.work)
        return path

    def overflows(self, unlinked: int = 0) -> bool:
        """Tell whether the code has written more than it may. `unlinked` is the size of its open files with no name."""
        room = self.limits.disk_mb * MB + sum(map(len, self.files.values())) - unlinked
        entries = self.limits.file_count + len(self.files) + OUR_ENTRIES
        folders = [(str(self.top), 0), (str(self.sockets), 0)]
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
