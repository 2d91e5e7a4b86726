"""The screen and the keys of `autograder mark`."""

import string
import sys
from collections import defaultdict
from dataclasses import dataclass

import typer
from rich.panel import Panel

from autograder.cli.screen import out, safe, say
from autograder.formats.text import as_number, count, in_words, signed
from autograder.model.errors import Refusal
from autograder.model.rubric import Rubric
from autograder.record.judgements import number
from autograder.scoring.answers import has_picture
from autograder.workflow.marking.answers import Answer, Selection, usual_comments
from autograder.workflow.marking.board import Board
from autograder.workflow.marking.claims import Claims
from autograder.workflow.marking.marks import Mark, Versions, give, undo

LONGEST = 6000
QUIT = ("q", "", "\x03", "\x04")
IN_THE_APP = "the staff app, which `autograder serve` opens"


@dataclass
class Draft:
    """The answer on screen, with the comments that are offered for it and those that are ticked."""

    answer: Answer
    rubric: Rubric | None
    offered: list[str]
    ticked: list[str]

    @property
    def comment(self) -> str | None:
        return None if self.ticked == self.answer.scored.comment.splitlines() else "\n".join(self.ticked)

    def toggle(self, text: str) -> None:
        self.ticked = [each for each in self.ticked if each != text] if text in self.ticked else [*self.ticked, text]
        if text not in self.offered:
            self.offered.append(text)


class MarkingScreen:
    """Shows the selected answers one after another, and records the mark that the marker types for each."""

    def __init__(self, board: Board, claims: Claims, selections: list[Selection]) -> None:
        self.board, self.claims, self.record, self.selections = board, claims, claims.record, selections
        self.passed: dict[str, set[str]] = defaultdict(set)  # by question: the students whose answers were dealt with
        self.offered: dict[str, list[str]] = {}  # by question: comments, each of which keeps its letter
        self.done: list[tuple[Answer, Versions]] = []  # for undoing
        self.undone: Answer | None = None  # it comes next
        self.unsaved = 0
        self.notice = ""  # for the next screen

    def run(self) -> list[str]:
        """Go through the answers until the last or until the marker quits. Returns what they should be told."""
        notes = []
        answer = self._next(self.selections[0].question)
        while answer and self._mark(answer):
            answer = self._next(answer.scored.question.key)
        has_quit = answer is not None
        taken = sum(len(self._left(selection)) for selection in self.selections)
        if taken and not has_quit:
            notes.append(f"You were not shown {count(taken, 'answer')} that someone else was marking.")
        if self.unsaved:
            notes.append(
                f"Your mark was not saved for {count(self.unsaved, 'student')}, whose answer or mark changed "
                "while you were marking. Run this command again with --again to see those answers."
            )
        return notes

    def _next(self, question: str) -> Answer | None:
        """Claim an answer to this question, or else to the next question that has one."""
        start = [selection.question for selection in self.selections].index(question)
        while not self.undone:
            self.claims.close()
            for selection in self.selections[start:] + self.selections[:start]:
                if answer := self.claims.take(self.board, selection, self.passed[selection.question]):
                    return answer
            if not (self.done and sys.stdin.isatty()):
                return None
            say(f"{self.notice}That was the last answer. Press u to undo, or any other key to finish.", "bold")
            if _key() != "u":
                return None
            self._undo()
        answer, self.undone = self.undone, None
        return answer

    def _left(self, selection: Selection) -> list[Answer]:
        passed = self.passed[selection.question]
        return [answer for answer in self.board.selected(selection) if passed.isdisjoint(answer.students)]

    def _mark(self, answer: Answer) -> bool:
        """Deal with one answer. False when the marker quits."""
        question = answer.scored.question
        usual = self.offered.setdefault(question.key, usual_comments(self.board.column(question.key)))
        ticked = answer.scored.comment.splitlines()
        draft = Draft(answer, self.board.rubric(question.key), list(dict.fromkeys([*usual, *ticked])), ticked)
        while True:
            self._show(draft)
            key = _key()
            if key in QUIT:
                return False
            if key == "u" and self.done:
                self._undo()
                return True
            if key == "n":
                self.passed[question.key].update(answer.students)
                return True
            if key == "c":
                if (text := _line("Comment: ")) and text not in draft.ticked:
                    if text not in draft.offered:
                        usual.append(text)
                    draft.toggle(text)
            elif key in string.ascii_uppercase[: len(draft.offered)]:
                draft.toggle(draft.offered[string.ascii_uppercase.index(key)])
            elif (mark := _mark_for(key, draft)) and self._give(answer, mark):
                return True

    def _give(self, answer: Answer, mark: Mark) -> bool:
        question = answer.scored.question.key
        try:
            saved = give(self.record, self.board.assignment, question, answer.students, mark)
        except Refusal as refusal:
            self.notice = f"The mark was not saved. {refusal} "
            return False
        if saved.conflicts:
            self.unsaved += len(saved.conflicts)
            why = next(iter(saved.conflicts.values()))
            self.notice = f"The last mark was not saved for {count(len(saved.conflicts), 'student')}: {why}. "
        self.passed[question].update(answer.students)
        self.done.append((answer, saved.versions))
        return True

    def _undo(self) -> None:
        answer, after = self.done.pop()
        question = answer.scored.question.key
        is_free = not self.claims.hold_only([answer.id])
        try:
            undo(self.record, self.board.assignment, question, answer.students, after)
        except Refusal as refusal:
            self.notice = f"{refusal} "
            return
        self.board.refresh(self.record)
        self.passed[question].difference_update(answer.students)
        if is_free and after.keys() == answer.students.keys():
            self.undone = answer

    def _show(self, draft: Draft) -> None:
        answer, question = draft.answer, draft.answer.scored.question
        [selection] = (each for each in self.selections if each.question == question.key)
        before = sum(
            not self.passed[question.key].isdisjoint(each.students) for each in self.board.answers(question.key)
        )
        out.clear()
        if self.notice:
            say(self.notice, "red")
            self.notice = ""
        total = before + max(len(self._left(selection)), 1)
        say(f"{question.id}: answer {before + 1} of {total}, out of {question.points:g}", "bold")
        if guide := self.board.guides.get(question.key):
            _panel("Question", guide.question["source"] if guide.question else "", "dim")
            _panel("Guide", f"{guide.notes}\n\nModel answer: {guide.model['source']}".strip(), "dim")
        else:
            _panel("Checks", f"The checks give {in_words(question.score)}. {question.feedback}", "dim")
        _panel("Rubric", _listed(draft.rubric), "dim")
        _panel(f"Answer of {count(len(answer.students), 'student')}", question.answer or "(blank)", "cyan")
        _panel("Output of the answer", question.output, "dim")
        if has_picture(question.answer) or has_picture(question.output):
            say(f"This answer has a picture. Skip it here, and mark it in {IN_THE_APP}.", "yellow")
        for old in answer.scored.outdated:
            say(
                f"An earlier version of this answer got the {old.kind} {in_words(old.value)}, which no longer counts.",
                "yellow",
            )
        if answer.scored.mark:
            items = "".join(f" {item.comment}" for item in answer.scored.items)
            say(f"{answer.scored.marker} gave it {number(answer.scored.mark):g}.{items}")
        for letter, text in zip(string.ascii_uppercase, draft.offered, strict=False):
            say(f"{letter} [{'x' if text in draft.ticked else ' '}] {text}", "green" if text in draft.ticked else "")
        digits = f"0-{int(question.points)}" if question.points <= 9 else "digits and Enter"
        accept = "" if question.score is None else f"a automatic ({question.score:g})  "
        scoring = (
            f"{digits} score  f full  h half  s type a score  {'r rubric items  ' if draft.rubric else ''}{accept}"
        )
        say(f"{scoring}c new comment  A-Z use one  n skip  u undo  q quit", "bold")


def _listed(rubric: Rubric | None) -> str:
    if rubric is None:
        return ""
    lines = []
    for place, item in enumerate(rubric.items, 1):
        lines.append(f"{place}. [{signed(item.points)}] {item.comment}{' (a level)' if item.is_level else ''}")
    return "\n".join([*lines, f"The items are added to {rubric.start:g}."])


def _mark_for(key: str, draft: Draft) -> Mark | None:
    """The mark that a key gives or begins; None if it gives none."""
    question = draft.answer.scored.question
    if key == "a" and question.score is not None:
        return Mark(comment=draft.comment)
    if key == "r" and draft.rubric:
        ids = {str(place): item.id for place, item in enumerate(draft.rubric.items, 1)}
        typed = _line("The numbers of the items, such as 1 3: ").replace(",", " ").split()
        if not typed or any(place not in ids for place in typed):
            return None
        return Mark(None, tuple(ids[place] for place in typed), draft.comment, draft.rubric.deducts)
    score = _score(key, question.points)
    return None if score is None else Mark(score, comment=draft.comment)


def _panel(title: str, text: str, colour: str) -> None:
    if len(text) > LONGEST:
        text = f"{text[:LONGEST]}\n[The text is cut here. You can read the rest in {IN_THE_APP}.]"
    if text:
        out.print(Panel(safe(text), title=title, title_align="left", border_style=colour), soft_wrap=False)


def _score(key: str, points: float) -> float | None:
    """The score that a key gives or begins; None if it gives none."""
    if key in ("f", "h"):
        return points if key == "f" else points / 2
    if key == "s":
        score = as_number(_line("Score: "))
    elif key.isdigit() and points > 9:  # "1" may be the start of "10"
        score = as_number(_line("Score: ", key))
    else:
        score = as_number(key)
    if score is not None and score > points:
        if sys.stdin.isatty():  # or else the next screen would wipe it away
            _line(f"{score:g} is more than the question's {points:g} points. Press Enter, and give another score.")
        return None
    return score


def _key() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.read(1)
    try:
        return typer.getchar()[:1]
    except (KeyboardInterrupt, EOFError):
        return ""


def _line(prompt: str, begun: str = "") -> str:
    out.print(prompt + begun, end="")
    return (begun + sys.stdin.readline()).strip()
