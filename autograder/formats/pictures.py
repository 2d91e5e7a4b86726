"""The kinds of picture that we show, and how each is known."""

import re

SVG = "image/svg+xml"  # in an <img>, it runs and loads nothing
KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", SVG)
EMBEDDED = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")
_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF....WEBP)|(?P<bmp>BM....\0\0)"
    rb"|(?P<svg>\s*(?:<[?!].{0,2000}?)?<svg)",
    re.DOTALL,
)


def kind_of(content: bytes) -> str | None:
    """The kind of picture that a file is, by its first bytes; None if it is no picture."""
    found = _SIGNATURE.match(content[:4000])
    if not found:
        return None
    return SVG if found.lastgroup == "svg" else f"image/{found.lastgroup}"
