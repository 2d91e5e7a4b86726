"""Records and undoes a mark for the students of one answer, unless something changed after it was shown."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.model.errors import Refusal
from autograder.model.result import Question
from autograder.model.rubric import LONGEST_COMMENT, Rubric
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Judged, Kind, Retracted, Way
from autograder.record.judgements import Scored, dismissals, number, seen_in
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.versions import answer_id, parts_of, version_of
from autograder.workflow.marking.answers import Answer, comment_on
from autograder.workflow.marking.rubrics import rubric_in_use

Versions = Mapping[str, str]  # by the student's key


@dataclass(frozen=True)
class Mark:
    """Items of the rubric, or else a typed score. With neither, the automatic score is accepted."""

    score: float | None = None
    items: tuple[str, ...] = ()
    comment: str | None = None  # None leaves the comment as it is


@dataclass
class Saved:
    versions: dict[str, str] = field(default_factory=dict)  # of the students who now have the mark, by key
    conflicts: dict[str, str] = field(default_factory=dict)  # why the others were left alone, by key


def give(record: Record, assignment: str, question: str, shown: Versions, mark: Mark) -> Saved:
    """Mark the answers that were shown. It is safe to repeat, as after a lost reply."""
    if len(mark.comment or "") > LONGEST_COMMENT:
        raise Refusal(f"A comment has at most {LONGEST_COMMENT} characters. Shorten it.")
    saved = Saved()
    with record.assignment(assignment, shown) as opened:
        rubric = rubric_in_use(opened, question) if mark.items else None
        for key, version in shown.items():
            standing, scored = _find(opened, key, question)
            if standing is None or scored is None or answer_id(scored.question) != parts_of(version)[0]:
                saved.conflicts[key] = "the answer or the question has changed"
                continue
            score = _score(mark, rubric, scored.question)
            if not _stands(scored, mark, score):
                if version_of(scored) != version:
                    saved.conflicts[key] = _what_happened(opened, standing, scored, version)
                    continue
                _record(opened, standing, scored, mark, score)
            saved.versions[key] = version_of(_find(opened, key, question)[1] or scored)
    return saved


def undo(record: Record, assignment: str, question: str, before: Versions, after: Versions) -> None:
    """Take back what `give` recorded: `before` is what it was given, and `after` what it returned."""
    with record.assignment(assignment, after) as opened:
        for key, version in after.items():
            standing, scored = _find(opened, key, question)
            if standing is None or scored is None or key not in before:
                raise Refusal("Nothing was undone, because the answer or the question has changed.")
            if version_of(scored) not in (version, before[key]):
                raise Refusal(f"Nothing was undone, because {_what_happened(opened, standing, scored, version)}.")
            added = set(scored.entries) - set(parts_of(before[key])[1])
            for entry in opened.facts.entries(standing.key):
                if entry.number in added and entry.by == record.user:
                    opened.facts.add(standing.key, Retracted(entry.number))


def pass_marks_on(record: Record, assignment: str, answers: list[Answer]) -> int:
    """Give each unmarked one of these answers to a question the mark of an identical one. Returns how many got one.

    Only a mark that was given with names hidden passes on, and never a comment.
    """
    unmarked = {answer.id for answer in answers if answer.scored.score is None}
    shared = unmarked & {answer.id for answer in answers if _can_pass_on(answer.scored)}
    if not shared:
        return 0
    students = [key for answer in answers if answer.id in shared for key in answer.students]
    with record.assignment(assignment, students) as opened:
        return _pass_on(opened, answers[0].scored.question.key)


def _pass_on(opened: AssignmentRecord, question: str) -> int:
    column = [(each, scored) for each in opened.standings() for scored in each.scores if scored.question.key == question]
    given: dict[str, dict[object, Scored]] = defaultdict(dict)  # by answer, and then by mark
    for _, scored in column:
        if _can_pass_on(scored):
            given[answer_id(scored.question)][scored.mark and scored.mark.value, scored.items] = scored
    passed = 0
    for standing, scored in column:
        twins = list(given[answer_id(scored.question)].values())
        if scored.score is None and not scored.outdated and standing.override is None and len(twins) == 1:
            mark = Mark(items=tuple(item.id for item in twins[0].items))
            judged = _judged(standing, scored, mark, number(twins[0].mark))
            opened.facts.add(standing.key, judged, "the mark of an identical answer", twins[0].marker)
            passed += 1
    return passed


def _can_pass_on(scored: Scored) -> bool:
    return scored.mark is not None and scored.mark.way is Way.BLIND and scored.question.by_hand


def _find(opened: AssignmentRecord, key: str, question: str) -> tuple[Standing | None, Scored | None]:
    if opened.roster.current_key(key) not in opened.roster.people:
        return None, None
    standing = opened.standing(key)
    return standing, next((scored for scored in standing.scores if scored.question.key == question), None)


def _score(mark: Mark, rubric: Rubric | None, question: Question) -> float | None:
    if rubric:
        if len(rubric.chosen(mark.items)) < len(set(mark.items)):
            raise Refusal("An item that you chose is no longer in the rubric. Choose again.")
        if sum(item.is_level for item in rubric.chosen(mark.items)) > 1:
            raise Refusal("Two of the items that you chose are levels, and a mark has only one. Choose again.")
        return rubric.scaled_to(question.points).score(mark.items)
    score = question.score if mark.score is None else mark.score
    if score is None or not 0 <= score <= question.points:
        raise Refusal(f"The score must be between 0 and the {question.points:g} points.")
    return mark.score


def _stands(scored: Scored, mark: Mark, score: float | None) -> bool:
    """Has the answer this very mark and comment already?"""
    is_same_mark = (number(scored.mark), {item.id for item in scored.items}) == (score, set(mark.items))
    return is_same_mark and mark.comment in (None, comment_on(scored)) and not scored.outdated


def _what_happened(opened: AssignmentRecord, standing: Standing, scored: Scored, version: str) -> str:
    added = set(scored.entries) - set(parts_of(version)[1])
    people = sorted({entry.by for entry in opened.facts.entries(standing.key) if entry.number in added})
    now = "" if scored.score is None else f", and it now has {scored.score:g} of {scored.question.points:g}"
    return f"{' and '.join(people) or 'someone'} changed its mark or comment meanwhile{now}"


def _record(opened: AssignmentRecord, standing: Standing, scored: Scored, mark: Mark, score: float | None) -> None:
    assert standing.attempt, "there are no scores without an attempt"
    cell, work = scored.question.key, standing.attempt.work
    for dismissal in dismissals(scored, work):
        opened.facts.add(standing.key, dismissal)
    if not _stands(scored, Mark(items=mark.items), score):  # a new comment alone leaves the mark whose it was
        opened.facts.add(standing.key, _judged(standing, scored, mark, score))
    if mark.comment not in (None, comment_on(scored)):
        # A comment that grew from a personal one stays personal, so that it is offered for nobody else.
        is_personal = cell in scored.comments and scored.comments[cell].way is not Way.BLIND
        seen, way = seen_in(scored.question, cell, work), Way.BY_NAME if is_personal else Way.BLIND
        opened.facts.add(standing.key, Judged(Kind.COMMENT, cell, seen, mark.comment or None, way))


def _judged(standing: Standing, scored: Scored, mark: Mark, score: float | None) -> Judged:
    assert standing.attempt, "there are no scores without an attempt"
    cell = scored.question.key
    seen = seen_in(scored.question, cell, standing.attempt.work)
    return Judged(Kind.MARK, cell, seen, score, Way.BLIND, tuple(sorted(set(mark.items))))
