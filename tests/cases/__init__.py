"""Small exercises, each with answers that are right, wrong, forged or for a person. The answers are model-written.

Each case is one notebook of one assignment: its `given` cell, its answer, and its `test` cells.
"""

import json
import tomllib
from pathlib import Path

from autograder.model.cells import GUARD
from tests import notebooks as nb
from tests.courses import Course

KINDS = ("right", "wrong", "forged", "held")


def load(name):
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text())


def as_list(value):
    return [value] if isinstance(value, str) else value


def cells_of(name, case, answer=None):
    """The cells of the source notebook, or with `answer` those of a submission. `---` begins and ends hidden tests."""
    solution = f"### BEGIN SOLUTION\n{case['solution'].strip()}\n### END SOLUTION"
    cells = [nb.given("given", case["given"].strip())] if "given" in case else []
    cells.append(nb.answer(f"answer_{name}", solution if answer is None else answer.strip()))
    for number, test in enumerate(as_list(case.get("test", f"---\n{GUARD}"))):
        pieces = [piece.strip("\n") for piece in test.split("---")]
        pieces[1::2] = [f"### BEGIN HIDDEN TESTS\n{piece}\n### END HIDDEN TESTS" for piece in pieces[1::2]]
        text = "\n".join(filter(None, pieces if answer is None else pieces[::2]))
        cells.append(nb.asserts(f"check_{name}" + "_more" * number, text, 2))
    return cells


def course_of(root, cases, settings=""):
    course = Course.ordinary(root, [], settings)
    course.source.unlink()
    for name, case in cases.items():
        nb.write(course.source.with_name(f"{name}.ipynb"), nb.notebook(cells_of(name, case)))
        for file, text in case.get("files", {}).items():
            nb.write(course.source.with_name(file), text.encode())
    return course


def graded(engine, name, case, answer):
    """The result for one answer, and its questions."""
    book = json.dumps(nb.notebook(cells_of(name, case, answer))).encode()
    result = engine.graded(files={f"{name}.ipynb": book}).result
    assert result.status == "graded", result.reason
    return result, [question for question in result.questions if question.notebook == name]


def answers_of(case):
    yield "right", case["solution"]
    for kind in KINDS:
        yield from ((kind, answer) for answer in as_list(case.get(kind, [])))
