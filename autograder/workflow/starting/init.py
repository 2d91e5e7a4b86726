"""Makes a new course: a copy of the one that ships with the toolkit, or an empty one."""

import importlib.metadata
import re
import shutil
from pathlib import Path

import autograder
from autograder.formats.folder import LITTER
from autograder.model.errors import Refusal


def shipped_course() -> Path:
    """Find the shipped course. A wheel puts it outside site-packages, since student code can read that folder."""
    checkout = Path(autograder.__file__).parent.parent
    if (checkout / "nbgrader_config.py").exists():
        return checkout
    for file in importlib.metadata.files("descent-autograder") or ():
        if file.name == "nbgrader_config.py":
            return Path(str(file.locate())).resolve().parent
    raise Refusal("The shipped course is not installed. Install descent-autograder again.")


def copy_course(folder: Path) -> list[str]:
    """Make a course that holds the shipped assignments, and return their names."""
    shipped = shipped_course()
    _start_course(folder, (shipped / "nbgrader_config.py").read_text())
    for part in ("source", "reference"):
        shutil.copytree(shipped / part, folder / part, ignore=shutil.ignore_patterns(*LITTER))
    _link_shared_modules(folder / "source")
    return sorted(path.name for path in (folder / "source").iterdir() if any(path.glob("*.ipynb")))


def make_empty_course(folder: Path) -> None:
    """Make a course with no assignment. It is named after its folder, and has the default limits."""
    paragraphs = (shipped_course() / "nbgrader_config.py").read_text().split("\n\n")
    settings = "\n\n".join(paragraph for paragraph in paragraphs if not paragraph.startswith("# The shipped"))
    course_id = "-".join(re.findall(r"\w+", folder.resolve().name, re.ASCII)) or "course"
    _start_course(folder, re.sub(r'course_id = ".*"', f'course_id = "{course_id}"', settings))
    (folder / "source").mkdir()
    (folder / "source" / ".gitkeep").touch()  # git keeps no empty folder, and without this one a clone is no course


def _start_course(folder: Path, settings: str) -> None:
    """Write what every course has. Refuse a folder that holds more than a repository and a virtual environment."""
    if folder.exists() and (
        not folder.is_dir() or any(path.name not in (".git", ".venv") for path in folder.iterdir())
    ):
        raise Refusal(f"{folder} is already there, and it is not an empty folder. Name a new folder.")
    (folder / "exchange").mkdir(parents=True)  # without it, Formgrader has no buttons to release and to collect
    (folder / "nbgrader_config.py").write_text(settings)
    shutil.copyfile(shipped_course() / ".gitignore", folder / ".gitignore")


def _link_shared_modules(source: Path) -> None:
    """Store each module of source/ once. A wheel cannot hold links, so the assignments come with copies."""
    for shared in source.glob("*.py"):
        for copy in source.glob(f"*/{shared.name}"):
            copy.unlink()
            try:
                copy.symlink_to(Path("..", shared.name))
            except OSError:  # the file system has no links
                shutil.copyfile(shared, copy)
