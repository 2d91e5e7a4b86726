"""A student's answer as text for a person. Pictures become fingerprints, so that different ones differ."""

import hashlib
import json
import re
from typing import Any

from autograder.model.assignment import Files
from autograder.model.cells import Cell

LONGEST = 20_000
LINK = re.compile(r"""\]\(<?([^)>]{1,300}?)>?(?: "[^"]*")?\)|src=["']([^"']{1,300})""")


def as_shown(text: str, cells: list[Cell], files: Files) -> str:
    """`cells` are those that hold the text, and may have pictures attached."""
    text = re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", lambda found: f"picture {_mark(found[0])}", text)
    linked = [(a or b).replace("%20", " ").removeprefix("./") for a, b in LINK.findall(text[:LONGEST])]
    pictures = [files[name].hex() for name in linked if name in files]
    pictures += [bundle for cell in cells for bundle in cell.get("attachments", {}).values()]
    text = text if len(text) <= LONGEST else f"{text[:LONGEST]}\n[cut; the rest is {_mark(text)}]"
    return "\n".join([text, *(f"[picture {_mark(picture)}]" for picture in pictures[:50])]) if text else ""


def outputs_shown(cells: list[Cell]) -> str:
    parts = []
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        data = output.get("data", {})
        if any(kind.startswith("image/") for kind in data):
            parts.append(f"[picture {_mark(data)}]")
        else:
            parts.append(str(output.get("text") or data.get("text/plain") or output.get("ename", "")).rstrip())
    text = "\n".join(parts)
    return text if len(text) <= 2000 else f"{text[:2000]}\n[cut; the rest is {_mark(text)}]"


def _mark(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]
