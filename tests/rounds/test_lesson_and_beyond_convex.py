"""An instructor drops an exercise of beyond_convex, or teaches the lesson with another cost."""

import json
import os
import re

import pytest

from autograder.model.cells import is_code
from autograder.scoring.checks.session import import_paths
from tests import notebooks as nb
from tests.courses import REPOSITORY, Course

EXERCISES = sorted(path.stem.removeprefix("checks_") for path in REPOSITORY.glob("reference/beyond_convex/checks_*.py"))
NEEDED_BY = {
    "descend": ["four_runs", "ravine", "best_of_restarts", "fit_logistic"],
    "decaying_descent": ["decays"],
    "numerical_gradient": ["gradient_is_right"],
    "logistic_gradient": ["fit_logistic"],
    "chain_gradient": ["chains"],
    "plot_chain": ["chains"],
}


def without_section(cells, name):
    """Leave out the cells from the heading above the cell with this grade id, up to the next heading."""
    sections = []
    for cell in cells:
        if not is_code(cell) and cell["source"].startswith("#"):
            sections.append([])
        sections[-1].append(cell)
    return [cell for section in sections if name not in map(nb.name_of, section) for cell in section]


@pytest.mark.long
@pytest.mark.parametrize("exercise", EXERCISES)
def test_a_dropped_exercise_releases_or_names_the_cells_that_need_it(tmp_path, exercise):
    course = Course.shipped(tmp_path, "beyond_convex")
    book = nb.read(course.source)
    lost = nb.find(book, f"check_{exercise}")["metadata"]["nbgrader"]["points"]
    nb.write(course.source, book | {"cells": without_section(book["cells"], f"check_{exercise}")})
    (tmp_path / f"reference/beyond_convex/checks_{exercise}.py").unlink()
    said = course.run("release", "beyond_convex", expect=None)
    if exercise in NEEDED_BY:
        assert "Verified" not in said
        assert not [name for name in NEEDED_BY[exercise] if f"({name})" not in said], said
    else:
        assert "Verified" in said, said
        assert f"There are {100 - lost:g} points" in course.blank()["cells"][0]["source"]


STORY = """
import json, sys
import matplotlib; matplotlib.use("agg")
for source in json.load(sys.stdin):
    exec(source)
limit, above = map(float, sys.argv[1:])
runs = (limit, 0), (limit, 1000), (limit + 0.002, 1000)
print("COSTS", json.dumps([show.cost(*show.walk(show.cost, show.START, *run)[-1]) for run in runs]))
print("DIVERGED", show.cost(*show.walk(show.cost, show.START, above, 1000)[-1]))
"""


@pytest.mark.long
@pytest.mark.parametrize(
    ("cost", "fraction", "lowest"), [("1/m", r"\frac{1}{m}", 0.807), ("1/(2m)", r"\frac{1}{2m}", 0.403)]
)
def test_the_lesson_is_true_for_each_cost(tmp_path, cost, fraction, lowest):
    course = Course.shipped(tmp_path, "lesson")
    edition = tmp_path / "source/edition.py"
    edition.write_text(edition.read_text().replace('COST = "1/m"', f'COST = "{cost}"'))
    course.run("release", "lesson")
    cells = course.blank()["cells"]
    text = " ".join(" ".join(cell["source"] for cell in cells if not is_code(cell)).split())
    assert f"= {fraction} \\sum" in text and "edition." not in text
    limit, above = re.search(r"The limit is ([\d.]+)\. .*? At ([\d.]+), the cost passes \$10\^\{20\}", text).groups()
    sources = [cell["source"] for cell in cells if is_code(cell) and "YOUR CODE" not in cell["source"]]
    said = course.execute(
        "python", "-c", STORY, limit, above, cwd=tmp_path / "release/lesson", input=json.dumps(sources)
    ).stdout
    assert re.findall(r"stops after +(\d+) steps", said) == ["50", "518", "255"]
    assert f"The optimum is [4.215 2.77 ], cost {lowest}" in said
    start, at_limit, past_limit = json.loads(re.search(r"COSTS (.*)", said)[1])
    assert at_limit < start < past_limit
    assert float(re.search(r"DIVERGED (.*)", said)[1]) > 1e20


SELF_CHECKED = """
import importlib, sys
import selfcheck
from coursekit import NotYet
for name in sys.argv[1:]:
    mistakes = getattr(importlib.import_module(f"checks_{name}"), "MISTAKES", None)
    for mistake in mistakes.known if mistakes else ():
        try:
            getattr(selfcheck, name)(mistake.function)
            print("VERDICT missed", name, mistake.names)
        except NotYet:
            print("VERDICT caught")
"""


@pytest.mark.long
def test_the_self_checks_catch_every_named_mistake(tmp_path):
    course = Course.shipped(tmp_path, "beyond_convex")
    paths = {"PYTHONPATH": os.pathsep.join(import_paths(tmp_path, "beyond_convex"))}
    said = course.execute("python", "-c", SELF_CHECKED, *EXERCISES, env=course.environment() | paths).stdout
    assert set(re.findall("VERDICT (.*)", said)) == {"caught"}
