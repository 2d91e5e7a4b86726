"""Writes the course's files into the notebook's folder. It never replaces a file that you have changed."""

import base64
import hashlib
import importlib
import io
import json
import sys
import zipfile
from pathlib import Path

WRITTEN = Path(".autograder-files.json")  # the checksum of each file as a set-up cell last wrote it


def unpack(archive: str, to_hand_in: "list[str]") -> None:
    try:
        written = dict(json.loads(WRITTEN.read_text()))
    except (OSError, TypeError, ValueError):
        written = {}
    is_ready = True
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))) as files:
        for name in files.namelist():
            try:
                is_ready &= place(name, files.read(name), written, name in to_hand_in)
            except OSError as error:
                print(f"{name} cannot be written ({error}). Move this notebook to a new folder, and run it there.")
                return
    importlib.invalidate_caches()
    if is_ready:
        print("The course's files are ready.")
    if to_hand_in:
        print(f"If you change {' or '.join(to_hand_in)}, hand that in together with this notebook.")


def place(name: str, content: bytes, written: "dict[str, str]", is_yours: bool) -> bool:
    """Write one file, unless you have changed it. Return False if you have to do something."""
    path, wanted = Path(name), hashlib.sha256(content).hexdigest()
    found = hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None
    if found not in (None, wanted, written.get(name)):
        if is_yours and written.get(name) == wanted:
            print(f"{name} was kept with your changes.")
            return True
        print(f"{name} was kept, but it differs from the version that this notebook comes with.")
        print("  To get that version, rename the file, restart the kernel, and run this cell again.")
        return False
    if found != wanted:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    if written.get(name) != wanted:
        written[name] = wanted
        WRITTEN.write_text(json.dumps(written))
    if found not in (None, wanted):
        print(f"{name} was replaced by the version that this notebook comes with. You had not changed it.")
        module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if module in sys.modules:
            print("  The other version is still loaded. Restart the kernel, and run the cells again.")
            return False
    return True
