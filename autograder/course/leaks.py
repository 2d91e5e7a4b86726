"""Looks through a generated release for anything that should have stayed hidden."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.model.assignment import Assignment, Files
from autograder.model.cells import Cell, is_code, squeezed

MARKERS = ("BEGIN SOLUTION", "END SOLUTION", "BEGIN HIDDEN TEST", "END HIDDEN TEST", "BEGIN MARK SCHEME")
TELLING = 25  # characters; a shorter passage may recur by chance
ON_PURPOSE = "shown-elsewhere"  # the tag of a cell whose hidden part students may see in another place
NO_STATEMENT = re.compile(r"""\s*(?:$|#|(?:import|from) \w|[rR]?["']{3})""")
LIST_ITEM = re.compile(r"\s*(?:[-*]\s|\W*\w[.)])")


@dataclass(frozen=True)
class Place:
    """A cell of a released notebook, or a whole released file."""

    file: str
    source: str
    text: str  # the same, without white space
    is_code: bool


@dataclass(frozen=True)
class Recurrence:
    """Something that is hidden in one cell, and stands in a released file."""

    cell: Cell
    file: str
    is_ordinary: bool


def leaks(assignment: Assignment, release: Files) -> Iterator[str]:
    """Say what students must not get."""
    places = _places(release)
    hidden = {content: name for name, content in assignment.reference.items() if name.endswith(".py") and content}
    for name, content in release.items():
        where, stem = f"source/{assignment.name}/{name}", PurePosixPath(name).stem
        if content in hidden or (stem.lower() in ("solution", "solutions", "rubric") and stem != assignment.name):
            yield f"{where} looks like a hidden file, and would be handed out. Move it to reference/."
        if marker := _marker_in("\n".join(place.source for place in places if place.file == name)):
            step = (
                "Check its spelling and the kind of cell" if name.endswith(".ipynb") else "Move the file out of source/"
            )
            yield f"{where} still holds {marker!r}. {step}."
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            if slip := _slip(solved, released):
                yield f"{assignment.place_of(cell)}: {slip}. Check the spelling of the markers."
    for found in _recurrences(assignment, places):
        if not found.is_ordinary:
            yield (
                f"{assignment.place_of(found.cell)}: what is hidden there also stands in the released {found.file}. "
                f"Take it out, or if you mean it, give this cell the tag {ON_PURPOSE}."
            )


def repeated_lines(assignment: Assignment, release: Files) -> Iterator[str]:
    """Say where a hidden line is also an ordinary line of what students get. That is no leak, but worth a look."""
    for found in _recurrences(assignment, _places(release)):
        if found.is_ordinary:
            yield f"{assignment.place_of(found.cell)}: a line hidden there is also an ordinary line of {found.file}."


def _places(release: Files) -> list[Place]:
    places = []
    for name, content in release.items():
        if name.endswith(".ipynb"):
            sources = [("".join(cell["source"]), is_code(cell)) for cell in json.loads(content)["cells"]]
        else:
            sources = [(content.decode(errors="replace"), name.endswith(".py"))]
        places += [Place(name, source, squeezed(source), is_python) for source, is_python in sources]
    return places


def _marker_in(text: str) -> str:
    """Find a marker that begins a line or a comment. The sentence "Send solutions by mail" holds none."""
    capitals = text.upper()
    for marker in MARKERS:
        for found in re.finditer(marker.replace(" ", r"\s*"), capitals):
            before = capitals[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
            if re.search(r"(?:^|[#=%]|\\N)\W*$", before):
                return marker
    return ""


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


def _recurrences(assignment: Assignment, places: list[Place]) -> Iterator[Recurrence]:
    """Find the hidden passages in the release. Each cell and file come up once."""
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            if ON_PURPOSE in cell["metadata"].get("tags", ()):
                continue
            lines = [line for line in solved.splitlines() if not any(marker in line for marker in MARKERS)]
            is_ordinary: dict[str, bool] = {}  # by file
            for passage in _removed(lines, released):
                text = squeezed("".join(passage))
                for place in (place for place in places if text in place.text):
                    is_harmless = _is_ordinary(cell, lines, passage, place)
                    is_ordinary[place.file] = is_ordinary.get(place.file, True) and is_harmless
            yield from (Recurrence(cell, file, is_harmless) for file, is_harmless in is_ordinary.items())


def _removed(lines: list[str], released: str) -> Iterator[list[str]]:
    """Yield the passages of a cell that students do not get."""
    for change, start, end, _, _ in difflib.SequenceMatcher(None, lines, released.splitlines()).get_opcodes():
        if change != "equal" and len(squeezed("".join(lines[start:end]))) >= TELLING:
            yield lines[start:end]


def _is_ordinary(cell: Cell, lines: list[str], passage: list[str], place: Place) -> bool:
    """Tell whether a passage of a cell's lines stands in a place as one line among others, with a job of its own."""
    if not is_code(cell):  # a model answer may repeat one of the question's options
        text = squeezed("".join(passage))
        return any(LIST_ITEM.match(line) and text in squeezed(line) for line in place.source.splitlines())
    hidden = _statement_lines(passage)
    if not hidden:
        return all(not line.strip() or line.lstrip().startswith(("import", "from")) for line in passage)
    if len(hidden) > 1 or not place.is_code or hidden[0].lstrip().startswith(("assert", "def ")):
        return False
    whole = squeezed("".join(_statement_lines(lines)))
    theirs = _statement_lines(place.source.splitlines())
    if len(_statement_lines(lines)) > 1 and whole in squeezed("".join(theirs)):
        return False
    positions = [i for i, line in enumerate(theirs) if squeezed(hidden[0]) in squeezed(line)]
    return bool(positions) and not any(_stands_alone(theirs, i) for i in positions)


def _statement_lines(lines: list[str]) -> list[str]:
    """Leave out blank lines, comments, imports and the beginnings of docstrings."""
    return [line for line in lines if not NO_STATEMENT.match(line)]


def _stands_alone(lines: list[str], i: int) -> bool:
    """Tell whether a line is all that its cell or its function does."""
    is_first = i == 0 or lines[i - 1].lstrip().startswith("def ")
    is_last = i + 1 == len(lines) or _indentation(lines[i + 1]) < _indentation(lines[i])
    return is_first and is_last


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
