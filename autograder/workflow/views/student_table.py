"""Chooses the students behind a number of the class: a status, a bar of the histogram, or a question's scores."""

from collections import Counter
from dataclasses import dataclass

from autograder.analysis.scores import Bin, Distribution, QuestionScores, distribution, question_scores
from autograder.model.errors import Refusal
from autograder.record.standing import Standing

LATE, ALL_BARS = "late", "all"


@dataclass(frozen=True)
class Choice:
    """Each part that is not empty narrows the list. A section also narrows the numbers."""

    section: str = ""
    status: str = ""  # a state, a reason for having no score, or "late"
    bar: str = ""  # the place of a bar from 0, or "all" for everyone in the histogram
    question: str = ""  # its key
    answers: str = ""  # to that question: "full", "lost", "waiting", or "counted" for those in its mean


@dataclass(frozen=True)
class StudentTable:
    sections: list[str]
    size: int  # of the class, or of the chosen section
    statuses: dict[str, int]
    distribution: Distribution | None
    questions: list[QuestionScores]
    question: QuestionScores | None
    bar: Bin | None
    students: list[Standing]
    has_groups: bool


def student_table(standings: list[Standing], choice: Choice) -> StudentTable:
    sections = sorted({standing.person.section for standing in standings} - {""})
    everyone = [standing for standing in standings if choice.section in ("", standing.person.section)]
    statuses = Counter(str(standing.status) for standing in everyone)
    statuses.update(LATE for standing in everyone if standing.is_late)
    spread, questions = distribution(everyone), question_scores(everyone)
    question = next((each for each in questions if each.question.key == choice.question), None)
    if choice.question and questions and not question:
        raise Refusal(f"The assignment has no question {choice.question!r}. It may have changed since.")
    bar = {str(place): each for place, each in enumerate(spread.bins if spread else [])}.get(choice.bar)

    students = everyone
    if choice.status:
        students = [s for s in students if choice.status in (s.status, s.state, LATE if s.is_late else "")]
    if spread and (bar or choice.bar == ALL_BARS):
        students = _among(students, bar.students if bar else [standing for standing, _ in spread.scores])
    if question:
        kinds = {"full": question.full, "lost": question.lost, "waiting": question.waiting, "counted": question.counted}
        if choice.answers in kinds:
            students = _among(students, [standing for standing, _ in kinds[choice.answers]])
    has_groups = any(standing.group for standing in standings)
    return StudentTable(sections, len(everyone), dict(statuses), spread, questions, question, bar, students, has_groups)


def _among(students: list[Standing], others: list[Standing]) -> list[Standing]:
    keys = {standing.key for standing in others}
    return [standing for standing in students if standing.key in keys]
