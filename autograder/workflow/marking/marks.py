"""Records and undoes a mark for the students of one answer, unless something changed after it was shown."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import msgspec

from autograder.model.errors import Refusal
from autograder.model.result import Question
from autograder.model.rubric import Rubric
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.facts import Kind, Retracted, Way
from autograder.record.judgements import Scored, dismissals, number
from autograder.record.record import Record
from autograder.record.standing import Standing
from autograder.record.versions import answer_id, parts_of, version_of
from autograder.workflow.marking.copies import blind_marks, holders_of_copies, renew_copies, retract_copies
from autograder.workflow.marking.rubrics import rubric_in_use
from autograder.workflow.typed_text import checked_comment

Versions = Mapping[str, str]  # by the student's key


@dataclass(frozen=True)
class Mark:
    """Items of the rubric, or else a typed score. With neither, the automatic score is accepted."""

    score: float | None = None
    items: tuple[str, ...] = ()
    comment: str | None = None  # None leaves the comment as it is
    deducts: bool = False  # how the rubric counted when the items were chosen
    is_personal: bool = False  # given to one student by name, so that it passes to nobody else


@dataclass
class Saved:
    versions: dict[str, str] = field(default_factory=dict)  # of the students who now have the mark, by key
    conflicts: dict[str, str] = field(default_factory=dict)  # why the others were left alone, by key


def give(record: Record, assignment: str, question: str, shown: Versions, mark: Mark) -> Saved:
    """Mark the answers that were shown. It is safe to repeat, as after a lost reply."""
    if mark.comment is not None:
        mark = dataclasses.replace(mark, comment=checked_comment(mark.comment))
    saved = Saved()
    with _changing(record, assignment, question, shown) as opened:
        rubric = rubric_in_use(opened, question) if mark.items else None
        for key, version in shown.items():
            standing, scored = _find(opened, key, question)
            if standing is None or scored is None or answer_id(scored.question) != parts_of(version)[0]:
                saved.conflicts[key] = "the answer or the question has changed"
                continue
            score = _score(mark, rubric, scored.question)
            people = _changed_by(opened, standing, scored, version)
            is_repeat = people == [record.user] and _has(scored, mark, score)
            if version_of(scored) != version and not is_repeat:
                saved.conflicts[key] = _what_happened(people, scored)
                continue
            _record(opened, standing, scored, mark, score)
            saved.versions[key] = version_of(_find(opened, key, question)[1] or scored)
    return saved


def undo(record: Record, assignment: str, question: str, before: Versions, after: Versions) -> None:
    """Take back what `give` recorded: `before` is what it was given, and `after` what it returned."""
    with _changing(record, assignment, question, after) as opened:
        for key, version in after.items():
            standing, scored = _find(opened, key, question)
            if standing is None or scored is None or key not in before:
                raise Refusal("Nothing was undone, because the answer or the question has changed.")
            if version_of(scored) not in (version, before[key]):
                why = _what_happened(_changed_by(opened, standing, scored, version), scored)
                raise Refusal(f"Nothing was undone, because {why}.")
            added = set(scored.entries) - set(parts_of(before[key])[1])
            for entry in opened.facts.entries(standing.key):
                if entry.number in added and entry.by == record.user:
                    opened.facts.add(standing.key, Retracted(entry.number))


@contextlib.contextmanager
def _changing(record: Record, assignment: str, question: str, shown: Versions) -> Iterator[AssignmentRecord]:
    """A transaction on these students, after which the copies of their marks follow what the block has done."""
    is_judged = any(parts_of(version)[1] for version in shown.values())  # or else there is no mark to have copies
    with record.locks.writing():
        holders = holders_of_copies(record, assignment, question) if is_judged else set()
        with record.assignment(assignment, {*shown, *holders}) as opened:
            before = {key: blind_marks(opened, question, key) for key in map(opened.roster.current_key, shown)}
            yield opened
            unmarked = retract_copies(opened, question, before)
        renew_copies(record, assignment, question, unmarked)


def _find(opened: AssignmentRecord, key: str, question: str) -> tuple[Standing | None, Scored | None]:
    if opened.roster.current_key(key) not in opened.roster.people:
        return None, None
    standing = opened.standing(key)
    return standing, standing.scored(question)


def _score(mark: Mark, rubric: Rubric | None, question: Question) -> float | None:
    if rubric:
        chosen = rubric.chosen(mark.items)
        if len(chosen) < len(set(mark.items)):
            raise Refusal("An item that you chose is no longer in the rubric. Choose again.")
        if mark.deducts != rubric.deducts:
            raise Refusal("Someone has changed how the rubric's items are counted. Choose again.")
        if sum(item.is_level for item in chosen) > 1:
            raise Refusal("Two of the items that you chose are levels, and a mark has only one. Choose again.")
        return rubric.scaled_to(question.points).score(mark.items)
    score = question.score if mark.score is None else mark.score
    if score is None or not 0 <= score <= question.points:
        raise Refusal(f"The score must be between 0 and the question's {question.points:g} points.")
    return mark.score


def _has(scored: Scored, mark: Mark, score: float | None) -> bool:
    """Has the answer this very mark and comment already?"""
    is_same_mark = (number(scored.mark), {item.id for item in scored.items}) == (score, set(mark.items))
    return is_same_mark and mark.comment in (None, scored.comment) and not scored.outdated


def _changed_by(opened: AssignmentRecord, standing: Standing, scored: Scored, version: str) -> list[str]:
    """Who has judged the answer since it had this version."""
    added = set(scored.entries) - set(parts_of(version)[1])
    return sorted({entry.by for entry in opened.facts.entries(standing.key) if entry.number in added})


def _what_happened(people: list[str], scored: Scored) -> str:
    now = "" if scored.score is None else f", and it now has {scored.score:g} of {scored.question.points:g}"
    return f"{' and '.join(people) or 'someone'} changed the answer's mark or comment in the meantime{now}"


def _record(opened: AssignmentRecord, standing: Standing, scored: Scored, mark: Mark, score: float | None) -> None:
    """Record what differs. So a mark that is merely confirmed, or given a comment, stays whose it was.

    But a blind mark that is confirmed for one student becomes theirs, and no longer follows identical answers.
    """
    way = Way.BY_NAME if mark.is_personal else Way.BLIND
    for dismissal in dismissals(scored, standing.work):
        opened.facts.add(standing.key, dismissal)
    becomes_personal = mark.is_personal and scored.mark is not None and scored.mark.way is Way.BLIND
    if becomes_personal or not _has(scored, Mark(items=mark.items), score):
        judged = standing.judgement(scored, Kind.MARK, score, way)
        opened.facts.add(standing.key, msgspec.structs.replace(judged, items=tuple(sorted(set(mark.items)))))
    if mark.comment not in (None, scored.comment):
        # A comment that grew from a personal one stays personal, so that it is offered for nobody else.
        old = scored.comments.get(scored.question.key)
        way = Way.BY_NAME if old and old.way is not Way.BLIND else way
        opened.facts.add(standing.key, standing.judgement(scored, Kind.COMMENT, mark.comment or None, way))
