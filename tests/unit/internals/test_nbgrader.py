"""What we rely on inside nbgrader. These fail when a new version changes it."""

import inspect
from pathlib import Path

import nbgrader
import pytest
from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.converters import GenerateAssignment

from autograder.course.source import load_assignment
from autograder.internals import nbgrader_exchange, nbgrader_steps, nbgrader_tables
from autograder.model.errors import Refusal
from tests import notebooks as nb
from tests.files import replace

COLUMNS = {
    "assignment": "id name duedate course_id",
    "base_cell": "id name notebook_id type",
    "comment": "id notebook_id cell_id auto_comment manual_comment",
    "course": "id",
    "grade": "id notebook_id cell_id auto_score manual_score extra_credit needs_manual_grade",
    "grade_cells": "id max_score cell_type",
    "notebook": "id name assignment_id kernelspec",
    "solution_cells": "id",
    "source_cell": "id name cell_type locked source checksum notebook_id",
    "student": "id first_name last_name email lms_user_id",
    "submitted_assignment": "id assignment_id student_id timestamp extension",
    "submitted_notebook": "id assignment_id notebook_id flagged late_submission_penalty",
    "task_cells": "id max_score cell_type",
}


def test_its_tables():
    tables = {name: set(table.columns.keys()) for name, table in api.Base.metadata.tables.items()}
    assert tables == {name: set(columns.split()) for name, columns in COLUMNS.items()}
    assert nbgrader_tables.STUDENT.c.last_name.type.length == nbgrader_tables.LONGEST_FIELD
    assert [kind.__mapper__.polymorphic_identity for kind in (api.GradeCell, api.SolutionCell)] == [
        "GradeCell",
        "SolutionCell",
    ]


def test_the_version_of_its_schema():
    scripts = ScriptDirectory(str(Path(nbgrader.__file__).parent / "alembic"))
    assert scripts.get_heads() == [nbgrader_tables.ALEMBIC_HEAD]


def test_a_master_has_hidden_tests_and_no_solutions(staff):
    hidden = "assert True\n### BEGIN HIDDEN TESTS\nassert 7\n### END HIDDEN TESTS"
    nb.write(
        staff.root / "source/hw/hw.ipynb", nb.notebook([nb.function("f", "", "return 5"), nb.asserts("t", hidden)])
    )
    [master] = load_assignment(staff.course, "hw").masters
    assert ["5" in text for text in (master.solved[0], master.cells[0]["source"], master.released[0])] == [
        True,
        False,
        False,
    ]
    assert ["7" in text for text in (master.cells[1]["source"], master.released[1])] == [True, False]


def test_an_old_notebook_is_told_from_a_broken_one(staff):
    replace(staff.root / "source/hw/hw.ipynb", '"schema_version": 3', '"schema_version": 1')
    with pytest.raises(Refusal, match="nbgrader update"):
        load_assignment(staff.course, "hw")


def test_generation_writes_where_we_say(staff):
    assert list(inspect.signature(GenerateAssignment._format_dest).parameters)[1:3] == ["assignment_id", "student_id"]
    with nbgrader_steps.generated(
        staff.course.config, staff.course.directory, "hw", staff.course.notebooks("hw")
    ) as folder:
        assert [path.name for path in folder.iterdir()] == ["hw.ipynb"]
    assert sorted(path.name for path in staff.root.iterdir()) == ["nbgrader_config.py", "source"]


def test_a_plugins_step_is_told_from_the_folder_exchanges(staff):
    assert all(nbgrader_exchange.is_folder_exchange(staff.course.config, kind) for kind in nbgrader_exchange.TRAITS)
    staff.configure("c.ExchangeFactory.release_assignment = 'nbgrader.exchange.abc.ExchangeReleaseAssignment'")
    assert not nbgrader_exchange.is_folder_exchange(staff.course.config, "ReleaseAssignment")
