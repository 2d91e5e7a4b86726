"""Where the four runs of the notebook end."""

from typing import Any

import lab
import numpy as np
import pytest
import solution

from autograder.check import Student, finding


def ending(run: str, code: Any) -> str:
    """Make the run with `code.descend`, and name the kind of place where it ends."""
    function, gradient, start = lab.RUNS[run]
    end = lab.flat(code.descend(gradient, np.array(start), 0.05, 200)[-1])
    if function is lab.crater:
        return "plateau" if function(end) > 0.99 else "global minimum"
    if function is lab.mountain_pass:
        return "saddle" if abs(end[1]) < 0.1 else "global minimum"
    return "local minimum" if end[0] > 0 else "global minimum"


@pytest.mark.parametrize("run", lab.RUNS)
def test_endings(student: Student, run: str) -> None:
    """You recognise where a run ends."""

    def agrees(answer: Any, kind: str) -> bool:
        return isinstance(answer, dict) and " ".join(str(answer.get(run)).lower().split()).startswith(kind)

    hint = f"Look at run {run}: is the ground around its end higher on every side, and is there a deeper place?"
    finding(student, "endings", like=solution, measure=lambda code: ending(run, code), agrees=agrees, hint=hint)
