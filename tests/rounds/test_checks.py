"""A check is ordinary pytest: what an author would write against a module works against `student`."""

import contextlib
import textwrap

import pytest

from tests import cases
from tests import notebooks as nb
from tests.conftest import Engine
from tests.rounds.sampling import sampled

CASES = cases.load("checks")
HEADER = """import datetime, random
import numpy as np, pytest, solution
from autograder.check import *
SHARED = [1, 2, 3]
class Box:
    seen, count = [], 0
    def put(self, item): self.seen.append(item); Box.count += 1
"""


@pytest.mark.parametrize("slips", sampled([(), (0,)], ()))
def test_checks_accept_right_answers_and_no_others(tmp_path, slips):
    """With `slips=(0,)`, the repair search runs on every wrong answer, and must change no mark."""
    course = cases.course_of(tmp_path, CASES, "c.Autograder.call_seconds = 0.6")
    checks = [
        f'{case.get("marker", "")}\ndef test_{name}(student, monkeypatch, capsys, tmp_path):\n    """It works."""\n'
        + textwrap.indent(case["check"], "    ")
        for name, case in CASES.items()
    ]
    nb.write(
        tmp_path / "reference/ps/checks_all.py",
        "\n".join([HEADER, f"pytestmark = points(slips={slips})", *checks]).encode(),
    )
    faults = []
    with contextlib.closing(Engine(course)) as engine:
        assert engine.worker.try_solution(engine.assignment).problems == []
        for name, case in CASES.items():
            says = case.get("says", "")
            for kind, answer in list(cases.answers_of(case))[1:]:
                result, [question] = cases.graded(engine, name, case, answer)
                is_sound = question.score == (2 if kind == "right" else 0) and bool(result.obstacles) == (
                    kind == "held"
                )
                if not is_sound or (kind == "wrong" and says not in question.feedback):
                    faults.append((name, kind, answer, question.score, question.feedback, result.obstacles))
                says = "" if kind == "wrong" else says
    assert not faults, "\n".join(map(str, faults))
