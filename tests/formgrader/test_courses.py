"""Which courses have moved over to the toolkit."""

from types import SimpleNamespace

import pytest

from autograder.formgrader.courses import is_ours
from autograder.internals.nbgrader_steps import read_config


@pytest.mark.parametrize(
    ("line", "has_moved_over"),
    [
        ("c.Execute.timeout = 5", False),
        ("c.Autograder.cell_seconds = 5", True),
        ("c.LatePolicy.slip_days = 3", True),
        ("c.Practice.tries = 5", True),
    ],
)
def test_any_of_our_settings_moves_a_course_over(tmp_path, line, has_moved_over):
    (tmp_path / "nbgrader_config.py").write_text(f"c = get_config()\n{line}\n")
    config, directory = read_config(tmp_path)
    assert is_ours(SimpleNamespace(config=config, directory=directory)) is has_moved_over
