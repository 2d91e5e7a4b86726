"""What a person marks a written answer against: the question, the model answer, and rubric.toml."""

import json
import re
import tomllib
from dataclasses import dataclass

import msgspec

from autograder.course.course import Course
from autograder.model.assignment import Assignment
from autograder.model.cells import Cell, cell_key, grade_id, is_scored, is_task, is_test, points_of
from autograder.model.errors import Refusal
from autograder.model.result import text_fingerprint
from autograder.model.rubric import Item, Rubric, fault_in

MARKER = re.compile(r"^[^\w\n]*(BEGIN|END) (SOLUTION|MARK SCHEME)[^\w\n]*$", re.MULTILINE)
USUAL_LEVELS = ((1, "Correct."), (0.5, "Partly correct."), (0, "Not correct."))  # with their shares of the points


@dataclass(frozen=True)
class Guide:
    question: Cell | None  # the text above the answer, or the task
    model: Cell  # the instructor's own answer, or the task with its mark scheme
    notes: str  # for markers alone
    written: Rubric  # in rubric.toml, or else the usual one

    def first_rubric(self) -> Rubric:
        """The rubric with which marking begins. Once it has begun, a fault in the file no longer matters."""
        if fault := fault_in(self.written):
            raise Refusal(f"rubric.toml, {grade_id(self.model)}: {fault}.")
        return self.written


class _Written(msgspec.Struct, forbid_unknown_fields=True):
    notes: str = ""
    levels: list[tuple[float, str]] = []
    items: list[tuple[float, str]] = []


def guides(course: Course, assignment: Assignment) -> dict[str, Guide]:
    """The guide to each cell that is marked by hand, by key."""
    path = course.reference / assignment.name / "rubric.toml"
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        return _guides(course, assignment, written)
    except ValueError as error:
        raise Refusal(f"{course.shown(path)}: {error}.") from None


def _guides(course: Course, assignment: Assignment, written: dict[str, object]) -> dict[str, Guide]:
    by_key, unused = {}, dict(written)
    for master in assignment.masters:
        above, outputs = None, _saved_outputs(course, assignment.name, master.name)
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            if is_scored(cell) and not is_test(cell):
                name = grade_id(cell)
                notes, rubric = _read_entry(name, written.get(name, ""), points_of(cell))
                question = cell | {"source": released} if is_task(cell) else above
                model = cell | {"source": MARKER.sub("", solved).strip("\n"), "outputs": outputs.get(name, [])}
                by_key[cell_key(master.name, cell)] = Guide(question, model, notes, rubric)
                unused.pop(name, None)
            if cell["cell_type"] == "markdown":
                above = cell | {"source": released}
    if unused:
        raise ValueError(
            f"{', '.join(unused)} is not the id of a cell that is marked by hand. "
            "If you dropped that question, delete its table in this file. If not, correct the id"
        )
    return by_key


def _saved_outputs(course: Course, assignment: str, notebook: str) -> dict[str, list[object]]:
    """What the instructor's cells showed when the source was saved, by grade id."""
    cells = json.loads((course.source(assignment) / f"{notebook}.ipynb").read_bytes())["cells"]
    return {grade_id(cell): cell.get("outputs", []) for cell in cells}


def _read_entry(name: str, entry: object, points: float) -> tuple[str, Rubric]:
    """An entry is the notes alone, or a table of notes, levels and items."""
    try:
        written = _Written(entry) if isinstance(entry, str) else msgspec.convert(entry, _Written)
    except msgspec.ValidationError as error:
        raise ValueError(f'{name}: {error}. Write levels or items as [[2, "A comment."], [1, "Another."]]') from None
    if not (written.levels or written.items):
        written.levels = [(share * points, comment) for share, comment in USUAL_LEVELS]
    items = (*_items(written.levels, are_levels=True), *_items(written.items, are_levels=False))
    deducts = max(item.points for item in items) <= 0 and min(item.points for item in items) < 0
    if deducts and max(item.points for item in items) < 0:  # or else no key would give full marks
        items = (*_items([(0, "Correct.")], are_levels=False), *items)
    return written.notes.strip(), Rubric(items, points, deducts)


def _items(pairs: list[tuple[float, str]], are_levels: bool) -> list[Item]:
    """An item is known by its comment, so that reordering the file cannot change what a marker has ticked."""
    return [Item(text_fingerprint(comment)[:12], float(worth), comment.strip(), are_levels) for worth, comment in pairs]
