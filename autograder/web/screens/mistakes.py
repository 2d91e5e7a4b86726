"""The wrong answers in groups, and one score or comment for a group."""

from autograder.analysis.asserts import FailedAsserts
from autograder.analysis.mistakes import mistake_groups, wrong_answers
from autograder.analysis.scores import question_scores
from autograder.formats.text import count, some
from autograder.model.errors import Refusal
from autograder.record.versions import version_of
from autograder.web.rendering import fragment, screen
from autograder.web.routes import Done, Reply, action, page
from autograder.web.visit import Visit
from autograder.web.waiting import unless_busy
from autograder.workflow.marking.group_marks import (
    GroupMark,
    batches_in,
    give_group_mark,
    plan_group_mark,
    undo_group_mark,
)


@page("mistakes")
@unless_busy
def mistakes(visit: Visit) -> Reply:
    name, key = visit.assignment, visit.text("question")
    with visit.record.assignment(name) as opened:
        standings, batches = opened.standings(), batches_in(opened)
        asserts = FailedAsserts(opened, standings)
    wrong = wrong_answers(standings)
    questions = {each.question.key: each.question for each in question_scores(standings)}
    if key and wrong and key not in wrong:
        raise Refusal(f"{name} has no automatic question {key!r}. Only those have groups of mistakes.")
    return screen(
        visit,
        "mistakes_question.html" if key in wrong else "mistakes.html",
        assignment=name,
        key=key,
        questions=questions,
        wrong=wrong,
        groups={each: mistake_groups(answers, asserts.of) for each, answers in wrong.items() if key in ("", each)},
        held=sum(bool(standing.holds) for standing in standings),
        batches=[batch for batch in batches if key in ("", batch.question)],
        version_of=version_of,
    )


@action("mistakes/review")
def review(visit: Visit) -> Reply:
    """Return the plan in words, and the students whom it reaches. Only they may then be given anything."""
    mark = visit.message(GroupMark)
    plan = plan_group_mark(visit.record, visit.assignment, mark)
    return {
        "html": fragment(visit, "mistakes_plan.html", assignment=visit.assignment, mark=mark, plan=plan, is_done=False),
        "reached": [change.standing.key for change in plan.changes],
    }


@action("mistakes/give")
def give(visit: Visit) -> Reply:
    mark = visit.message(GroupMark)
    plan = give_group_mark(visit.record, visit.assignment, mark)
    if not plan.left_alone:
        return Done(f"Given to {count(len(plan.changes), 'student')}.")
    return {
        "html": fragment(visit, "mistakes_plan.html", assignment=visit.assignment, mark=mark, plan=plan, is_done=True)
    }


@action("mistakes/undo")
def undo(visit: Visit) -> Reply:
    batch, changed = undo_group_mark(visit.record, visit.assignment, visit.text("batch"))
    kept = f" What was given later to {some(changed)} still counts." if changed else ""
    return Done(f"Undone for {count(len(batch.entries), 'student')}.{kept}")
