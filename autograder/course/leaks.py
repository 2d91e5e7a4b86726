"""Looks through a generated release for anything that should have stayed hidden."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.course.code_lines import COMMENT, CodeLine, code_lines
from autograder.formats.setup_cell import holds_setup
from autograder.model.assignment import Assignment, Files
from autograder.model.cells import SOLUTIONS_NOTICE, Cell, is_answer, is_code, squeezed

MARKERS = ("BEGIN SOLUTION", "END SOLUTION", "BEGIN HIDDEN TEST", "END HIDDEN TEST", "BEGIN MARK SCHEME")
TELLING = 25  # characters; a shorter passage may recur by chance
ON_PURPOSE = "shown-elsewhere"  # the tag of a cell whose hidden part students may see in another place
FENCED_CODE = re.compile(r"(?ms)^[ \t]*```[\w ]*\r?\n(.*?)^[ \t]*```")
IMPORT = re.compile(r"(?m)^[ \t]*(?:import|from) \w")
LIST_ITEM = re.compile(r"\s*(?:[-*]\s|\W*\w[.)])")


@dataclass(frozen=True)
class Place:
    """A cell of a released notebook, or a whole released file."""

    file: str
    source: str
    wordings: set[str]
    blocks: list[list[CodeLine]]  # all of it if it is code, and otherwise its fenced examples


@dataclass(frozen=True)
class Passage:
    """Lines of a source cell that students should not see together."""

    source: str
    wordings: set[str]  # those that are long enough to tell
    code: list[CodeLine]  # none in a text cell


@dataclass(frozen=True)
class Recurrence:
    """Something that is hidden in one cell, and stands in a released file."""

    cell: Cell
    file: str
    is_ordinary: bool  # whether it gives nothing away there


def leaks(assignment: Assignment, release: Files) -> Iterator[str]:
    """Say what a release holds that students must not get, and how to take it out."""
    places = _places(release)
    hidden = {content for name, content in assignment.reference.items() if name.endswith(".py") and content}
    for name, content in release.items():
        where, stem = f"source/{assignment.name}/{name}", PurePosixPath(name).stem
        text = "\n".join(place.source for place in places if place.file == name)
        if content in hidden or (stem.lower() in ("solution", "solutions", "rubric") and stem != assignment.name):
            yield f"{where} looks like a hidden file, and would be handed out. Move it to reference/."
        if SOLUTIONS_NOTICE in text:
            yield f"{where} was made by `autograder solutions`, and would be handed out. Move it out of source/."
        elif holds_setup(text):
            yield (
                f"{where} holds the set-up cell of a one-file notebook, whose packed files may be old or hidden. "
                "Delete that cell, since `release` adds a new one."
            )
        if marker := _marker_in(text):
            step = "Move the file out of source/."
            if name.endswith(".ipynb"):
                step = "Check the spelling of that marker, and the type of its cell."
            yield f"{where} still holds {marker!r} in the version for students. {step}"
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            if fault := _misspelt_marker(solved, released):
                yield f"{assignment.place_of(cell)}: {fault}. Check the spelling of the markers."
    for found in _recurrences(assignment, places):
        if not found.is_ordinary:
            yield (
                f"{assignment.place_of(found.cell)}: what is hidden there also stands in the released {found.file}. "
                f"Take it out of that file. If students may see it, give this cell the tag {ON_PURPOSE}."
            )


def repeated_lines(assignment: Assignment, release: Files) -> Iterator[str]:
    """Say where a hidden line is also an ordinary line of what students get. That is no leak, but worth a look."""
    for found in _recurrences(assignment, _places(release)):
        if found.is_ordinary:
            yield (
                f"{assignment.place_of(found.cell)}: a line that is hidden there is also an ordinary line of "
                f"{found.file}. Check that it gives nothing away."
            )


def _places(release: Files) -> list[Place]:
    """List each cell of the released notebooks, and each other file."""
    places = []
    for name, content in release.items():
        if name.endswith(".ipynb"):
            sources = [("".join(cell["source"]), is_code(cell)) for cell in json.loads(content)["cells"]]
        else:
            sources = [(content.decode(errors="replace"), name.endswith(".py"))]
        for source, is_python in sources:
            blocks = [source] if is_python else FENCED_CODE.findall(source)
            places.append(Place(name, source, _wordings(source), [code_lines(block) for block in blocks]))
    return places


def _wordings(source: str) -> set[str]:
    """Return a text without white space, once without its comments and once with them turned into plain text."""
    return {squeezed(COMMENT.sub("", source)), squeezed(source.replace("#", ""))}


def _marker_in(text: str) -> str:
    """Find a marker that begins a line or a comment. The sentence "Send solutions by mail" holds none."""
    capitals = text.upper()
    for marker in MARKERS:
        for found in re.finditer(marker.replace(" ", r"\s*"), capitals):
            before = capitals[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
            if re.search(r"(?:^|[#=%]|\\N)\W*$", before):
                return marker
    return ""


def _misspelt_marker(solved: str, released: str) -> str:
    """Describe a misspelt marker in a cell, if it has one. nbgrader takes such a marker for a comment."""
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
            is_ordinary: dict[str, bool] = {}  # by file
            for passage in _hidden_passages(cell, solved, released):
                for place in places:
                    if _stands_in(passage, place):
                        is_harmless = _is_ordinary(passage, place, cell, released)
                        is_ordinary[place.file] = is_ordinary.get(place.file, True) and is_harmless
            yield from (Recurrence(cell, file, is_harmless) for file, is_harmless in is_ordinary.items())


def _hidden_passages(cell: Cell, solved: str, released: str) -> list[Passage]:
    """List each run of lines that students do not get, and then the whole solved cell if it hides enough code."""
    lines = [line for line in solved.splitlines() if not any(marker in line for marker in MARKERS)]
    changes = difflib.SequenceMatcher(None, lines, released.splitlines()).get_opcodes()
    passages = [_passage(cell, lines[start:end]) for change, start, end, _, _ in changes if change != "equal"]
    hidden_code = [line for passage in passages for line in passage.code]
    if is_answer(cell) and len(_joined(hidden_code)) >= TELLING:
        passages.append(_passage(cell, lines))
    return passages


def _passage(cell: Cell, lines: list[str]) -> Passage:
    source = "\n".join(lines)
    wordings = {wording for wording in _wordings(source) if len(wording) >= TELLING}
    return Passage(source, wordings, code_lines(source) if is_code(cell) else [])


def _stands_in(passage: Passage, place: Place) -> bool:
    """Tell whether a place holds the same code, or the same words anywhere, as in a comment or a sentence."""
    code = _joined(passage.code)
    if len(code) >= TELLING and any(code in _joined(block) for block in place.blocks):
        return True
    return any(ours in theirs for ours in passage.wordings for theirs in place.wordings)


def _is_ordinary(passage: Passage, place: Place, cell: Cell, released: str) -> bool:
    """Tell whether a passage of a cell gives nothing away by standing in a place."""
    if not is_code(cell):
        return _is_an_option(passage, place)
    if not passage.code:  # it holds only imports and comments
        return bool(IMPORT.search(passage.source))
    if _is_a_test(passage, cell):
        return _joined(passage.code) in _joined(code_lines(released))  # its own cell shows it anyway
    return _is_commonplace(passage.code) and _stands_among_other_code(passage.code, place)


def _is_an_option(passage: Passage, place: Place) -> bool:
    """Tell whether a model answer repeats an item of a list, such as one of the question's options."""
    text = squeezed(passage.source)
    return any(LIST_ITEM.match(line) and text in squeezed(line) for line in place.source.splitlines())


def _is_a_test(passage: Passage, cell: Cell) -> bool:
    """Tell whether hidden code is no part of an answer, and does more than set variables."""
    return not is_answer(cell) and not all(line.is_assignment for line in passage.code)


def _is_commonplace(code: list[CodeLine]) -> bool:
    """Tell whether code may well be needed twice: one statement, or only calls, such as those that label a plot."""
    return len(code) == 1 or all(line.is_call for line in code)


def _stands_among_other_code(code: list[CodeLine], place: Place) -> bool:
    """Tell whether code runs in a place, and is nowhere all that a cell or a function does."""
    text, is_found = _joined(code), False
    for block in place.blocks:
        for start in range(len(block)):
            end = start + len(code)
            if text in _joined(block[start:end]):
                if _is_whole_body(block, start, end):
                    return False
                is_found = True
    return is_found


def _is_whole_body(block: list[CodeLine], start: int, end: int) -> bool:
    is_first = start == 0 or block[start - 1].opens_function
    is_last = end >= len(block) or block[end].indentation < block[start].indentation
    return is_first and is_last


def _joined(code: list[CodeLine]) -> str:
    return "".join(line.text for line in code)
