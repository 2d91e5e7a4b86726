"""The files of the autograder zip."""

import json
import sys
from pathlib import Path

import autograder
from autograder.formats.folder import walk
from autograder.gradescope.bundle import BUNDLE_FILE, Bundle
from autograder.gradescope.results import provisional
from autograder.model.assignment import Files

SCRIPTS = Path(__file__).parent / "scripts"
SPARE_SECONDS = 45  # we stop so long before Gradescope would, since its own timeout scores 0


def archive_files(bundle: Bundle, requirements: list[str], minutes: int) -> Files:
    """The two scripts, the assignment, and the toolkit as it is installed here."""
    settings = f"python_version={sys.version_info.major}.{sys.version_info.minor}\n"
    settings += f"seconds={60 * minutes - SPARE_SECONDS}\n"
    files = {name: Path(entry.path).read_bytes().replace(b"\r\n", b"\n") for name, entry in walk(SCRIPTS)}
    files |= {
        "settings.sh": settings.encode(),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
        "provisional.json": json.dumps(provisional(), indent=1).encode(),
        BUNDLE_FILE: bundle.encode(),
    }
    toolkit = walk(Path(autograder.__file__).parent)
    return files | {f"toolkit/autograder/{name}": Path(entry.path).read_bytes() for name, entry in toolkit}
