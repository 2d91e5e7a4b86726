"""Makes the manual's reference pages from the code, so that each fact is stored once. `make docs` runs it."""

from pathlib import Path

from tools.reference import api, commands, settings

DOCS = Path(__file__).parents[2] / "docs"
NOTICE = "<!-- `make docs` makes this page from the code. Change the help text or the docstring, and not this file. -->"
WRITERS = {"commands.md": commands.blocks, "settings.md": settings.blocks, "api.md": api.blocks}


def page(name: str) -> str:
    """Return the text that the page of this name must have."""
    return "\n\n".join([NOTICE, *WRITERS[name]()]) + "\n"
