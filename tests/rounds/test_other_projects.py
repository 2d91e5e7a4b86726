"""pytest loads our plugin in every project of the environment, and it must get in the way of none."""

import pytest

from tests.courses import Course

OWN_NAMES = """
import pytest

def pytest_addoption(parser):
    parser.addoption("--no-sandbox", action="store_true")
    parser.addoption("--notebook", type=int)

def pytest_configure(config):
    config.addinivalue_line("markers", "points(count): story points")

@pytest.fixture
def student():
    return "Ada"
"""
OWN_TEST = """
import pytest

@pytest.mark.points(3)
def test_own(student, pytestconfig):
    assert student == "Ada"
    assert (pytestconfig.getoption("--no-sandbox"), pytestconfig.getoption("--notebook")) == (True, 7)
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Course(root, "")


def test_a_conftest_may_use_all_our_names(tmp_path):
    no_checks = {"docs/reference/api/checks.py": "raise ImportError"}
    project = write(tmp_path, {"conftest.py": OWN_NAMES, "test_own.py": OWN_TEST} | no_checks)
    assert "1 passed" in project.execute("pytest", "--strict-markers", "--no-sandbox", "--notebook=7").stdout


def test_so_may_a_plugin_that_is_loaded_before_ours(tmp_path):
    project = write(tmp_path, {"early.py": OWN_NAMES, "test_own.py": OWN_TEST})
    assert "1 passed" in project.execute("python", "-m", "pytest", "-pearly", "--no-sandbox", "--notebook", "7").stdout


@pytest.mark.long
def test_a_course_may_have_other_tests_beside_its_checks(course):
    write(course.root, {"conftest.py": OWN_NAMES, "test_own.py": OWN_TEST})
    assert "4 passed" in course.execute("pytest", "reference", "test_own.py", "--no-sandbox", "--notebook=7").stdout
