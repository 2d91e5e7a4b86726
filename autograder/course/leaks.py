"""Looks through a generated release for anything that should have stayed hidden."""

import difflib
import json
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.model.assignment import Assignment, Files
from autograder.model.cells import squeezed

MARKERS = ("BEGIN SOLUTION", "END SOLUTION", "BEGIN HIDDEN TEST", "END HIDDEN TEST", "BEGIN MARK SCHEME")
TELLING = 25  # characters; a shorter passage may recur by chance


def leaks(assignment: Assignment, release: Files) -> Iterator[str]:
    texts = {name: _text(name, content) for name, content in release.items()}
    hidden = {content: name for name, content in assignment.reference.items() if name.endswith(".py") and content}
    for name, text in texts.items():
        where = f"source/{assignment.name}/{name}"
        if release[name] in hidden or PurePosixPath(name).stem.lower() in ("solution", "solutions", "rubric"):
            yield f"{where} looks like a hidden file, and every file in source/ is handed out. Move it to reference/."
        if marker := next((marker for marker in MARKERS if squeezed(marker) in text.upper()), None):
            step = (
                "Check its spelling and the kind of cell" if name.endswith(".ipynb") else "Move the file out of source/"
            )
            yield f"{where} still holds {marker!r}. {step}."
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            if slip := _slip(solved, released):
                yield f"{assignment.place_of(cell)}: {slip}. Check the spelling of the markers."
            for name in {name for secret in _removed(solved, released) for name in texts if secret in texts[name]}:
                yield f"{assignment.place_of(cell)}: what is hidden there also stands in the released {name}."


def _slip(solved: str, released: str) -> str:
    """nbgrader takes a misspelt marker for a comment."""
    for region in ("SOLUTION", "HIDDEN TESTS"):
        if solved.count(f"END {region}") > solved.count(f"BEGIN {region}"):
            return f"END {region} has no BEGIN {region}"
    for line in released.splitlines():
        comment = line.strip("# \t").upper()
        if line.lstrip().startswith("#") and difflib.get_close_matches(comment, MARKERS, 1, 0.88):
            return f"{line.strip()!r} would be handed out"
    return ""


def _text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        return squeezed("".join("".join(cell["source"]) for cell in json.loads(content)["cells"]))
    return squeezed(content.decode(errors="replace"))


def _removed(solved: str, released: str) -> Iterator[str]:
    """The passages of a cell that students do not get."""
    before = [line for line in solved.splitlines() if not any(marker in line for marker in MARKERS)]
    for change, start, end, _, _ in difflib.SequenceMatcher(None, before, released.splitlines()).get_opcodes():
        if change != "equal" and len(passage := squeezed("".join(before[start:end]))) >= TELLING:
            yield passage
