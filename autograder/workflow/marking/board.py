"""The class's answers, kept in memory so that the next one comes at once, however large the class is."""

import threading
from collections import defaultdict

from autograder.course.rubric import guides
from autograder.course.source import load_assignment
from autograder.model.errors import Refusal
from autograder.model.result import Question
from autograder.model.rubric import Rubric
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Entry, RubricSet
from autograder.record.graded_files import GradedFiles
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.workflow.marking.answers import Answer, Column, Selection, answers_in, waits
from autograder.workflow.marking.order import similar_together


class Board:
    """Reads the whole class once. After that, `refresh` reads only the students of whom something new is recorded.

    It only chooses what to show. Whether a mark may be recorded is decided by the record itself.
    """

    def __init__(self, record: Record, assignment: str) -> None:
        self.assignment = record.course.require(assignment)
        self.guides = guides(record.course, load_assignment(record.course, self.assignment))
        self.standings: dict[str, Standing] = {}  # by key, as are the files
        self._files: dict[str, GradedFiles] = {}
        self._orders: dict[str, dict[str, int]] = defaultdict(dict)  # by question: the place of each answer's id
        self._lock = threading.RLock()
        with record.assignment(self.assignment) as opened:
            self._read(opened)
        if not self.questions:
            raise Refusal(
                "Nothing is graded yet, or the work or the assignment has changed since it was graded. "
                f"Run `autograder grade {self.assignment}` first."
            )

    def refresh(self, record: Record, about_to_show: Answer | None = None) -> None:
        """Read the students who have changed. Grading again can also replace a notebook without recording anything."""
        with self._lock, record.locks.writing():
            entries = record.entries_after(self.last_entry)
            replaced = set(about_to_show.students) if about_to_show and not about_to_show.files.is_in_place() else set()
            if entries or replaced:
                with record.assignment(self.assignment, self._touched_by(entries) | replaced) as opened:
                    self._read(opened)

    @property
    def questions(self) -> dict[str, Question]:
        """Someone's answer to each question, for its title and its points, by key."""
        return {key: column[0][1].question for key, column in self._columns.items()}

    def find(self, name: str) -> list[str]:
        """The keys of the questions that have this key or grade id."""
        keys = [key for key, question in self.questions.items() if name in (key, question.id)]
        if not keys:
            known = ", ".join(key.partition("/")[2] for key in self.guides) or "none"
            raise Refusal(f"There is no question {name!r}. These questions are marked by hand: {known}.")
        return keys

    @property
    def sections(self) -> list[str]:
        return sorted({standing.person.section for standing in self.standings.values()} - {""})

    def find_section(self, name: str) -> str:
        """The section that was typed, in any letter case. No name stands for the whole class."""
        if not name or name in self.sections:
            return name
        for section in self.sections:
            if section.casefold() == name.casefold():
                return section
        known = (
            f"These sections have graded work: {', '.join(self.sections)}."
            if self.sections
            else "Import a roster that has sections."
        )
        raise Refusal(f"No section {name!r} has graded work. {known}")

    def column(self, question: str) -> Column:
        return self._columns.get(question, [])

    def answers(self, question: str) -> list[Answer]:
        """Every answer to the question, with similar ones together."""
        with self._lock:
            if question not in self._answers:
                answers = answers_in(self.column(question), self._files)
                if any(answer.id not in self._orders[question] for answer in answers):
                    ids = similar_together({answer.id: answer.scored.question.answer for answer in answers})
                    self._orders[question] = {each: place for place, each in enumerate(ids)}
                self._answers[question] = sorted(
                    answers, key=lambda each: (self._orders[question][each.id], each.student)
                )
            return self._answers[question]

    def selected(self, selection: Selection) -> list[Answer]:
        return [answer for answer in self.answers(selection.question) if selection.admits(answer)]

    def answer_of(self, question: str, student: str) -> Answer:
        """The answer of the student with this key."""
        for answer in self.answers(question):
            if student in answer.students:
                return answer
        raise Refusal("This answer is no longer graded: the work or the assignment has changed. Grade it again.")

    def rubric(self, question: str) -> Rubric | None:
        """The rubric as it is now; None for a question that is not marked by hand."""
        if question not in self.guides or question not in self._columns:
            return None
        guide, recorded = self.guides[question], self.recorded.get(question)
        return recorded.rubric.scaled_to(self.questions[question].points) if recorded else guide.first_rubric()

    def is_file_overruled(self, question: str) -> bool:
        """Have the items in rubric.toml been changed since marking began, and so to no effect?"""
        if question not in self.recorded or question not in self.guides:
            return False
        written, recorded = self.guides[question].written, self.recorded[question]
        return not (written.is_like(recorded.origin) or written.is_like(recorded.rubric))

    def submissions_left(self) -> int:
        """How many submissions still have something for a person to look at."""
        return sum(any(waits(each, scored) for scored in each.scores) for each in self.standings.values())

    def _touched_by(self, entries: list[Entry]) -> set[str]:
        """The keys of the students whose answers may stand otherwise because of these entries."""
        keys = set()
        for entry in entries:
            if entry.student and entry.assignment in ("", self.assignment):
                keys.add(entry.student)
            elif isinstance(entry.fact, RubricSet) and entry.assignment == self.assignment:
                for standing, scored in self.column(entry.fact.cell):
                    rubric = entry.fact.rubric.scaled_to(scored.question.points)
                    if scored.outdated or (scored.mark and rubric.chosen(scored.mark.items) != scored.items):
                        keys.add(standing.key)
        return keys

    def _read(self, opened: AssignmentRecord) -> None:
        """Take in the students who are in view. Other threads may be reading, so nothing is changed in place."""
        gone = set(opened.facts.keys) | (self.standings.keys() - opened.roster.people.keys())
        kept = {key: standing for key, standing in self.standings.items() if key not in gone}
        fresh = {standing.key: standing for standing in opened.standings() if standing.scores}
        self._files = self._files | {key: opened.graded_files(key) for key in fresh}
        self.standings = kept | fresh
        columns = defaultdict(list)
        for standing in self.standings.values():
            for scored in standing.scores:
                columns[scored.question.key].append((standing, scored))
        self._columns: dict[str, Column] = dict(columns)
        self._answers: dict[str, list[Answer]] = {}
        self.recorded = opened.facts.rubrics
        self.last_entry = opened.facts.ledger.last_number()
