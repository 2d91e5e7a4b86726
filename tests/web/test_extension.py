"""Which course a Jupyter server shows, if any."""

import subprocess
import sys

import pytest
from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

from autograder.course.course import Course
from autograder.internals.nbgrader_root import course_root
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.sandbox import require
from autograder.web import extension
from autograder.web.site import Site
from tests import notebooks as nb
from tests.staff import CELLS


@pytest.fixture
def everyones(tmp_path, monkeypatch):
    """The nbgrader_config.py that every server of a machine reads."""
    (tmp_path / "etc").mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "etc"))
    return tmp_path / "etc/nbgrader_config.py"


@pytest.fixture
def shown(monkeypatch):
    """The folder whose course is shown by a server that starts in `home`."""

    def find(home, **settings):
        home.mkdir(exist_ok=True)
        monkeypatch.chdir(home)
        return extension._find_course(ServerApp(root_dir=str(home), config=Config({"StaffApp": settings})))

    return find


def test_a_server_that_starts_in_a_course_shows_it_even_with_faulty_settings(staff, shown):
    assert shown(staff.root) == staff.root
    (staff.root / "nbgrader_config.py").write_text("c.Autograder.timezone = ")
    assert shown(staff.root) == staff.root  # so that the app can say what is wrong


def test_a_course_that_the_hub_names_to_all_is_not_shown_on_a_students_server(staff, tmp_path, shown, everyones):
    everyones.write_text(f"c.CourseDirectory.root = {str(staff.root)!r}")
    assert shown(tmp_path / "student") is None
    assert Site(shown(tmp_path)).record("tess").course.root == staff.root


def test_the_apps_own_setting_may_name_any_folder(staff, tmp_path, shown):
    assert shown(tmp_path / "ta", course=str(staff.root)) == staff.root
    assert shown(tmp_path, course="course") == staff.root
    assert shown(tmp_path, course="absent") is None


def test_the_course_is_found_as_nbgrader_finds_it(tmp_path, everyones):
    everyones.write_text("c.CourseDirectory.root = '/nowhere'")
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.root = 'cs [1]'")
    nb.write(tmp_path / "cs [1]/hw/master/hw.ipynb", nb.notebook(CELLS))
    assert course_root(tmp_path) is None
    (tmp_path / "cs [1]/nbgrader_config.py").write_text(
        "c.CourseDirectory.source_directory = 'master'\n"
        "c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'"
    )
    assert course_root(tmp_path) == Course.open(tmp_path).root == tmp_path / "cs [1]"


def test_changed_settings_count_at_once_wherever_they_are(staff, tmp_path, everyones):
    everyones.write_text(f"c.CourseDirectory.root = {str(staff.root)!r}")
    site = Site(tmp_path)
    assert [site.record("tess").course.zone.key for _ in range(2)] == ["UTC", "UTC"]
    staff.configure("c.Autograder.timezone = 'Asia/Tokyo'")
    assert site.record("tess").course.zone.key == "Asia/Tokyo"


def test_a_server_without_a_course_loads_neither_the_app_nor_nbgrader(tmp_path):
    script = """
import sys
from jupyter_server.serverapp import ServerApp
from autograder.web import extension
extension._load_jupyter_server_extension(ServerApp())
assert not {"nbgrader", "sqlalchemy", "autograder.web.handler"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_grading_refuses_if_student_code_could_read_a_servers_token(staff, tmp_path, monkeypatch):
    (tmp_path / "data/runtime").mkdir(parents=True)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "data/runtime"))
    with pytest.raises(Refusal, match=r"would show it .*/runtime"):
        require(Limits(read_paths=(str(tmp_path / "data"),)), staff.course.secrets())
