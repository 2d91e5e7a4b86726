"""An assignment like that of `autograder new`, built in memory."""

import copy
import dataclasses
import json

from autograder.model.assignment import Assignment, Master
from autograder.model.cells import GUARD
from autograder.model.limits import Limits
from autograder.scoring.repair.submission import Repairer
from tests import notebooks as nb

BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"
STUBS = {
    "mean": "def mean(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
    "variance": "def variance(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
    "shift": BLANK,
    "why": "YOUR ANSWER HERE",
}
ANSWERS = {
    "mean": "def mean(values):\n    return sum(values) / len(values)",
    "variance": "def variance(values):\n    centre = mean(values)\n    return mean([(x - centre) ** 2 for x in values])",
    "shift": 'shift = "b"',
    "why": "So that signs cannot cancel.",
}
CELLS = nb.notebook(
    [
        nb.text("# hw\n\nThe cell after each answer tries one example."),
        nb.text("## 1. The mean"),
        nb.answer("mean", STUBS["mean"]),
        nb.asserts("check_mean", f"assert mean([1, 3]) == 2\n{GUARD}", 3),
        nb.text("## 2. The variance"),
        nb.answer("variance", STUBS["variance"]),
        nb.asserts("check_variance", f"assert variance([5, 5]) == 0\n{GUARD}", 5),
        nb.text("## 3. A question\n\nEvery value grows by 10. What happens to the variance?"),
        nb.answer("shift", STUBS["shift"]),
        nb.asserts("check_shift", f"assert shift in 'abc'\n{GUARD}", 2),
        nb.text("## 4. Why square?"),
        nb.written("why", STUBS["why"]),
    ]
)["cells"]
MASTER = Master(
    "hw",
    {},
    CELLS,
    released=[cell["source"].removesuffix(f"\n{GUARD}") for cell in CELLS],
    solved=[ANSWERS.get(nb.name_of(cell), cell["source"]) for cell in CELLS],
)
ASSIGNMENT = Assignment("hw", [MASTER], {}, frozenset(), {}, (), Limits())


def blank():
    return nb.notebook(
        [cell | {"source": text} for cell, text in zip(copy.deepcopy(CELLS), MASTER.released, strict=True)]
    )


def solved(**answers):
    book = blank()
    for name, source in (ANSWERS | answers).items():
        nb.find(book, name)["source"] = source
    return book


def rebuilt(book):
    return Repairer(ASSIGNMENT).repair({"hw.ipynb": json.dumps(book).encode()}).notebooks["hw"]


def assignment_of(released):
    cells = nb.notebook(released)["cells"]
    texts = [cell["source"] for cell in cells]
    master = dataclasses.replace(MASTER, cells=cells, released=texts, solved=texts)
    return dataclasses.replace(ASSIGNMENT, masters=[master])


def file_of(cells):
    return json.dumps(nb.notebook(cells)).encode()


def repair(released, theirs):
    """Rebuild the student's cells for an assignment of the released ones."""
    return Repairer(assignment_of(released)).repair({"hw.ipynb": file_of(theirs)}).notebooks["hw"]
