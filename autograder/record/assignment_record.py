"""One assignment's part of the record, as workflows use it."""

import functools
from datetime import datetime

from autograder.course.course import Course
from autograder.course.source import fingerprint, total_points
from autograder.internals.nbgrader_steps import late_plugin
from autograder.model.errors import Refusal
from autograder.record.class_facts import ClassFacts
from autograder.record.doubts import Doubts
from autograder.record.facts import Deadline, Grading
from autograder.record.folder_view import FolderView
from autograder.record.gradebook_view import GradebookView
from autograder.record.graded_files import GradedFiles, folder_stamp
from autograder.record.lateness import Penalty
from autograder.record.slip_days import leeways
from autograder.record.standing import Cause, Hold, Leeway, Standing, Terms, current_grading, standing_of


class AssignmentRecord:
    """The facts and both their views, within one transaction. Add to `facts`; the views follow when it ends."""

    def __init__(self, facts: ClassFacts, folders: FolderView, editor: str) -> None:
        self.facts, self.folders, self.roster = facts, folders, facts.roster
        self.rows = GradebookView(facts, editor)
        self._leeways: dict[str, Leeway] = {}
        self._leeways_for: Deadline | None = None  # it decides which assignments come earlier
        self.read_source()

    def read_source(self) -> None:
        """Read the source's fingerprint and points again, as after the source was changed."""
        self._source = self._fault = ""
        self._points: float | None = None
        try:
            self._source = fingerprint(self.facts.course, self.facts.assignment)
            self._points = total_points(self.facts.course, self.facts.assignment) or None
        except Refusal as refusal:  # a broken draft must not stop the work on students or on other assignments
            self._fault = str(refusal)
        self._standings: tuple[int, list[Standing]] | None = None

    @property
    def terms(self) -> Terms:
        facts, course = self.facts, self.facts.course
        return Terms(
            self._source,
            facts.deadline,
            self._penalty,
            self._fault,
            facts.rubrics,
            self._points,
            course.zone,
            course.late_policy.grace_minutes,
        )

    def standings(self) -> list[Standing]:
        """Everyone in view who is on the roster or has handed in, in the order of their ids."""
        if self._standings is None or self._standings[0] != self.facts.ledger.appended:
            self._standings = self.facts.ledger.appended, self._derive()
        return self._standings[1]

    def standing(self, key: str) -> Standing:
        return self._derive([self.roster.current_key(key)])[0]

    def may_be_work_of(self, key: str) -> list[Hold]:
        """Work under nobody's name that a student who seems to be missing could have handed in."""
        return self._doubts.may_be_work_of(key)

    def grading(self, key: str) -> Grading | None:
        """The grading that the student's standing rests on."""
        return current_grading(self.facts.entries(key), self.facts.attempts(key).counting, self._source)

    def graded_files(self, key: str) -> GradedFiles:
        """The student's files in autograded/. They give nothing unless they are those of `grading`."""
        key = self.roster.current_key(key)
        person, graded = self.roster.people[key], self.grading(key)
        folder = self.facts.course.autograded(self.facts.assignment, person.id)
        if graded is None or self.rows.shown_grading(key) != graded:
            return GradedFiles(folder, person)
        return GradedFiles(folder, person, self.rows.shown[key].notebooks, folder_stamp(folder))

    def _derive(self, keys: list[str] | None = None) -> list[Standing]:
        facts, terms, doubts = self.facts, self.terms, self._doubts
        if keys is None:
            keys = [key for key in facts.keys if self._takes_part(key)]
        results = facts.results([graded.result for key in keys if (graded := self.grading(key))])
        if self._leeways_for != terms.deadline or not self._leeways.keys() >= set(keys):
            self._leeways, self._leeways_for = leeways(facts, list({*keys, *facts.keys})), terms.deadline
        standings = []
        for key in keys:
            standing = standing_of(key, self.roster.people[key], facts.entries(key), terms, results, self._leeways[key])
            standing.holds += doubts.holds_on(key)
            if not self.folders.has_files(key):
                standing.holds.append(Hold(Cause.FILES_GONE))
            if standing.is_excused:
                standing.holds, standing.doubtful = [], []
            standings.append(standing)
        return standings

    def _takes_part(self, key: str) -> bool:
        if self.facts.course.is_excluded(self.facts.id_of(key)) or key in self.roster.dropped:
            return False
        return key not in self.roster.removed or self.facts.attempts(key).counting is not None

    @functools.cached_property
    def _doubts(self) -> Doubts:
        return Doubts(self.facts)

    @functools.cached_property
    def _penalty(self) -> Penalty | None:
        return _penalty_rule(self.facts.course)


def _penalty_rule(course: Course) -> Penalty | None:
    """Our late policy, or else the late plugin that an nbgrader course has set."""
    if course.late_policy.applies:
        return lambda _, score, due, handed_in: score * course.late_policy.share_lost(due, handed_in, course.zone)
    plugin = late_plugin(course.config)
    if plugin is None:
        return None

    def by_plugin(student: str, score: float, due: datetime, handed_in: datetime) -> float:
        return plugin(student, score, (handed_in - due).total_seconds()) or 0

    return by_plugin
