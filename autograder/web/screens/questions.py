"""The questions that are marked by hand: their progress, their markers, and every mark that was given."""

from dataclasses import dataclass

from autograder.formats.text import as_number
from autograder.model.errors import Refusal
from autograder.model.progress import OnProgress
from autograder.model.result import Question
from autograder.web.jobs import Outcome
from autograder.web.rendering import screen
from autograder.web.routes import Done, Reply, action, page
from autograder.web.screens.marking import as_typed, question_on, selection_of
from autograder.web.visit import Visit
from autograder.workflow.marking.board import Board
from autograder.workflow.marking.markers import Marker, Progress, markers_of, progress_of, uses_of_items
from autograder.workflow.marking.points import set_points


@dataclass(frozen=True)
class QuestionRow:
    question: Question
    progress: Progress
    by_section: dict[str, Progress]
    markers: list[Marker]


@page("questions")
def questions(visit: Visit) -> Reply:
    board = visit.site.marking_sessions.fresh_board(visit.record, visit.assignment)
    section = board.find_section(visit.text("section"))
    keys = [key for key in board.questions if key in board.guides or progress_of(board.column(key)).waiting]
    summaries = [_summary(board, key, section) for key in keys]
    return screen(
        visit, "questions.html", assignment=board.assignment, board=board, section=section, summaries=summaries
    )


@page("question")
def question(visit: Visit) -> Reply:
    board = visit.site.marking_sessions.fresh_board(visit.record, visit.assignment)
    key = question_on(board, visit).key
    selection = selection_of(visit, again=True)

    return screen(
        visit,
        "question.html",
        as_typed=as_typed,
        assignment=board.assignment,
        board=board,
        summary=_summary(board, key, ""),
        rubric=board.rubric(key),
        uses=uses_of_items(board.column(key)),
        selection=selection,
        answers=board.selected(selection),
    )


@action("question/points")
def change_points(visit: Visit) -> Reply:
    record, assignment, key = visit.record, visit.assignment, visit.text("question")
    shown, points = as_number(visit.text("shown")), as_number(visit.text("points"))
    if shown is None or points is None:
        raise Refusal(f"{visit.text('points')!r} is not a number of points. Type a number such as 4 or 2.5.")

    def work(on_progress: OnProgress) -> Outcome:
        set_points(record, assignment, key, shown, points)
        return Outcome(f"The question is now worth {points:g} points, and every mark was scaled to match.")

    visit.site.jobs.start(assignment, "Changing the points", visit.user, work)
    return Done(go_to=visit.url("question", assignment=assignment, question=key, outcome="shown"))


def _summary(board: Board, key: str, section: str) -> QuestionRow:
    column = board.column(key)
    by_section = {each: progress_of(column, each) for each in board.sections}
    return QuestionRow(board.questions[key], progress_of(column, section), by_section, markers_of(board.answers(key)))
