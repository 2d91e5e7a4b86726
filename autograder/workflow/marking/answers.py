"""Gathers the students who can be marked together, and says which answers a marker has asked for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.record.facts import Kind, Way
from autograder.record.graded_files import GradedFiles
from autograder.record.judgements import Scored
from autograder.record.standing import Standing
from autograder.record.versions import answer_id, version_of

Column = list[tuple[Standing, Scored]]  # everyone's answer to one question


@dataclass
class Answer:
    """One answer to one question, and the students who gave it. They all have the same marks and comments on it."""

    id: str  # the same for identical answers, also where something keeps their students apart
    scored: Scored
    is_waiting: bool
    files: GradedFiles  # of its first student
    students: dict[str, str] = field(default_factory=dict)  # by key: the version of their answer that is shown
    sections: set[str] = field(default_factory=set)

    @property
    def student(self) -> str:
        """The key of a student whose notebook shows the answer."""
        return next(iter(self.students))


@dataclass(frozen=True)
class Selection:
    """The answers to one question that wait for a person. The other fields narrow that, or ask for marked ones."""

    question: str
    section: str = ""
    again: bool = False  # those that a person has marked too
    marker: str = ""  # only those that this person has marked
    item: str = ""  # only those that have this item of the rubric

    def admits(self, answer: Answer) -> bool:
        scored = answer.scored
        if self.section and self.section not in answer.sections:
            return False
        if self.marker or self.item:
            return self.marker in ("", scored.marker) and self.item in ("", *(item.id for item in scored.items))
        return answer.is_waiting or (self.again and scored.by_person)


def answers_in(column: Column, files: Mapping[str, GradedFiles]) -> list[Answer]:
    answers: dict[tuple[str, bool, str], Answer] = {}
    for standing, scored in column:
        identity, is_waiting = answer_id(scored.question), waits(standing, scored)
        group = identity, is_waiting, _judgements(scored, standing.key)
        answer = answers.setdefault(group, Answer(identity, scored, is_waiting, files[standing.key]))
        answer.students[standing.key] = version_of(scored)
        answer.sections.add(standing.person.section)
    return list(answers.values())


def waits(standing: Standing, scored: Scored) -> bool:
    """Must a person look at this answer?"""
    if standing.is_excused:
        return False
    if standing.override is not None:
        return any(old.kind is Kind.COMMENT for old in scored.outdated)
    return scored.is_waiting or bool(scored.outdated) or scored.is_out_of_range


def answers_to_mark(standings: list[Standing]) -> int:
    """Count the answers that have no score and wait for one. The members of a group give one answer between them."""
    answers = set()
    for standing in standings:
        for scored in standing.scores:
            if scored.score is None and waits(standing, scored):
                answers.add((standing.group or standing.key, standing.work, scored.question.key))
    return len(answers)


def usual_comments(column: Column) -> list[str]:
    """The lines of the comments that were given with names hidden, the commonest first."""
    given = [judged for _, scored in column for judged in scored.comments.values() if judged.way is Way.BLIND]
    lines = Counter(line for judged in given for line in str(judged.value).splitlines() if line)
    return [line for line, _ in lines.most_common()]


def _judgements(scored: Scored, student: str) -> str:
    """Equal for students who may be marked together. Whatever was given to one by name keeps them apart."""
    given = [*filter(None, [scored.mark]), *scored.comments.values(), *scored.outdated]
    if scored.extra_credit is not None or not all(judged.way is Way.BLIND for judged in given):
        return student
    return repr([(judged.kind, judged.cell, judged.value, judged.items) for judged in given])
