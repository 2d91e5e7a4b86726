"""An empty course has settings of its own, and leads to its first assignment."""

import pytest

from autograder.course.course import Course
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.workflow.starting.init import make_empty_course
from tests import courses
from tests import notebooks as nb


def test_an_empty_course_has_nothing_of_the_shipped_one(tmp_path):
    make_empty_course(folder := tmp_path / 'CS 101 "Fall"')
    course = Course.open(folder)
    assert (course.assignments(), course.directory.course_id, course.limits) == ([], "CS-101-Fall", Limits())
    assert "shipped" not in (folder / "nbgrader_config.py").read_text()
    with pytest.raises(Refusal, match="not an empty folder"):
        make_empty_course(folder)


@pytest.mark.long
def test_each_command_names_the_next_step(tmp_path):
    course = courses.Course(tmp_path, "hw")
    for command in (["init", ".", "--empty"], ["status"], ["doctor"]):
        assert "autograder new NAME" in course.run(*command)
    assert "autograder new NAME" in course.run("check", "nbgrader_config.py", expect=2)
    assert "autograder release hw" in course.run("new", "hw")
    assert [path.name for path in (tmp_path / "reference/hw").iterdir()] == ["checks.py"]
    course.run("release", "hw")
    nb.write(tmp_path / "theirs.ipynb", course.solved(variance=courses.SAMPLE_VARIANCE))
    assert "You divide by n - 1" in course.run("check", "theirs.ipynb")
