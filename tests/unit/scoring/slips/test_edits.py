"""The edits, on every answer of the corpus and on odd code."""

import random

import pytest

from autograder.scoring.slips.candidates import Candidate, children
from autograder.scoring.slips.edits import edits_of
from autograder.scoring.slips.edits.code import error_in, spliced
from autograder.scoring.slips.pieces import pieces_of, reached
from tests import corpus

ANSWERS = [text for name in corpus.ASSIGNMENTS for case in corpus.cases(name) for text in case.answers.values()]
ODD = [
    "async def f(x):\n\tasync for y in x:\n\t\tif (z := y) > 1: yield z\n",
    "def f(x, *a, k=1, **b):\n    match x:\n        case [1, *r]: return r\n        case _: pass\n",
    "@cache\nclass A(B):\n    n: int = 0\n    def f(self): return self.n + f'{self.n + 1}' 'é'\n",
    "f = lambda x: (x  # one\n    + 1)[::2, ...]\n",
    "def f(x):\n    try: del x[0]\n    except E as e: raise\n    else: x @= x\n    finally: return not-x\n",
    "def µ(x):\n    x /= 100\n    x *= 0.8\n    return x is not None\n",
    "def f(x):\n    return g(lambda y: x, lambda: 3)\n",
    "def f():\n    'only words'\n",
    "def f(x):\n\x0c    while x: x -= 1\n    else: return {**x, 1: [*x]}\n",
]


@pytest.mark.parametrize("source", [*random.Random(3).sample(ANSWERS, 25), *ODD])
def test_edits_are_python_and_point_at_a_line_of_the_cell(source):
    for piece in pieces_of(0, source):
        edits = edits_of(piece.text, {"np", "plt"})
        sample = random.Random(0).sample(edits, min(len(edits), 60))
        assert sum(bool(error_in(spliced(piece.text, edit.splices))) for edit in sample) <= 3 + len(sample) // 4
        for child in children(Candidate((piece,)), [0], {"np"}, (), ())[:5]:
            assert {site.line for site in child.slips[0].sites} <= set(piece.lines)
            assert set(child.program[0].lines) <= set(piece.lines)


def test_a_name_reaches_its_last_definition_and_what_that_uses():
    cells = [
        "def g(): return 1\ndef unused(): pass",
        "def f(): return 0",
        "k = []\nk.append(2)\ndef f(): return g() + k[0]",
    ]
    pieces = [piece for position, source in enumerate(cells) for piece in pieces_of(position, source)]
    assert [piece.key for piece in reached(pieces, ["f"])] == [(0, 1), (2, 1), (2, 2), (2, 3)]
