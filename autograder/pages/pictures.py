"""Turns the pictures of a cell into data: URLs, so that a page loads nothing."""

import base64
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from autograder.model.limits import MB

LARGEST_MB = 10  # of one linked file
KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")
EMBEDDED = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")
_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF....WEBP)|(?P<bmp>BM....\0\0)"
    rb"|(?P<svg>\s*(?:<[?!].{0,2000}?)?<svg)",
    re.DOTALL,
)

Reader = Callable[[str, int], bytes | None]  # the start of a file, by its path and the most bytes to read


def bundle_url(bundle: Any, kinds: tuple[str, ...] = KINDS) -> str | None:
    """The picture in an attachment or an output, if it holds a sound one. In an <img>, SVG runs and loads nothing."""
    for kind in kinds:
        content = joined(bundle.get(kind)) if isinstance(bundle, Mapping) else ""
        if kind == "image/svg+xml" and "<svg" in content:
            content = base64.b64encode(content.encode(errors="replace")).decode()
        if EMBEDDED.fullmatch(url := f"data:{kind};base64,{''.join(content.split())}"):
            return url
    return None


def file_url(address: str, read: Reader) -> str | None:
    """The picture file that a link names, if there is one and it is not too large."""
    content = read(address, LARGEST_MB * MB + 1) or read(unquote(address), LARGEST_MB * MB + 1)
    if not content or len(content) > LARGEST_MB * MB or not (found := _SIGNATURE.match(content[:4000])):
        return None
    kind = "svg+xml" if found.lastgroup == "svg" else found.lastgroup
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def joined(text: Any) -> str:
    """Text of a notebook, which a file may hold as a list of lines."""
    if isinstance(text, list):
        return "".join(map(str, text))
    return text if isinstance(text, str) else ""
