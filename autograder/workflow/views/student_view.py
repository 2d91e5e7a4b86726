"""Gathers all that staff may want to see of one student's work on one assignment."""

from dataclasses import dataclass

from autograder.model.person import Person
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.attempts import attempts_of
from autograder.record.facts import Entry, Overridden, in_force
from autograder.record.graded_files import GradedFiles
from autograder.record.judgements import number
from autograder.record.record import Record
from autograder.record.standing import Standing, State, Terms
from autograder.workflow.attention import Concern, needs_a_person, why_held
from autograder.workflow.corrections.attempts import Listed, listing
from autograder.workflow.results.feedback import why_no_feedback
from autograder.workflow.views.history import Event, events_of


@dataclass(frozen=True)
class StudentView:
    standing: Standing
    terms: Terms
    concerns: list[Concern]
    attempts: list[Listed]
    events: list[Event]
    graded_files: GradedFiles
    previous: Person | None  # in the order of the ids
    next: Person | None
    override: Entry | None  # that set the final score for this attempt
    why_no_feedback: str
    teammates: list[Person]

    @property
    def points(self) -> dict[str, float]:
        """What the sum of the questions is made of. Parts that no question has are left out."""
        scores = self.standing.scores
        parts = {
            "Automatic scores": [scored.question.score for scored in scores if not scored.mark],
            "Marks by staff": [number(scored.mark) for scored in scores],
            "Extra credit": [scored.extra_credit for scored in scores if scored.score is not None],
        }
        return {name: sum(filter(None, part)) for name, part in parts.items() if set(part) - {None}}


def view_student(record: Record, assignment: str, student: str) -> StudentView:
    name = record.course.require(assignment)
    key = record.find(student, name)
    teammates = _teammates(record, name, key)
    with record.assignment(name, [key]) as opened:
        listed = listing(opened, key)
        standing, people = listed.standing, _class_list(opened)
        concerns = [each for each in needs_a_person(opened.terms, [standing]) if each.students or opened.terms.fault]
        if standing.state is State.MISSING:
            concerns += why_held(standing, opened.may_be_work_of(key))
        return StudentView(
            standing,
            opened.terms,
            concerns,
            listed.listed,
            events_of(opened.roster, key, {name: standing}, record.course.zone),
            opened.graded_files(key),
            previous=next((person for person in reversed(people) if person.id < standing.person.id), None),
            next=next((person for person in people if person.id > standing.person.id), None),
            override=_override(opened.facts.entries(key), standing.attempts.counting_work),
            why_no_feedback=why_no_feedback(opened, standing),
            teammates=teammates,
        )


def _teammates(record: Record, assignment: str, key: str) -> list[Person]:
    """The other members of the student's group. The whole class is read only if they have one."""
    with record.assignment(assignment, [key]) as opened:
        group = opened.standing(key).group
    if not group:
        return []
    with record.assignment(assignment) as opened:
        return [each.person for each in opened.standings() if each.group == group and each.key != key]


def _override(entries: list[Entry], work: str | None) -> Entry | None:
    return next(
        (each for each in reversed(entries) if isinstance(each.fact, Overridden) and each.fact.work == work), None
    )


def _class_list(opened: AssignmentRecord) -> list[Person]:
    """Everyone who takes part. Someone who was taken off the roster does so only if they have handed in."""
    roster, facts, people = opened.roster, opened.facts, []
    for key, person in roster.people.items():
        if key in roster.removed:
            entries = in_force(facts.ledger.entries(facts.assignment, roster.with_merged({key})))
            if attempts_of(entries).counting is None:
                continue
        if key not in roster.dropped and not facts.course.is_excluded(person.id):
            people.append(person)
    return sorted(people, key=lambda person: person.id)
