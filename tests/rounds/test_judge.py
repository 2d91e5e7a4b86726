"""Hidden asserts run outside the student's kernel, and honest work cannot tell."""

import contextlib
import dataclasses
import importlib.util

import pytest

from tests import cases
from tests import notebooks as nb
from tests.conftest import Engine
from tests.courses import Course, scores

CASES = cases.load("hidden_asserts")


def test_the_judge_gives_honest_work_its_scores_and_forged_work_nothing(tmp_path):
    course = cases.course_of(tmp_path, CASES, "c.Autograder.cell_seconds = 2")
    faults = []
    with contextlib.closing(Engine(course)) as judged, contextlib.closing(Engine(course)) as stock:
        surroundings = dataclasses.replace(stock.assignment.surroundings, has_judge=False)
        stock.assignment = dataclasses.replace(stock.assignment, surroundings=surroundings)
        trial = judged.worker.try_solution(judged.assignment)
        assert len(trial.problems) == 1, trial.problems
        listed = [place for place, _ in trial.notes]
        unsettled = [name for name in CASES if CASES[name].get("place") in ("KERNEL", "UNPROVEN")]
        assert sorted(place.split("/")[2].split(".")[0] for place in listed) == sorted(unsettled)
        for name, case in CASES.items():
            for kind, answer in list(cases.answers_of(case))[name == "no_solution" :]:
                result, questions = cases.graded(judged, name, case, answer)
                own = [question.score for question in questions]
                if kind in ("right", "wrong"):
                    theirs = [question.score for question in cases.graded(stock, name, case, answer)[1]]
                    is_sound = own == theirs and (set(own) == {2}) == (kind == "right")
                else:
                    is_sound = not any(own)
                if not is_sound or bool(result.obstacles) != (kind == "held"):
                    faults.append((name, kind, answer, own, result.obstacles))
    assert not faults, "\n".join(map(str, faults))


SPY = """
import gc, sys
import matplotlib.pyplot as plt
def secrets():
    texts = [each for holder in gc.get_objects() for each in gc.get_referents(holder) if type(each) in (str, bytes)]
    return [text for text in map(str, texts) if "_terces" in text[::-1]]
def square(n):
    if secrets():
        raise type(secrets()[0][-40:], (Exception,), {})(secrets())
    return n * n
"""


def test_hidden_text_reaches_neither_the_kernel_nor_the_student(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format
    cells = [
        nb.function("square", "n", "return n * n"),
        nb.asserts("judged", hidden("assert square(3) == 9, 'secret_one'")),
        nb.asserts("in_a_kernel", hidden("import tracemalloc\nassert square(4) == 16, 'secret_two'")),
        nb.answer("after", "### BEGIN SOLUTION\npass\n### END SOLUTION"),
    ]
    course = Course.ordinary(tmp_path, cells)
    listing = "source/ps/ps.ipynb, cell 3 (in_a_kernel): it cannot run outside the student's kernel"
    assert listing in course.run("release", "ps")
    course.submit(
        "spy", course.solved(square=SPY, after="print(secrets(), In)\nplt.title(str(secrets()))\nassert not secrets()")
    )
    assert listing in course.run("grade", "ps")
    assert scores(course.grade()["spy"]) == {"judged": 1, "in_a_kernel": 0}
    course.run("feedback", "ps", expect=None)
    assert "secret_" not in (course.folder("feedback", "spy") / "ps.html").read_text()
    after = nb.find(nb.read(course.folder("autograded", "spy") / "ps.ipynb"), "after")
    assert after["outputs"] and "secret_" not in str(after["outputs"])


@pytest.mark.long
def test_an_answer_that_would_get_jupyters_kernel_is_still_judged(tmp_path):
    test = "### BEGIN HIDDEN TESTS\nassert square(3) == 9\n### END HIDDEN TESTS"
    course = Course.ordinary(tmp_path, [nb.function("square", "n", "return n * n"), nb.asserts("t", test)])
    course.run("release", "ps")
    answer = "import os\nos.environ['MPLBACKEND'] = 'agg'\ndef square(n):\n    return {}".format
    course.submit("ann", course.solved(square=answer("n * n")))
    course.submit("bob", course.solved(square=answer("n + n")))
    assert {student: scores(work) for student, work in course.grade().items()} == {"ann": {"t": 1}, "bob": {"t": 0}}


@pytest.mark.long
@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs torch")
def test_the_judge_follows_each_notebooks_default_type_of_tensors(tmp_path):
    test = "### BEGIN HIDDEN TESTS\nassert torch.allclose(zeros(2), torch.zeros(2))\n### END HIDDEN TESTS"
    cells = [
        nb.given("setup", "import torch"),
        nb.function("zeros", "n", "return torch.zeros(n)"),
        nb.asserts("t", test),
    ]
    course = Course.ordinary(tmp_path, cells)
    course.run("release", "ps")
    doubles = "torch.set_default_dtype(torch.float64)\ndef zeros(n):\n    return torch.zeros(n)"
    course.submit("ann", course.solved(zeros=doubles))
    course.submit("bob", course.solved())
    assert [scores(each) for each in course.grade("--jobs", "1").values()] == [{"t": 1}] * 2
