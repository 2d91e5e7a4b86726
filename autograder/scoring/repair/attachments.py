"""Keeps every pasted picture when cells are joined. Jupyter names each one image.png, whatever it shows."""

import dataclasses
import itertools
import re
from typing import Any
from urllib.parse import quote

from autograder.scoring.repair.reading import StudentCell

MOST_SEARCHED = 100  # pictures of one cell whose names are looked for in its text; a page shows fewer


def with_distinct_names(cells: list[StudentCell]) -> list[StudentCell]:
    """Rename each picture whose name an earlier cell gives to another picture, also where its cell's text names it."""
    known: dict[str, Any] = {}
    taken = {name for cell in cells for name in cell.attachments}
    numbers = itertools.count(2)
    renamed = []
    for cell in cells:
        source = cell.source
        attachments: dict[str, Any] = {}
        for name, picture in cell.attachments.items():
            new_name = name
            if known.setdefault(name, picture) != picture:
                new_name = next(each for number in numbers if (each := f"picture-{number}") not in taken)
                if len(attachments) < MOST_SEARCHED:
                    source = _reference_to(name).sub(f"attachment:{new_name}", source)
            attachments[new_name] = picture
        renamed.append(dataclasses.replace(cell, source=source, attachments=attachments))
    return renamed


def attachments_of(cells: list[StudentCell]) -> dict[str, Any]:
    """Collect the pictures of cells. Their names must be distinct, as `with_distinct_names` makes them."""
    return {name: picture for cell in cells for name, picture in cell.attachments.items()}


def part_of(cell: StudentCell, text: str) -> StudentCell:
    """Make a cell of some of a cell's text, with only the pictures that it names. The rest may be the instructor's."""
    pictures = itertools.islice(cell.attachments.items(), MOST_SEARCHED)
    named = {name: picture for name, picture in pictures if _reference_to(name).search(text)}
    return dataclasses.replace(cell, source=text, attachments=named)


def _reference_to(name: str) -> re.Pattern[str]:
    spellings = {name, name.replace(" ", "%20"), quote(name, errors="replace")}
    return re.compile(rf"""attachment:(?:{"|".join(map(re.escape, spellings))})(?![^\s)>"'])""")
