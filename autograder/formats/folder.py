"""Folders as data: read without following links, written all at once."""

import contextlib
import fnmatch
import hashlib
import os
import posixpath
import shutil
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from autograder.model.assignment import Files
from autograder.model.errors import Unreadable
from autograder.model.limits import MB, Limits

LITTER = (".ipynb_checkpoints", "__pycache__", "__MACOSX", ".DS_Store", "._*", ".git")
DEEPEST = 30
LONGEST_PATH = 600  # bytes, so that any copy of it can still be written
SHARED = stat.S_ISGID | stat.S_IWGRP  # the mode that `chmod g+ws` gives a folder


def is_litter(name: str, ignore: Sequence[str] = ()) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in (*LITTER, *ignore))


def walk(folder: Path, ignore: Sequence[str] = (), prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The regular files below a folder. A link could point at the answers, so none is followed."""
    if prefix.count("/") > DEEPEST or len(os.fsencode(prefix)) > LONGEST_PATH:
        raise Unreadable("The submission has too many folders within folders.", "Ask for the notebook alone.")
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_litter(entry.name, ignore):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk(Path(entry.path), ignore, f"{prefix}{entry.name}/")
        elif entry.is_file(follow_symlinks=False):
            yield prefix + entry.name, entry


class Allowance:
    """The size and number of files that one submission may still take."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.size = self.count = 0

    def take(self, size: int) -> None:
        self.size += size
        self.count += 1
        if self.size > self.limits.submission_mb * MB:
            raise Unreadable(
                f"The submission is larger than {self.limits.submission_mb} MB.",
                "Ask for the notebook alone, or raise c.Autograder.submission_mb.",
            )
        if self.count > self.limits.file_count:
            raise Unreadable(
                f"The submission holds more than {self.limits.file_count} files.",
                "Ask for the notebook alone, or raise c.Autograder.file_count.",
            )


def read_submission(folder: Path, limits: Limits, ignore: Sequence[str] = ()) -> Files:
    """Read the files of one submission. Raises Unreadable if they pass a limit or cannot be opened."""
    if folder.is_symlink():
        raise Unreadable(
            "The submission's folder is a link, and links are not followed.",
            "Put a folder with copies of the files in its place.",
        )
    allowance, files = Allowance(limits), {}
    try:
        for name, _ in walk(folder, ignore):
            with open_within(folder, name) as file:
                size = os.fstat(file.fileno()).st_size
                allowance.take(size)
                files[name] = file.read(size)
    except OSError as error:
        raise Unreadable(f"A file cannot be opened ({error}).", "Check its permissions.") from error
    return files


def open_within(folder: Path, name: str) -> BinaryIO:
    """Open a regular file below a folder, even if its owner is putting links or pipes in its place. Raises OSError."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    descriptor = os.open(folder, flags)
    for part in name.split("/"):
        above = descriptor
        try:
            descriptor = os.open(part, flags, dir_fd=above)
        finally:
            os.close(above)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{name} is not a regular file")
    return os.fdopen(descriptor, "rb")


def parents(name: str) -> Iterator[str]:
    """Yield the folders above a relative path: "a/b/c" gives "a/b" and "a"."""
    while name := posixpath.dirname(name):
        yield name


def without_clashes(files: Files) -> Files:
    """Leave out each file whose folder has the name of another file, such as "a.zip/b" beside "a.zip"."""
    return {name: content for name, content in files.items() if files.keys().isdisjoint(parents(name))}


def digest(files: Files) -> str:
    """Return a hash of the names and the content of some files."""
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(b"%b\0%d\0" % (os.fsencode(name), len(files[name])))
        total.update(files[name])
    return total.hexdigest()


def share(path: Path) -> None:
    """Open a file or folder of ours to its group, whatever our umask, if the folder above it is shared with a group."""
    with contextlib.suppress(OSError):  # it may be a colleague's, or on a disk that has no permissions
        if path.parent.stat().st_mode & SHARED == SHARED:
            rights = stat.S_ISGID | stat.S_IRWXG if path.is_dir() else stat.S_IRGRP | stat.S_IWGRP
            path.chmod(path.stat().st_mode | rights)


def make_folder(folder: Path) -> None:
    """Make a folder and those above it, so that colleagues who share the course can write there too."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        share(folder)


def write_files(folder: Path, files: Files) -> None:
    make_folder(folder)
    for name, content in files.items():
        if "/" in name:
            make_folder((folder / name).parent)
        (folder / name).write_bytes(content)
        share(folder / name)


def beside(path: Path, ending: str) -> Path:
    """A hidden neighbour of a path, which nbgrader's patterns do not match."""
    return path.with_name(f".{path.name}.{ending}")


def remove(folder: Path) -> None:
    """Delete a folder, if it is there. After a crash at any point it is whole or absent."""
    doomed = beside(folder, "old")
    _delete(doomed)
    if os.path.lexists(folder):
        folder.rename(doomed)
        _delete(doomed)


def _delete(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)


def move_folder(folder: Path, target: Path) -> None:
    """Put a folder in the place of another."""
    remove(target)
    make_folder(target.parent)
    folder.rename(target)


def replace_folder(folder: Path, files: Files, keep_old_as: Path | None = None) -> None:
    """Make a folder hold these files. After a crash at any point it is whole or absent, never half written."""
    staged = beside(folder, "new")
    _delete(staged)
    write_files(staged, files)
    if keep_old_as and os.path.lexists(folder):
        move_folder(folder, keep_old_as)
    move_folder(staged, folder)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is written whole."""
    make_folder(path.parent)
    staged = beside(path, "new")
    try:
        with staged.open("wb") as file:
            share(staged)
            yield file
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
