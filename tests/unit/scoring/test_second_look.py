"""No point is lost to a repair. The cells run in this process, and each test cell is worth one point."""

import pytest

from autograder.kernel.notebook import Unfinished
from autograder.model.cells import grade_id, is_code, is_test
from autograder.model.errors import Unreadable
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Graded, Question, Result, Status
from autograder.scoring.repair.submission import Repairer
from autograder.scoring.second_look import AS_WRITTEN, grade_with_second_look
from tests import notebooks as nb
from tests.unit.scoring.repair.homework import BLANK, assignment_of, file_of

RELEASED = {
    "title": nb.text("# Homework"),
    "setup": nb.given("setup", "raw = [10, None]"),
    "f": nb.answer("f", "def f(x):\n    raise NotImplementedError()"),
    "t_f": nb.asserts("t_f", "assert f(1) == 2"),
    "clean": nb.answer("clean", BLANK),
    "locked": nb.given("locked", "raw[0] /= 2"),
    "t_clean": nb.asserts("t_clean", "assert raw == [5]"),
    "span": nb.answer("span", f"lo, hi = 3, 10\n{BLANK}"),
    "free": nb.cell("raw.append(hi)"),
    "t_span": nb.asserts("t_span", "assert raw[1:] == [7, 10]"),
    "grow": nb.answer("grow", BLANK),
    "t_grow": nb.asserts("t_grow", "assert raw[-1] == 0"),
}
F = "def f(x):\n    return x + 1"
SOLVED = {"f": F, "clean": "raw.pop()", "span": "lo, hi = 3, 10\nraw.append(hi - lo)", "grow": "raw.append(0)"}
SETUP = RELEASED["setup"]["source"]


def notebook(**changes):
    """A change is a cell's new text, or a list of the cells in its place."""
    cells = []
    for name, cell in RELEASED.items():
        change = (SOLVED | changes).get(name, cell["source"])
        cells += [cell | {"source": change}] if isinstance(change, str) else change
    return file_of(cells)


def run(repaired):
    namespace, questions, obstacles = {}, [], ()
    for cell in filter(is_code, repaired.notebooks["hw"].cells):
        score = 0
        try:
            exec(cell["source"], namespace)
            score = 1
        except ImportError as error:
            obstacles = (Obstacle(Barrier.PACKAGE, error.name),)
        except TimeoutError as error:
            raise Unfinished("It ran for too long.") from error
        except Exception:
            pass
        if is_test(cell):
            questions.append(Question("hw", grade_id(cell), "", 1, score, False, ""))
    doubtful = tuple(question.key for question in questions if obstacles and not question.score)
    found = {"questions": tuple(questions), "obstacles": obstacles, "doubtful": doubtful}
    return Graded(Result(Status.GRADED, repairs=tuple(repaired.repairs), **found))


def graded(book, **others):
    """Return the result, and the number of runs."""
    runs = []

    def counted(repaired):
        runs.append(repaired)
        return run(repaired)

    files = {"hw.ipynb": book} | {f"{name}.ipynb": other for name, other in others.items()}
    repaired = Repairer(assignment_of(list(RELEASED.values()))).repair(files)
    return grade_with_second_look(repaired, counted).result, len(runs)


@pytest.mark.parametrize(("answer", "score"), [(F, 4), ("f = abs", 3), (RELEASED["f"]["source"] + " \n", 3)])
def test_an_undamaged_notebook_runs_once(answer, score):
    result, runs = graded(notebook(f=[nb.cell("print(1)"), RELEASED["f"] | {"source": answer}, nb.text("Notes")]))
    assert (result.score, result.repairs, runs) == (score, (), 1)


REPAIRED = {
    "old try made raw": {"f": [nb.cell(F), RELEASED["f"] | {"cell_type": "raw", "source": "def f(x): return 0"}]},
    "locked cell merged": {"clean": "raw.pop()\nraw[0] /= 2", "locked": []},
    "free cell merged": {"span": f"{SOLVED['span']}\nraw.append(hi)", "free": []},
    "constant for a helper": {"setup": f"{SETUP}\nONE = 1\ndef up(x): return x + ONE", "f": "f = up"},
    "unpacked constants": {"setup": f"{SETUP}\nA, B = 1, 1", "f": "def f(x): return A * x + B"},
    "indented magic": {"setup": f"{SETUP}\nimport math\nif raw:\n    %time 1", "f": "f = lambda x: math.ceil(1.5)"},
    "answer typed in its test": {"grow": BLANK, "t_grow": "raw.append(0)\nassert raw[-1] == 0"},
    "answer merged into its test": {"grow": [], "t_grow": "raw.append(0)\nassert raw[-1] == 0"},
    "answer below a stub with set-up": {"span": [RELEASED["span"], nb.cell("raw.append(hi - lo)")]},
}


@pytest.mark.parametrize("name", REPAIRED)
def test_the_repair_alone_keeps_the_points(name):
    result, runs = graded(notebook(**REPAIRED[name]))
    assert (result.score, runs) == (4, 1) and result.repairs


def test_the_notebook_as_written_counts_if_no_locked_cell_was_altered():
    result, _ = graded(notebook(span=f"{SOLVED['span']}\nraw += [hi]", free=[]))
    assert (result.score, result.repairs[-1]) == (4, AS_WRITTEN)


@pytest.mark.parametrize(
    ("changes", "cell"),
    [
        ({"clean": "raw[:] = [5]", "locked": []}, "locked"),
        ({"setup": "raw = [10]", "clean": "pass"}, "setup"),
        ({"grow": "pass", "t_grow": "raw.append(0)\nassert raw[-1] == 0"}, "t_grow"),
    ],
)
def test_points_that_need_a_change_to_a_locked_cell_are_held(changes, cell):
    with pytest.raises(Unreadable, match=f"earn more with the changes to the locked {cell} "):
        graded(notebook(**changes))


@pytest.mark.parametrize("test", ["pass", "assert f(1) == 1", [], [nb.cell("pass")]])
def test_a_weakened_test_earns_nothing(test):
    assert graded(notebook(f="f = abs", t_f=test))[0].score == 3


def test_the_student_is_told_if_only_some_additions_were_kept():
    result, _ = graded(notebook(setup=f"{SETUP}\nimport math\nprint(raw)"))
    assert "setup: only a part of what was added to it was kept in a new cell." in result.repairs


@pytest.mark.parametrize(("line", "cause"), [("import absent", "needs .*absent"), ("raise TimeoutError", "not finish")])
def test_a_copy_that_could_not_be_graded_in_full_is_not_dropped(line, cause):
    with pytest.raises(Unreadable, match=f"may earn more with final.ipynb, .*{cause}"):
        graded(notebook(f="f = abs"), final=notebook(f=f"{line}\n{F}"))


def test_an_obstacle_that_both_copies_meet_is_only_an_obstacle():
    result, _ = graded(notebook(f=f"import absent\n{F}"), old=notebook(f="import absent\nf = abs"))
    assert result.doubtful == ("hw/t_f",)
