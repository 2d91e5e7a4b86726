"""Copies the course that ships with the toolkit."""

import importlib.metadata
import shutil
from pathlib import Path

import autograder
from autograder.formats.folder import LITTER
from autograder.model.errors import Refusal


def shipped_course() -> Path:
    """The checkout, or else where the wheel put it: outside site-packages, which student code can read."""
    checkout = Path(autograder.__file__).parent.parent
    if (checkout / "nbgrader_config.py").exists():
        return checkout
    for file in importlib.metadata.files("descent-autograder") or ():
        if file.name == "nbgrader_config.py":
            return Path(str(file.locate())).resolve().parent
    raise Refusal("The shipped course is not installed. Install descent-autograder again.")


def copy_course(folder: Path) -> list[str]:
    """Returns the names of its assignments."""
    if folder.exists() and (
        not folder.is_dir() or any(path.name not in (".git", ".venv") for path in folder.iterdir())
    ):
        raise Refusal(f"{folder} is already there, and not empty. Name a new folder.")
    shipped = shipped_course()
    for part in ("source", "reference"):
        shutil.copytree(shipped / part, folder / part, ignore=shutil.ignore_patterns(*LITTER))
    for part in ("nbgrader_config.py", ".gitignore"):
        shutil.copyfile(shipped / part, folder / part)
    (folder / "exchange").mkdir()  # without it, Formgrader has no buttons to release and to collect
    return sorted(path.name for path in (folder / "source").iterdir() if any(path.glob("*.ipynb")))
