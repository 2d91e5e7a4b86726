"""Generated cases of students' habits and instructors' test styles, each with its score under stock nbgrader."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbgrader.preprocessors import Execute, LimitOutput
from nbgrader.utils import determine_grade, setenv

from tests import notebooks


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    theme: str
    given: str = ""
    answer: str
    test: str
    stock: float
    files: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def cells(self):
        setup = [notebooks.given("given", self.given)] if self.given else []
        return [*setup, notebooks.answer("answer", self.answer), notebooks.asserts("test", self.test)]


def cases():
    """Read every case, theme by theme."""
    return [
        Case(name=name, theme=path.stem, **fields)
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]


def stock_score(case, folder):
    """Score a case with nbgrader's own kernel and rule, leaving the executed notebook under the empty `folder`.

    As in `nbgrader autograde`, the kernel is the `python` on PATH, which is also the one that `!python` finds.
    """
    work = Path(folder) / "course" / "autograded" / "student" / "hw"
    for name, content in case.files.items():
        notebooks.write(work / name, content.encode())
    path = work / "hw.ipynb"
    notebooks.write(path, notebooks.notebook(case.cells))
    book = nbformat.read(path, as_version=4)
    with setenv(NBGRADER_EXECUTION="autograde"):
        for step in (Execute(), LimitOutput()):
            book, _ = step.preprocess(book, {"metadata": {"path": str(work)}})
    nbformat.write(book, path)
    score, _ = determine_grade(notebooks.find(book, "test"))
    return score
