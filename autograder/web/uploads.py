"""The files that staff have uploaded. Each lies in a private folder whose name student code cannot read."""

import contextlib
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from autograder.model.errors import Refusal
from autograder.model.limits import MB

PREFIX = "autograder-upload-"  # Course.secrets() names its first word
KEPT_SECONDS = 24 * 3600
LONGEST_NAME = 200  # bytes


class Upload:
    """A file under the name that its user gave it. It goes when it is closed, or when Python ends."""

    def __init__(self, name: str) -> None:
        own = PurePosixPath(name.replace("\0", "")).name.encode()[-LONGEST_NAME:].decode(errors="ignore")
        self.id = secrets.token_hex(16)
        self._folder = tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True)
        self.path = Path(self._folder.name, own.lstrip(".") or "upload")

    def close(self) -> None:
        self._folder.cleanup()


class Uploads:
    def __init__(self) -> None:
        self._by_id: dict[str, Upload] = {}

    def new(self, name: str, size: int) -> Upload:
        """Make room for a file of this many bytes."""
        _remove_forgotten()
        if size > (free := shutil.disk_usage(tempfile.gettempdir()).free):
            raise Refusal(
                f"{name} needs {size // MB} MB, and the server's temporary folder has {free // MB} MB free. "
                "Upload it in parts, or start the server with TMPDIR set to a larger folder."
            )
        upload = Upload(name)
        self._by_id[upload.id] = upload
        return upload

    def path(self, id: str) -> Path | None:
        """The file with this id; None for no id."""
        if not id:
            return None
        upload = self._by_id.get(id)
        if not (upload and upload.path.is_file()):
            raise Refusal("The uploaded file is no longer on the server. Choose it again.")
        return upload.path

    def remove(self, *ids: str) -> None:
        for id in ids:
            if upload := self._by_id.pop(id, None):
                upload.close()

    def close(self) -> None:
        self.remove(*self._by_id)

    @contextlib.contextmanager
    def used_once(self, *ids: str) -> Iterator[list[Path | None]]:
        """The files, which are removed afterwards."""
        try:
            yield [self.path(id) for id in ids]
        finally:
            self.remove(*ids)


def _remove_forgotten() -> None:
    """Remove this account's old uploads, also those of a server that was killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.getuid() and time.time() - status.st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder)
