"""The autograder zip, unpacked into Gradescope's layout and run as Gradescope runs it."""

import contextlib
import json
import os
import tempfile
import zipfile

import pytest

from tests import looping
from tests import notebooks as nb
from tests.courses import SAMPLE_VARIANCE, Course, scores
from tests.gradescope import Container, has_no_score, marks, seen_by_student

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs everything as root")


@contextlib.contextmanager
def container_of(course, *options):
    course.run("gradescope", course.assignment, *options)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Container(folder, course.root / "outbox" / f"{course.assignment}-gradescope.zip")


@pytest.fixture(scope="module")
def container(template, tmp_path_factory):
    with container_of(template.copy(tmp_path_factory.mktemp("gradescope"))) as container:
        container.borrow_python()
        yield container


def test_the_zip_gives_our_scores_confined_and_withholds_the_choice(template, container):
    private = [container.root / "source" / "assignment.msgpack", container.root / "submission_metadata.json"]
    shift = f"import os\nshift = 'a' if any(os.access(each, os.R_OK) for each in {list(map(str, private))}) else 'b'"
    results = container.grade({"hw.ipynb": template.solved(variance=SAMPLE_VARIANCE, shift=shift)})
    assert marks(results) == {
        "check_mean": (3, "visible"),
        "check_variance": (0, "visible"),
        "check_shift": (2, "after_published"),
    }
    assert "You divide by n - 1" in results["tests"][1]["output"]
    assert "A person marks these:\n- 4. Why square?" in results["output"]
    assert "score" not in results


@pytest.mark.long
def test_a_right_and_a_wrong_choice_look_the_same_to_the_student(template, container):
    right, wrong = (container.grade({"hw.ipynb": template.solved(shift=f"shift = {each!r}")}) for each in "ba")
    assert (marks(right)["check_shift"][0], marks(wrong)["check_shift"][0]) == (2, 0)
    assert seen_by_student(right) == seen_by_student(wrong)


@pytest.mark.long
@pytest.mark.parametrize(
    ("code", "status", "told"),
    [
        ("import no_such_package\nmean = no_such_package.mean", "held", "no_such_package"),
        ("def mean(v):\n    bytearray(900 << 20)\n    return sum(v) / len(v)", "held", "more memory"),
        (None, "unreadable", "notebook"),
    ],
)
def test_work_that_needs_a_person_has_no_score(template, container, code, status, told):
    results = container.grade({"hw.ipynb": template.solved(mean=code)} if code else {})
    assert has_no_score(results)
    assert results["extra_data"] == {"status": status}
    assert told in results["output"]


@pytest.mark.long
@pytest.mark.parametrize("memory_mb", [15, 90, 250])
def test_a_container_that_runs_out_of_memory_leaves_no_score(template, container, memory_mb):
    greedy = "import time\ndef mean(v):\n    big = b'x' * (300 << 20)\n    time.sleep(0.4)\n    return sum(v) / len(v)"
    assert has_no_score(container.grade({"hw.ipynb": template.solved(mean=greedy)}, memory_mb))


@pytest.mark.parametrize(
    ("file", "content", "status"),
    [("settings.sh", "seconds=0.05", "stopped"), ("assignment.msgpack", "damaged", "grader error")],
)
def test_a_timeout_or_a_fault_of_ours_leaves_no_score(template, container, file, content, status):
    path = container.root / "source" / file
    before = path.read_bytes()
    path.write_text(content)
    try:
        results = container.grade({"hw.ipynb": template.solved()})
    finally:
        path.write_bytes(before)
    assert has_no_score(results)
    assert results["extra_data"] == {"status": status}


@pytest.mark.long
def test_a_plain_nbgrader_assignment_is_graded_and_its_zip_holds_no_student_data(tmp_path):
    def hidden(name, test, *tags):
        cell = nb.asserts(name, f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS")
        return cell | {"metadata": cell["metadata"] | {"tags": list(tags)}}

    cells = [
        nb.function("double", "x", "return 2 * x"),
        hidden("doubles", "assert double(21) == int(open('expected.txt').read())"),
        hidden("tagged", "assert double(-1) == -2", "verdict-after-publishing"),
        nb.answer("pick", "### BEGIN SOLUTION\npick = 'c'\n### END SOLUTION"),
        hidden("picked", "assert pick == 'c', 'SECRET'"),
        hidden("shown", "assert len(pick) == 1", "verdict-at-once"),
        nb.function("triple", "x", "return 3 * x"),
        hidden("earlier_answer", "assert pick == 'c'"),
        nb.given("helper", "sheet = {}\ndef picked():\n    return pick"),
        hidden("through_given_code", "assert picked() == 'c'"),
        hidden("same_name", "pick = 2\nassert triple(pick) == 6"),
        nb.answer("fill", "### BEGIN SOLUTION\nsheet['q'] = 'd'\n### END SOLUTION"),
        hidden("filled_in", "assert sheet['q'] == 'd'"),
    ]
    course = Course.ordinary(tmp_path, cells, "c.Unused.password = 'hunter2'")
    course.source.with_name("expected.txt").write_text("42")
    course.run("release", "ps", expect=None)
    course.submit("zebulon", course.solved())
    course.grade()
    peeking = "import os\npick = 'c' if 'expected.txt' in os.listdir() else 'a'"
    with container_of(course) as container:
        container.borrow_python()
        results = container.grade({"renamed.ipynb": course.solved(pick=peeking)})
    assert marks(results) == {
        "doubles": (1, "visible"),
        "tagged": (1, "after_published"),
        "picked": (0, "after_published"),
        "shown": (1, "visible"),
        "earlier_answer": (0, "after_published"),
        "through_given_code": (0, "after_published"),
        "same_name": (1, "visible"),
        "filled_in": (1, "after_published"),
    }
    assert "SECRET" not in json.dumps(results)
    with zipfile.ZipFile(course.root / "outbox" / "ps-gradescope.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not any(each.encode() in content for each in ("zebulon", "hunter2", str(tmp_path)))


@pytest.mark.long
def test_no_zip_is_written_if_the_solution_needs_a_file_of_this_machine(tmp_path):
    (tmp_path / "shared.txt").write_text("7")
    cells = [
        nb.function("seven", "", f"return int(open('{tmp_path}/shared.txt').read())"),
        nb.asserts("is_seven", "assert seven() == 7"),
    ]
    course = Course.ordinary(tmp_path / "course", cells, f"c.Autograder.read_paths = ['{tmp_path}/shared.txt']")
    assert "Put what it reads into source/ps/" in course.run("gradescope", "ps", expect=2)
    assert not (course.root / "outbox").exists()


@pytest.mark.long
def test_the_real_setup_brings_a_python_that_grades_gradient_descent_as_we_do(tmp_path):
    course = Course.shipped(tmp_path)
    slip = "def compute_cost(X, y, theta):\n    return np.sum((X @ theta + y) ** 2) / len(y)"
    book = course.solved(compute_cost=slip, trade_off="trade_off = 'a'")
    course.submit("ada", book)
    ours = scores(course.grade(expect=None)["ada"])
    with container_of(course) as container:
        done = container.set_up()
        assert done.returncode == 0, done.stderr
        assert "a separate user, file permissions and seccomp\nThe solution earns all 92 " in done.stdout
        results = container.grade({"gradient_descent.ipynb": book})
    print(f"Peak: {container.peak_mb:.0f} MB. CPU: {container.cpu_seconds:.1f} s. Time: {results['execution_time']} s.")
    assert {name: score for name, (score, _) in marks(results).items()} == {
        name: score for name, score in ours.items() if name.startswith("check_")
    }
    assert 0 < ours["check_compute_cost"] < 7
    assert [name for name, (_, shown) in marks(results).items() if shown != "visible"] == [
        f"check_{name}"
        for name in [
            "learning_rate",
            "iterations",
            "methods",
            "scaling",
            "zero_start",
            "trade_off",
            "remedies",
            "why_scale",
        ]
    ]


@pytest.mark.long
def test_a_test_that_looks_for_kept_back_files_in_the_kernel_finds_them(tmp_path):
    course = Course.ordinary(tmp_path, looping.CELLS, assignment="hw")
    looping.write_cases(course)
    course.run("release", "hw")
    with container_of(course) as container:
        container.borrow_python()
        results = container.grade({"hw.ipynb": course.solved(double=looping.WRONG)})
    assert marks(results) == {"in_judge": (0, "visible"), "in_kernel": (0, "visible")}
