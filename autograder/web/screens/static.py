"""The style sheets and the scripts."""

import mimetypes
from pathlib import Path

from autograder.web.routes import File, Route, page


def _static(path: Path) -> Route:
    return lambda visit: File(path.read_bytes(), f"{mimetypes.guess_type(path)[0]}; charset=utf-8")


for _path in (Path(__file__).parent.parent / "static").iterdir():
    page(f"static/{_path.name}")(_static(_path))
