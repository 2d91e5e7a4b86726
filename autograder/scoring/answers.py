"""A student's answer as text for a person. Pictures become fingerprints, so that different ones differ."""

import dataclasses
import hashlib
import json
import re
from typing import Any

from autograder.formats.folder import digest
from autograder.formats.text import some
from autograder.model.assignment import Files
from autograder.model.cells import Cell, grade_id, is_answer, is_scored
from autograder.model.result import Question, text_fingerprint

LONGEST = 20_000
LINK = re.compile(r"""\]\(<?([^)>]{1,300}?)>?(?: "[^"]*")?\)|src=["']([^"']{1,300})""")


def as_shown(text: str, cells: list[Cell], files: Files) -> str:
    """`cells` are those that hold the text, and may have pictures attached."""
    text = re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", lambda found: f"picture {_fingerprint(found[0])}", text)
    linked = [(a or b).replace("%20", " ").removeprefix("./") for a, b in LINK.findall(text[:LONGEST])]
    pictures = [files[name].hex() for name in linked if name in files]
    pictures += [bundle for cell in cells for bundle in cell.get("attachments", {}).values()]
    text = text if len(text) <= LONGEST else f"{text[:LONGEST]}\n[cut; the rest is {_fingerprint(text)}]"
    return "\n".join([text, *(f"[picture {_fingerprint(picture)}]" for picture in pictures[:50])]) if text else ""


def outputs_shown(cells: list[Cell]) -> str:
    parts = []
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        data = output.get("data", {})
        if any(kind.startswith("image/") for kind in data):
            parts.append(f"[picture {_fingerprint(data)}]")
        elif len(data) > 1 and str(data.get("text/plain", "<")).startswith("<"):  # it only names the object's class
            parts.append(f"{data.get('text/plain', '')} [shown as {_fingerprint(data)}]")
        else:
            parts.append(str(output.get("text") or data.get("text/plain") or output.get("ename", "")).rstrip())
    text = "\n".join(parts)
    return text if len(text) <= 2000 else f"{text[:2000]}\n[cut; the rest is {_fingerprint(text)}]"


def files_shown(files: Files) -> str:
    """The files that lie beside the notebooks, by name and with one fingerprint; nothing if there are none."""
    others = {name: content for name, content in files.items() if not name.endswith(".ipynb")}
    return f"[beside it, {digest(others)[:10]}: {some(sorted(others))}]" if others else ""


def has_picture(text: str) -> bool:
    """Does an answer or an output, as it is shown, stand for a picture somewhere?"""
    return bool(re.search(r"picture [0-9a-f]{10}", text))


def is_cut(text: str) -> bool:
    """Is an answer, as it is shown, only the start of what was written?"""
    return bool(re.search(r"\n\[cut; the rest is [0-9a-f]{10}\]", text))


def without_picture_marks(text: str) -> str:
    """An answer as it is shown, less the lines that stand for its attached and linked pictures."""
    return re.sub(r"\n\[picture [0-9a-f]{10}\]", "", text)


def with_answer_cells(questions: list[Question], cells: list[Cell]) -> list[Question]:
    """The questions of one notebook, each with the unscored answer cells before it. The last takes the rest."""
    if not questions:
        return []
    owned: dict[str, dict[str, str]] = {question.id: {} for question in questions}
    waiting: dict[str, str] = {}
    for cell in cells:
        if is_answer(cell) and not is_scored(cell):
            waiting[f"{questions[0].notebook}/{grade_id(cell)}"] = text_fingerprint("".join(cell["source"]))
        elif grade_id(cell) in owned:
            owned[grade_id(cell)] |= waiting
            waiting = {}
    owned[questions[-1].id] |= waiting
    return [dataclasses.replace(question, cells=owned[question.id]) for question in questions]


def _fingerprint(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]
