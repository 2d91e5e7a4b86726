"""Finds a course as nbgrader does, without the second that it takes to import nbgrader."""

import contextlib
import glob
import os
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, PyFileConfigLoader

SETTINGS = "nbgrader_config.py"


def settings_files(folder: Path) -> list[Path]:
    """The files that nbgrader looks for when it runs in this folder. A later one overrides an earlier one."""
    return [Path(each, SETTINGS) for each in (*reversed(jupyter_config_path()), str(folder))]


def course_root(folder: Path) -> Path | None:
    """The root of the course that nbgrader would use in this folder; None if it has no assignment that we can see."""
    config = Config()
    for file in settings_files(folder):
        config.merge(_read(file))
    root = Path(os.path.abspath(folder / str(config.CourseDirectory.get("root", ""))))
    if root != folder:
        config.merge(_read(root / SETTINGS))
    structure = config.CourseDirectory.get("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
    source = glob.escape(config.CourseDirectory.get("source_directory", "source"))
    pattern = structure.format(nbgrader_step=source, student_id=".", assignment_id="*")
    return root if any(glob.iglob(f"{pattern}/*.ipynb", root_dir=root)) else None  # noqa: PTH207


def _read(file: Path) -> Config:
    with contextlib.suppress(Exception):  # nbgrader too goes on without a file that is absent or faulty
        return PyFileConfigLoader(str(file)).load_config()
    return Config()
