"""Keeps the gradebook's notebooks and cells in step with the source, also after grading has begun."""

import json
from typing import Any

from nbgrader import api
from sqlalchemy.orm import Session

from autograder.internals.nbgrader_tables import Gradebook
from autograder.model.assignment import Assignment, Master
from autograder.model.cells import grade_id, is_answer, is_locked, is_scored, is_task, points_of
from autograder.model.errors import Refusal


def sync_layout(gradebook: Gradebook, assignment: Assignment) -> None:
    """Add, change and delete the rows of the assignment's notebooks and cells, within the caller's transaction."""
    with Session(gradebook.connection, join_transaction_mode="rollback_only") as db:
        stored = db.get_one(api.Assignment, gradebook.assignment_id(assignment.name))
        notebooks = {notebook.name: notebook for notebook in stored.notebooks}
        for master in assignment.masters:
            notebook = notebooks.pop(master.name, None) or api.Notebook(name=master.name, assignment=stored)
            notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
            db.add(notebook)
            _sync_cells(db, notebook, _wanted(master))
        for notebook in notebooks.values():
            _sync_cells(db, notebook, {})
            db.query(api.SubmittedNotebook).filter_by(notebook_id=notebook.id).delete()
            db.delete(notebook)
        db.commit()
    gradebook.complete(assignment.name, list(gradebook.submissions(assignment.name)))


def _wanted(master: Master) -> dict[tuple[type, str], dict[str, Any]]:
    rows: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in master.cells:
        name, kind = grade_id(cell), cell["cell_type"]
        if is_scored(cell):
            table = api.TaskCell if is_task(cell) else api.GradeCell
            rows[table, name] = {"max_score": points_of(cell), "cell_type": kind}
        if is_answer(cell):
            rows[api.SolutionCell, name] = {}
        if (is_answer(cell) or is_locked(cell)) and kind != "raw":
            checksum = cell["metadata"]["nbgrader"].get("checksum")
            facts = {"locked": is_locked(cell), "source": cell["source"], "checksum": checksum}
            rows[api.SourceCell, name] = facts | {"cell_type": kind}
    return rows


def _sync_cells(db: Any, notebook: Any, wanted: dict[tuple[type, str], dict[str, Any]]) -> None:
    cells = [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells, *notebook.source_cells]
    stored = {(type(cell), cell.name): cell for cell in cells}
    for (table, name), facts in wanted.items():
        cell = stored.pop((table, name), None) or table(name=name, notebook=notebook, **facts)
        for column, value in facts.items():
            setattr(cell, column, value)
        db.add(cell)
    for cell in stored.values():
        grades, comments = (db.query(table).filter_by(cell_id=cell.id) for table in (api.Grade, api.Comment))
        by_hand = grades.filter(api.Grade.manual_score.isnot(None) | api.Grade.extra_credit.isnot(None)).count()
        if by_hand or comments.filter(api.Comment.manual_comment != "").count():
            raise Refusal(
                f"The cell {cell.name} of {notebook.name}.ipynb is gone from the source, but has marks or comments "
                "given by hand. Put it back (it may be worth 0 points), or clear them in Formgrader first."
            )
        grades.delete()
        comments.delete()
        db.delete(cell)
