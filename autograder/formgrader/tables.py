"""The rows of Formgrader's tables, with the record's totals and the course's time zone."""

import functools
import statistics
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from autograder.formats.dates import in_short, on_the_clock
from autograder.record.record import Record
from autograder.record.standing import Standing, State

Row = dict[str, Any]
PARTS = ("code_score", "written_score", "task_score")
WITH_TOTAL = (State.FINAL, State.UNMARKED)


class Tables:
    """Stands in for nbgrader's NbGraderAPI within one request. A score of None is shown as a dash."""

    def __init__(self, api: Any, record: Record) -> None:
        self._api, self._record, self._zone = api, record, record.course.zone
        self._standings = functools.cache(self._read_standings)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._api, name)

    def get_assignments(self) -> list[Row]:
        for name in self._assignments:
            self._standings(name)  # first, since that brings nbgrader's tables into step
        return [self._assignment(row) for row in self._api.get_assignments()]

    def get_assignment(self, name: str) -> Row | None:
        self._standings(name)
        row = self._api.get_assignment(name)
        return row and self._assignment(row)

    def get_notebooks(self, assignment: str) -> list[Row]:
        standings = self._standings(assignment).values()
        return [
            row | {"average_score": _mean(_notebook_total(each, row["name"]) for each in standings)}
            for row in self._api.get_notebooks(assignment)
        ]

    def get_submissions(self, assignment: str) -> list[Row]:
        standings = self._standings(assignment)
        return [self._submission(row, standings.get(row["student"])) for row in self._api.get_submissions(assignment)]

    def get_submission(self, assignment: str, student: str) -> Row | None:
        standing = self._standings(assignment, student).get(student)
        row = self._api.get_submission(assignment, student)
        return row and self._submission(row, standing)

    def get_student_submissions(self, student: str) -> list[Row]:
        standings = {name: self._standings(name, student).get(student) for name in self._assignments}
        rows = self._api.get_student_submissions(student)
        return [self._submission(row, standings.get(row["name"])) for row in rows if row]

    def get_notebook_submissions(self, assignment: str, notebook: str) -> list[Row]:
        standings = self._standings(assignment)
        rows = self._api.get_notebook_submissions(assignment, notebook)
        return [_with_score(row, _notebook_total(standings.get(row["student"]), notebook)) for row in rows]

    def get_student_notebook_submissions(self, student: str, assignment: str) -> list[Row]:
        standing = self._standings(assignment, student).get(student)
        rows = self._api.get_student_notebook_submissions(student, assignment)
        return [_with_score(row, _notebook_total(standing, row["name"])) for row in rows]

    def get_students(self) -> list[Row]:
        classes = [self._standings(name) for name in self._assignments]
        return [row | {"score": _sum(each.get(row["id"]) for each in classes)} for row in self._api.get_students()]

    def get_student(self, student: str) -> Row | None:
        score = _sum([self._standings(name, student).get(student) for name in self._assignments])
        row = self._api.get_student(student)
        return row and row | {"score": score}

    @functools.cached_property
    def _assignments(self) -> list[str]:
        return self._record.course.assignments()

    def _read_standings(self, assignment: str, student: str | None = None) -> dict[str, Standing]:
        """The standings by id, of the class or at least of one student."""
        if assignment not in self._assignments:
            return {}
        with self._record.roster() as roster:
            only = [roster.keys[student]] if student in roster.keys else None
        with self._record.assignment(assignment, only) as opened:
            return {standing.person.id: standing for standing in opened.standings()}

    def _assignment(self, row: Row) -> Row:
        """The zone goes to the dialog by its name. Today's offset would be an hour out after the clocks change."""
        row = row | {"duedate_timezone": self._zone.key}
        if row["duedate"]:
            due = datetime.fromisoformat(row["duedate"])
            row["display_duedate"] = in_short(due, self._zone)
            row["duedate_notimezone"] = on_the_clock(due, self._zone).isoformat()
        return row | {"average_score": _mean(map(_total, self._standings(row["name"]).values()))}

    def _submission(self, row: Row, standing: Standing | None) -> Row:
        row = _with_score(row, _total(standing))
        if standing is None:
            return row
        return row | {
            "status": str(standing.status),
            "max_score": standing.max_score or row["max_score"],
            "needs_manual_grade": standing.state is State.UNMARKED,
            "timestamp": standing.handed_in and standing.handed_in.isoformat(),
            "display_timestamp": in_short(standing.handed_in, self._zone) or None,
        }


def _with_score(row: Row, score: float | None) -> Row:
    if score is None:
        return row | dict.fromkeys(("score", *PARTS))
    return row | {"score": score}


def _total(standing: Standing | None) -> float | None:
    """The final score, or while answers wait to be marked, the score so far."""
    return standing.total if standing and standing.state in WITH_TOTAL else None


def _notebook_total(standing: Standing | None, notebook: str) -> float | None:
    if standing is None or standing.state not in WITH_TOTAL:
        return None
    own = [scored for scored in standing.scores if scored.question.notebook == notebook]
    if standing.override is not None:  # it cannot be shared among several notebooks
        return standing.override if len(own) == len(standing.scores) else None
    return round(sum(scored.score or 0 for scored in own) - standing.penalties.get(notebook, 0), 6)


def _sum(standings: Iterable[Standing | None]) -> float | None:
    """A student's total in the course. There is none while some work of theirs has no total."""
    totals = [_total(each) for each in standings if each and each.state not in (State.MISSING, State.EXCUSED)]
    return None if None in totals else round(sum(filter(None, totals)), 6)


def _mean(totals: Iterable[float | None]) -> float | None:
    known = [total for total in totals if total is not None]
    return statistics.fmean(known) if known else None
