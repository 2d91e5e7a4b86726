"""Marking one question. The page's script asks for answers and sends marks through the actions here."""

from typing import Any

import msgspec
from markupsafe import Markup, escape

from autograder.formats.text import signed
from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.model.result import Question
from autograder.model.rubric import Rubric
from autograder.pages.answers import answer_html, cells_html, without_name
from autograder.pages.prose import markdown
from autograder.record.facts import Way
from autograder.record.judgements import number
from autograder.scoring.answers import without_picture_marks
from autograder.web.rendering import fragment, screen
from autograder.web.routes import Reply, action, page
from autograder.web.visit import Visit
from autograder.workflow.marking.answers import Answer, Selection, usual_comments
from autograder.workflow.marking.board import Board
from autograder.workflow.marking.claims import Claims
from autograder.workflow.marking.copies import pass_marks_on
from autograder.workflow.marking.markers import progress_of, uses_of_items
from autograder.workflow.marking.marks import Mark, give, undo

MOST_COMMENTS = 5  # that are offered for using again


class Call(msgspec.Struct):
    """What a marking page says whenever it asks for an answer."""

    page: str
    holding: list[str] = []  # the ids of the answers that it has on screen, in readiness or still to save
    passed: list[str] = []  # a student's key for each answer that it has had
    student: str = ""  # the key of the student whose answer it wants
    is_personal: bool = False  # whether it wants that student alone, and not all who gave the answer


class Save(msgspec.Struct):
    students: dict[str, str]
    mark: Mark


class Undo(msgspec.Struct):
    before: dict[str, str]
    after: dict[str, str]


@page("mark")
def marking_page(visit: Visit) -> Reply:
    board = visit.site.marking_sessions.fresh_board(visit.record, visit.assignment)
    question = question_on(board, visit)
    section = board.find_section(visit.text("section"))
    others = [key for key in board.questions if key != question.key and progress_of(board.column(key), section).waiting]
    student = visit.text("student")
    # Marks that are not saved yet wait in the browser under this name.
    store = short_digest(visit.course.root, board.assignment, question.key, visit.user)
    return screen(
        visit,
        "marking.html",
        assignment=board.assignment,
        question=question,
        guide=board.guides.get(question.key),
        following=others[0] if others else None,
        cells_html=cells_html,
        is_file_overruled=board.is_file_overruled(question.key),
        selection=selection_of(visit),
        first=visit.record.find(student, board.assignment) if student else visit.text("answer"),
        is_personal=bool(student),
        store=store,
    )


@action("mark/begin")
def begin(visit: Visit) -> Reply:
    board = visit.site.marking_sessions.board(visit.record, visit.assignment)
    return {"inherited": pass_marks_on(visit.record, board.assignment, board.answers(visit.text("question")))}


@action("mark/next")
def next_answer(visit: Visit) -> Reply:
    call, board, claims = _session(visit)
    lost, selection = claims.hold_only(call.holding), selection_of(visit)
    answer = claims.take(board, selection, call.passed)
    passed = set(call.passed)
    left = sum(passed.isdisjoint(each.students) for each in board.selected(selection))
    return state_of(visit, board) | {"answer": answer and _shown(visit, answer), "lost": lost, "left": left}


@action("mark/open")
def open_answer(visit: Visit) -> Reply:
    call, board, claims = _session(visit)
    question = visit.text("question")
    board.refresh(visit.record)
    board.refresh(visit.record, board.answer_of(question, call.student))
    answer = board.answer_of(question, call.student)
    lost = claims.hold_only([*call.holding, answer.id])
    shown = _shown(visit, answer, call.student if call.is_personal else "")
    return state_of(visit, board) | {"answer": shown, "lost": lost}


@action("mark/hold")
def hold(visit: Visit) -> Reply:
    call, board, claims = _session(visit)
    board.refresh(visit.record)
    return state_of(visit, board) | {"lost": claims.hold_only(call.holding)}


@action("mark/leave")
def leave(visit: Visit) -> Reply:
    visit.site.marking_sessions.leave(visit.message(Call).page)
    return {}


@action("mark/save")
def save(visit: Visit) -> Reply:
    message = visit.message(Save)
    saved = give(visit.record, visit.assignment, visit.text("question"), message.students, message.mark)
    return refreshed_state(visit) | {"versions": saved.versions, "conflicts": saved.conflicts}


@action("mark/undo")
def undo_mark(visit: Visit) -> Reply:
    message = visit.message(Undo)
    undo(visit.record, visit.assignment, visit.text("question"), message.before, message.after)
    return {}


def as_typed(answer: Answer, longest: int | None = None) -> Markup:
    """The answer's text, or its beginning, without its student's name."""
    text = without_picture_marks(answer.scored.question.answer)[:longest]
    return without_name(escape(text or "(no text)"), answer.files.person)


def question_on(board: Board, visit: Visit) -> Question:
    return board.questions[board.find(visit.text("question"))[0]]


def selection_of(visit: Visit, again: bool = False) -> Selection:
    again = again or bool(visit.text("again"))
    return Selection(visit.text("question"), visit.text("section"), again, visit.text("marker"), visit.text("item"))


def refreshed_state(visit: Visit) -> dict[str, Any]:
    board = visit.site.marking_sessions.board(visit.record, visit.assignment)
    board.refresh(visit.record)
    return state_of(visit, board)


def state_of(visit: Visit, board: Board) -> dict[str, Any]:
    """What colleagues can change while the page is open. By `stamp`, the page knows the later of two replies."""
    stamp, key = board.last_entry, visit.text("question")
    column, rubric = board.column(key), board.rubric(key)
    return {
        "stamp": stamp,
        "rubric": rubric and _rubric_shown(rubric),
        "uses": uses_of_items(column),
        "progress": progress_of(column, visit.text("section")),
        "comments": usual_comments(column)[:MOST_COMMENTS],
    }


def _session(visit: Visit) -> tuple[Call, Board, Claims]:
    call, marking_sessions = visit.message(Call), visit.site.marking_sessions
    board = marking_sessions.board(visit.record, visit.assignment)
    if not board.column(visit.text("question")):
        raise Refusal("This question has no graded answers now, since the assignment has changed. Grade it again.")
    return call, board, marking_sessions.claims(visit.record, board.assignment, call.page)


def _rubric_shown(rubric: Rubric) -> dict[str, Any]:
    items = [{"item": item, "typed": signed(item.points), "html": str(markdown(item.comment))} for item in rubric.items]
    return {"items": items, "start": rubric.start, "deducts": rubric.deducts, "points": rubric.out_of}


def _shown(visit: Visit, answer: Answer, alone: str = "") -> dict[str, Any]:
    """Describe an answer for marking.js. `alone` is a student's key, if the mark is only for that student."""
    scored = answer.scored
    work = answer_html(scored.question, answer.files)
    html = fragment(visit, "marking_answer.html", answer=answer, work=work, typed=as_typed(answer), alone=alone)
    return {
        "id": answer.id,
        "students": {alone: answer.students[alone]} if alone else answer.students,
        "isPersonal": bool(alone),
        "overriddenBy": scored.marker if scored.mark and scored.mark.way is Way.OVERRIDE else "",
        "html": html.encode(errors="replace").decode(),
        "isWaiting": answer.is_waiting,
        "points": scored.question.points,
        "automatic": scored.question.score,
        "score": number(scored.mark),
        "items": [item.id for item in scored.items],
        "comment": scored.comment,
    }
