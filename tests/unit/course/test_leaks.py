"""A real leak is refused, and an ordinary repeated line is not."""

import json
from textwrap import indent

import pytest

from autograder.course.leaks import ON_PURPOSE, leaks, repeated_lines
from autograder.model.assignment import Assignment, Master
from autograder.model.limits import Limits
from tests import notebooks as nb

LINE = "ordered = sorted(values, reverse=True)"
RETURN = "return sum(values) / len(values)"
BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"
CHECK = "assert mean([1, 2, 3, 4, 5]) == 3.0"
IMPORTS = "import numpy as np\nimport matplotlib.pyplot as plt"
# The cell as the instructor has it, and as students get it.
ONE_LINE = nb.answer("a", LINE), BLANK
TWO_LINES = nb.answer("a", f"{LINE}\ntop = ordered[0]"), BLANK
FUNCTION = nb.answer("a", f"def mean(values):\n    {RETURN}"), "def mean(values):\n    # YOUR CODE HERE"
TEST = nb.asserts("t", f"assert mean([1]) == 1\n{CHECK}"), "assert mean([1]) == 1"
PROSE = nb.written("w", "The signs would cancel each other."), "YOUR ANSWER HERE"
CALL = "np.testing.assert_allclose(double(1234.5), 2469.0)"
SEED = "rng = np.random.default_rng(12345)"
LABELS = 'plt.xlabel("iteration")\nplt.ylabel("cost")'
EXAMPLE = f"plt.plot(xs)\n{LABELS}\nplt.show()"
MEAN, SPREAD = "m = sum(v) / len(v)", "return sum((x - m) ** 2 for x in v) / len(v)"
VARIANCE = nb.function("var", "v", f"# two passes\n{MEAN}\n{SPREAD}"), "def var(v):\n    # YOUR CODE HERE"
GAPS = (
    nb.answer("a", "lo = min(values)\nprint(lo)\nhi = max(values)\nprint(hi)"),
    "# YOUR CODE HERE\nprint(lo)\n# YOUR CODE HERE\nprint(hi)",
)


def hidden_test(hidden, visible="assert double(1) == 2"):
    return nb.asserts("t", f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"), visible


LEAKS = {
    "the line alone": (ONE_LINE, nb.cell(f"# Try it\n{LINE}")),
    "in a comment": (ONE_LINE, nb.cell(f"x = 1\n# {LINE}\ny = 2")),
    "in the text": (ONE_LINE, nb.text(f"Use\n{LINE}\nhere")),
    "two lines": (TWO_LINES, nb.cell(f"x = 1\n{LINE}\ntop = ordered[0]\nprint(top)")),
    "the function": (FUNCTION, nb.cell(f"x = 1\ndef mean(values):\n    {RETURN}\nprint(x)")),
    "under another name": (FUNCTION, nb.cell(f'def helper(values):\n    """Hint."""\n    {RETURN}\nprint(1)')),
    "a hidden test": (TEST, nb.cell(f"x = 1\n{CHECK}\ny = 2")),
    "a model answer": (PROSE, nb.text("Why? The signs would cancel each other.")),
    "a hidden test that is a call": (hidden_test(CALL), nb.cell(f"print(double(1))\n{CALL}")),
    "less a comment": (VARIANCE, nb.cell(f"def check(v):\n    {MEAN}\n    {SPREAD}")),
    "with other comments": (VARIANCE, nb.cell(f'def f(v):\n  """A\n  draft."""\n  {MEAN}  # mean\n  # go\n  {SPREAD}')),
    "in another layout": (VARIANCE, nb.cell(f"def f(v):\n  m = (\n    sum(v,)\n    / len(v)\n  ); {SPREAD}")),
    "beside a magic": (VARIANCE, nb.cell(f"%%time\ndef f(v):\n  m = (sum(v)\n    / len(v))\n  {SPREAD}")),
    "in code that does not parse": (VARIANCE, nb.cell(f"x = ?\ndef f(v):\n  {MEAN}  # mean\n  {SPREAD}")),
    "commented out": (VARIANCE, nb.cell(f"# {MEAN}\n# {SPREAD}")),
    "in the text, less a comment": (VARIANCE, nb.text(f"Try\n\n    {MEAN}\n    {SPREAD}")),
    "many short gaps": (GAPS, nb.cell(GAPS[0]["source"])),
    "calls that are a whole function": (
        (nb.answer("a", LABELS), BLANK),
        nb.cell("def label():\n" + indent(LABELS, "  ")),
    ),
}
ORDINARY = {
    "labels of a given example": ((nb.answer("a", LABELS), BLANK), nb.cell(EXAMPLE)),
    "labels after given code": (
        (nb.answer("a", f"plt.plot(ys)\n{LABELS}"), f"plt.plot(ys)\n{BLANK}"),
        nb.cell(EXAMPLE),
    ),
    "labels of an example in the text": ((nb.answer("a", LABELS), BLANK), nb.text(f"So:\n```python\n{EXAMPLE}\n```")),
    "the visible test of the same cell": (hidden_test(CHECK, visible=CHECK), nb.cell("x = 1")),
    "what a hidden test sets up": (hidden_test(SEED), nb.cell(f"{SEED}\nprint(rng.random())")),
    "an assert in a solution": ((nb.answer("a", CHECK), BLANK), nb.cell(f"x = 1\n{CHECK}")),
    "among other lines": (ONE_LINE, nb.cell(f"values = [5, 9]\n{LINE}\nprint(ordered)")),
    "in a longer function": (FUNCTION, nb.cell(f"def trimmed(values):\n    values = values[1:]\n    {RETURN}")),
    "imports": ((nb.answer("a", IMPORTS), BLANK), nb.cell(IMPORTS)),
    "an option": (PROSE, nb.text("- It is quicker.\n- The signs would cancel each other.")),
}


def look(hidden, other, file=None):
    cell, released = hidden
    master = Master("hw", {}, [cell], [released], [cell["source"]])
    assignment = Assignment("hw", [master], {}, frozenset(), {}, (), Limits())
    cells = [cell | {"source": released}] if file else [cell | {"source": released}, other]
    release = {"hw.ipynb": json.dumps(nb.notebook(cells)).encode()} | ({file: other["source"].encode()} if file else {})
    return list(leaks(assignment, release)), list(repeated_lines(assignment, release))


@pytest.mark.parametrize("name", LEAKS)
@pytest.mark.parametrize("is_in_file", [False, True])
def test_a_leak_is_refused(name, is_in_file):
    hidden, other = LEAKS[name]
    file = {"code": "lab.py", "markdown": "notes.md"}[other["cell_type"]] if is_in_file else None
    [problem], notes = look(hidden, other, file)
    assert f"also stands in the released {file or 'hw.ipynb'}" in problem and not notes


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_repeat_is_only_mentioned(name):
    problems, notes = look(*ORDINARY[name])
    assert not problems and len(notes) == 1


def test_code_that_differs_in_its_brackets_is_other_code():
    wrong = SPREAD.replace("(x - m)", "x - m")
    assert look(VARIANCE, nb.cell(f"def faulty(v):\n    {MEAN}\n    {wrong}")) == ([], [])


def test_a_tag_lets_a_solution_be_shown_on_purpose():
    (cell, released), other = LEAKS["two lines"]
    tagged = cell | {"metadata": cell["metadata"] | {"tags": [ON_PURPOSE]}}
    assert look((tagged, released), other) == ([], [])


@pytest.mark.parametrize(
    ("text", "is_marker"),
    [("Send solutions by Friday.", False), ("x = 1  # begin solution", True), ("=== BEGIN MARK SCHEME ===", True)],
)
def test_a_marker_is_told_from_a_sentence(text, is_marker):
    assert bool(look(ONE_LINE, nb.text(text))[0]) == is_marker
