"""Turns the pictures of a cell into data: URLs, so that a page loads nothing."""

import base64
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from autograder.formats.pictures import EMBEDDED, KINDS, SVG, kind_of
from autograder.model.cells import joined
from autograder.model.limits import MB

LARGEST_MB = 10  # of one linked file

Reader = Callable[[str, int], bytes | None]  # the start of a file, by its path and the most bytes to read


def bundle_url(bundle: Any, kinds: tuple[str, ...] = KINDS) -> str | None:
    """The picture in an attachment or an output, if it holds a sound one."""
    for kind in kinds:
        content = joined(bundle.get(kind)) if isinstance(bundle, Mapping) else ""
        if kind == SVG and "<svg" in content:
            content = base64.b64encode(content.encode(errors="replace")).decode()
        if EMBEDDED.fullmatch(url := f"data:{kind};base64,{''.join(content.split())}"):
            return url
    return None


def file_url(address: str, read: Reader) -> str | None:
    """The picture file that a link names, if there is one and it is not too large."""
    content = read(address, LARGEST_MB * MB + 1) or read(unquote(address), LARGEST_MB * MB + 1)
    if not content or len(content) > LARGEST_MB * MB or not (kind := kind_of(content)):
        return None
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
