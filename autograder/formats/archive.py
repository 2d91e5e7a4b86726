"""Zip archives, read into memory within limits. Nothing is ever extracted by its own name."""

import contextlib
import io
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import BinaryIO

from autograder.formats.folder import DEEPEST, LONGEST_PATH, Allowance, is_litter
from autograder.model.assignment import Files
from autograder.model.errors import Unreadable

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
UTF8_NAME = 0x800


def members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """The regular files of an archive, under names that cannot leave the folder they are put in."""
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & UTF8_NAME:
            # macOS and `zip` write UTF-8 without saying so. Windows writes code page 437, as zipfile has read it.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        path = PurePosixPath(name.replace("\\", "/"))
        parts = [part.replace(":", "_") for part in path.parts if part.strip("./")]
        if name.endswith(("/", "\\")) or stat.S_ISLNK(info.external_attr >> 16) or any(map(is_litter, parts)):
            continue
        if 0 < len(parts) <= DEEPEST and len(name.encode()) <= LONGEST_PATH:
            yield "/".join(part.encode()[-200:].decode(errors="ignore") for part in parts), info


def date_of(info: zipfile.ZipInfo) -> datetime | None:
    """The date on a file, by the clock of the machine that wrote the archive."""
    try:
        return datetime(*info.date_time)
    except ValueError:
        return None


def read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance) -> bytes:
    allowance.take(info.file_size)
    # zipfile bounds what it inflates for these two methods alone.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{info.filename} is compressed in an unusual way.", "Ask for an ordinary zip.")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except DAMAGE as error:
        raise Unreadable(
            f"{info.filename} is damaged or has a password.", "Ask the student to send it again."
        ) from error


def unzipped(name: str, content: bytes, allowance: Allowance, depth: int = 1) -> Files:
    """The files in an archive and in the archives within it, each below the name of its archive."""
    if depth > allowance.limits.archive_depth:
        raise Unreadable(
            f"The submission's zip archives are nested more than {allowance.limits.archive_depth} deep.",
            "Ask for the notebook alone, or raise c.Autograder.archive_depth.",
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except DAMAGE as error:
        raise Unreadable(f"{name} is a damaged zip archive.", "Ask the student to send it again.") from error
    files: Files = {}
    for inner, info in members(archive):
        path, data = f"{name}/{inner}", read_member(archive, info, allowance)
        files |= unzipped(path, data, allowance, depth + 1) if is_zip(path) else {path: data}
    return files


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def write_zip(target: BinaryIO, files: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name)  # with no date, so that the same files give the same archive
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
