"""A student's answer as text for a person. Pictures become fingerprints, so that different ones differ."""

import dataclasses
import hashlib
import html
import itertools
import json
import posixpath
import re
from typing import Any
from urllib.parse import unquote

from autograder.formats.folder import digest
from autograder.formats.pictures import kind_of
from autograder.formats.text import some
from autograder.model.assignment import Files
from autograder.model.cells import MAY_BE_FOR_NEXT, Cell, cell_key, grade_id, is_answer, is_code, is_scored
from autograder.model.result import Question, text_fingerprint

LONGEST = 20_000
LONGEST_OUTPUT = 2000
MOST_PICTURES = 50
# The common forms of a link. Stored marks depend on what this finds and in which order, so it must not change.
LINK = re.compile(r"""\]\(<?([^)>]{1,300}?)>?(?: "[^"]*")?\)|src=["']([^"']{1,300})""")
ADDRESS_START = re.compile(r"""(?:\][(:]|\b(?:src|href)\s*+=)[\s>]*+["'<]?(?=(.{1,300}))""", re.IGNORECASE)
ADDRESS_END = re.compile(r"""[\s"')>]|/>|$""")


def as_shown(text: str, cells: list[Cell], files: Files) -> str:
    """`cells` are those that hold the text, and may have pictures attached."""
    text = re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", lambda found: f"picture {_fingerprint(found[0])}", text)
    linked = [(a or b).replace("%20", " ").removeprefix("./") for a, b in LINK.findall(text[:LONGEST])]
    linked = [name for name in linked if name in files]
    pictures = [files[name].hex() for name in linked[:MOST_PICTURES]]
    pictures += [bundle for cell in cells for bundle in cell.get("attachments", {}).values()]
    pictures = pictures[:MOST_PICTURES]
    if not all(map(is_code, cells)):
        others = [name for name in linked_pictures(text[: 2 * LONGEST], files) if name not in linked[:MOST_PICTURES]]
        pictures += [files[name].hex() for name in others[:MOST_PICTURES]]
    marks = [f"[picture {_fingerprint(picture)}]" for picture in pictures]
    return "\n".join([_cut(text, LONGEST), *marks]) if text else ""


def linked_pictures(text: str, files: Files) -> list[str]:
    """The handed-in pictures that Markdown may link to, however the address is spelt. A mere mention is no link."""
    unescaped = html.unescape(re.sub(r"\\([^\w\s]|_)", r"\1", text))
    found = set()
    for spelling in {text, unquote(text), unescaped, unquote(unescaped)}:
        named = {name for name in files if posixpath.basename(name) in spelling and kind_of(files[name])}
        if not named:
            continue
        endings = tuple(map(posixpath.basename, named))
        for rest in set(ADDRESS_START.findall(spelling)):
            ends = (end.start() for end in ADDRESS_END.finditer(rest))
            found |= named & {posixpath.normpath(rest[:end]) for end in ends if rest.endswith(endings, 0, end)}
    return sorted(found)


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
    text = re.sub(r" at 0x[0-9a-f]+>", ">", "\n".join(parts))  # an object's address differs from run to run
    return _cut(text, LONGEST_OUTPUT)


def added_cells_shown(cells: list[Cell], files: Files) -> str:
    """The cells that a student added below an answer, each with its output.

    They count as the answer's output. So they tell answers apart, and a mark still holds for its own attempt.
    """
    parts = []
    for label, run in labelled_runs(cells):
        parts.append(f"[{label}]")
        parts += [f"{as_shown(cell['source'], [cell], files)}\n{outputs_shown([cell])}".strip() for cell in run]
    return _cut("\n\n".join(parts), LONGEST)


def labelled_runs(added: list[Cell]) -> list[tuple[str, list[Cell]]]:
    """The cells below an answer in their order, under the words that say how surely they belong to it."""
    sure = "The student added these cells below the answer."
    runs = itertools.groupby(added, lambda cell: bool(cell["metadata"].get(MAY_BE_FOR_NEXT)))
    return [(f"{sure} They may belong to the next question." if doubt else sure, list(run)) for doubt, run in runs]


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
            waiting[cell_key(questions[0].notebook, cell)] = text_fingerprint("".join(cell["source"]))
        elif grade_id(cell) in owned:
            owned[grade_id(cell)] |= waiting
            waiting = {}
    owned[questions[-1].id] |= waiting
    return [dataclasses.replace(question, cells=owned[question.id]) for question in questions]


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}\n[cut; the rest is {_fingerprint(text)}]"


def _fingerprint(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]
