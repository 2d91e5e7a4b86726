"""Answers with known verdicts, and the means to have them judged by the real engine."""

import contextlib
import dataclasses
import json
import tomllib
from pathlib import Path

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.model.cells import grade_id, is_code, is_locked, is_test
from autograder.scoring.grader import sample
from tests.courses import REPOSITORY

ASSIGNMENTS = ("gradient_descent", "beyond_convex")
# The solution works its findings out with the notebook's functions. A student types them in, whatever those do.
TYPED_FINDINGS = {
    "learning_rate_findings": """verdicts = {0.001: "crawls", 0.003: "crawls", 0.005: "crawls", 0.01: "crawls"}
verdicts |= {0.03: "converges", 0.1: "converges", 0.3: "converges", 0.9: "diverges", 1: "diverges"}
steps_needed = {0.001: 2000, 0.003: 2000, 0.01: 1613, 0.03: 662, 0.1: 238, 0.3: 90, 1: None}
largest_stable_rate = 0.486""",
    "iteration_findings": 'gap_after_50 = 0.87\nmore_steps = "c"',
    "scaling_findings": "largest_rate_raw = 1e-8\nlargest_rate_scaled = 0.1\nnew_flipper = 206.7",
}


@dataclasses.dataclass(frozen=True)
class Case:
    assignment: str
    name: str
    answers: dict
    wrong: str = ""  # the function that holds the one mistake
    named: str = ""
    self_check: bool = False
    kind: str = ""  # "slip", "two slips", "misconception" or "evasion"
    lines: list[int] = dataclasses.field(default_factory=list)  # every line that a TA would accept as the faulty one
    share: float | None = None  # of the points, that a TA would leave

    def __post_init__(self):
        assert self.kind in ("", "slip", "two slips", "misconception", "evasion"), f"{self.name}: kind {self.kind!r}"


def parts(assignment):
    return sorted(path.stem for path in (Path(__file__).parent / assignment).glob("*.toml"))


def cases(assignment, corpus="*"):
    paths = sorted((Path(__file__).parent / assignment).glob(f"{corpus}.toml"))
    return [case for path in paths for case in read(assignment, path)]


def read(assignment, path):
    return [Case(assignment, **case) for case in tomllib.loads(path.read_text())["case"]]


def shipped(name, pictures=True):
    """Without `pictures`, the provided cells that only show results are left out. They earn nothing, and are slow."""
    with contextlib.chdir(REPOSITORY):
        assignment = load_assignment(Course.open(), name)
    if pictures:
        return assignment
    [master] = assignment.masters
    needed = ("setup", "data")
    shown = [is_code(c) and not is_test(c) and (is_locked(c) or not grade_id(c)) for c in master.cells]
    kept = [i for i, cell in enumerate(master.cells) if not shown[i] or grade_id(cell) in needed]
    parts = {part: [getattr(master, part)[i] for i in kept] for part in ("cells", "released", "solved")}
    return dataclasses.replace(assignment, masters=[dataclasses.replace(master, **parts)])


def submission(assignment, answers):
    name = f"{assignment.name}.ipynb"
    notebook = json.loads(sample(assignment, solved=True)[name])
    assert answers.keys() <= set(map(grade_id, notebook["cells"]))
    for cell in notebook["cells"]:
        cell["source"] = (TYPED_FINDINGS | answers).get(grade_id(cell), cell["source"])
    return {name: json.dumps(notebook).encode()}


def losses(result):
    """The questions that lost points, by the name of what they check."""
    assert result.score is not None, result.reason
    return {q.id.removeprefix("check_"): q for q in result.questions if not q.by_hand and q.score < q.points}
