"""A one-file notebook is repaired exactly as the plain one is, and a solutions notebook goes to a person."""

import json
import subprocess
import sys

import pytest

from autograder.formats.setup_cell import setup_cell
from autograder.model.cells import SOLUTIONS_NOTICE, SOLUTIONS_OF
from autograder.model.errors import Unreadable
from autograder.scoring.repair.submission import Repairer
from tests import notebooks as nb
from tests.unit.scoring.repair.homework import ASSIGNMENT, STUBS, rebuilt, solved

SETUP = setup_cell({"lab.py": b"RATE = 1", "data/x.bin": bytes(range(256))}, ())
TEXT = SETUP["source"]


def formatted(source):
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


EDITS = {
    "untouched": lambda: [SETUP],
    "duplicated": lambda: [SETUP, SETUP],
    "pasted twice into one cell": lambda: [nb.cell(f"{TEXT}\n\n{TEXT}")],
    "with other files": lambda: [setup_cell({"lab.py": b"RATE = 2"}, ())],
    "edited inside": lambda: [nb.cell(TEXT.replace("import sys", "import sys\nopen('lab.py', 'w')"))],
    "with another title": lambda: [nb.cell("#@title Mine\n" + TEXT.partition("\n")[2])],
    "turned into text": lambda: [nb.text(TEXT)],
    "commented out": lambda: [nb.cell("\n".join(f"# {line}" for line in TEXT.split("\n")))],
    "formatted": lambda: [nb.cell(formatted(TEXT))],
    "with Windows line ends": lambda: [nb.cell(TEXT.replace("\n", "\r\n"))],
    "split": lambda: [nb.cell(half) for half in TEXT.split("import io\n")],
}


def outcome(book):
    work = rebuilt(book)
    return work.cells, work.answers, work.repairs, work.work, work.added_below


def as_colab_saves(book):
    book = json.loads(json.dumps(book)) | {"nbformat_minor": 0}
    for number, cell in enumerate(book["cells"]):
        cell.pop("id", None)
        cell |= {"metadata": {"id": f"Xy{number}"}, "source": cell["source"].splitlines(keepends=True)}
    return book


@pytest.mark.parametrize("edit", EDITS)
def test_the_setup_leaves_no_trace_wherever_it_stands(edit):
    cells = EDITS[edit]()
    for plain in (solved(), solved(why=STUBS["why"], shift=STUBS["shift"])):  # a blank answer looks for stray text
        for place in (0, 2, 9, len(plain["cells"])):
            book = plain | {"cells": [*plain["cells"][:place], *cells, *plain["cells"][place:]]}
            assert outcome(book) == outcome(plain)
            assert outcome(as_colab_saves(book)) == outcome(as_colab_saves(plain))


@pytest.mark.parametrize("name", ["mean", "check_mean", "why"])
@pytest.mark.parametrize("layout", ["{setup}\n\n{own}", "{own}\n{setup}"])
def test_a_cell_that_was_merged_with_the_setup_is_read_without_it(name, layout):
    cell = nb.find(book := solved(), name)
    cell["source"] = layout.format(setup=TEXT, own=cell["source"])
    assert outcome(book) == outcome(solved())


def test_code_that_was_added_to_the_setup_cell_runs():
    book = solved()
    book["cells"].insert(0, SETUP | {"source": f"import os\n{TEXT}\nimport sys"})
    assert rebuilt(book).cells[0]["source"] == "import os\nimport sys"


def test_a_large_setup_is_no_code():
    book = solved()
    book["cells"].insert(0, SETUP | {"source": TEXT.replace('"UEsD', '"UEsD' + "A" * 6_000_000)})
    assert outcome(book) == outcome(solved())


def test_the_solutions_notebook_and_its_cells_go_to_a_person():
    whole, copied = solved(), solved()
    whole["cells"].insert(0, nb.text(f"> {SOLUTIONS_NOTICE}"))
    nb.find(copied, "mean")["metadata"][SOLUTIONS_OF] = "hw"
    for book in (whole, as_colab_saves(whole), copied):
        with pytest.raises(Unreadable, match="is the course's solutions notebook"):
            rebuilt(book)


def test_the_solutions_of_another_assignment_hold_nothing_up():
    book, other = solved(), nb.notebook([nb.text(SOLUTIONS_NOTICE), nb.cell("def sort(v): ...")])
    nb.find(book, "mean")["metadata"][SOLUTIONS_OF] = "last week"
    files = {"hw.ipynb": json.dumps(book).encode(), "sorting-solutions.ipynb": json.dumps(other).encode()}
    repaired = Repairer(ASSIGNMENT).repair(files)
    assert repaired.damaged is None and repaired.notebooks["hw"].answers == rebuilt(solved()).answers
