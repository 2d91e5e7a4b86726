"""The screen and the keys of `autograder mark`."""

import string
import sys

import typer
from rich.panel import Panel

from autograder.cli.screen import out, safe, say
from autograder.course.rubric import Guide
from autograder.formats.text import as_number, count, in_words
from autograder.record.judgements import number
from autograder.scoring.answers import has_picture
from autograder.workflow.mark import Answer, MarkingSession

LONGEST = 6000
QUIT = ("q", "", "\x03", "\x04")


class MarkingScreen:
    def __init__(self, session: MarkingSession) -> None:
        self.session = session
        self.position = 0
        self.done: list[int] = []  # the positions of the answers that were marked, for undoing
        self.taken = 0  # answers that were passed over because someone else has them
        self.unsaved = 0
        self.notice = ""  # for the next screen

    def run(self) -> list[str]:
        """Go through the answers until the last or until the marker quits. Returns what they should be told."""
        while self._step():
            pass
        notes = []
        if self.taken:
            notes.append(f"Passed over {count(self.taken, 'answer')} that someone else was marking.")
        if self.unsaved:
            notes.append(f"Not saved for {count(self.unsaved, 'student')}, whose answer or mark changed meanwhile.")
        return notes

    def _step(self) -> bool:
        """Deal with one answer. False when it is time to stop."""
        if self.position == len(self.session.answers):
            return self._offer_last_undo()
        answer = self.session.answers[self.position]
        if self.session.claim(answer):
            return self._mark(answer)
        self.taken += bool(answer.students)
        self.position += 1
        return True

    def _offer_last_undo(self) -> bool:
        self.session.close()
        if not (self.done and sys.stdin.isatty()):
            return False
        say(f"{self.notice}That was the last answer. u undo   any other key: finish", "bold")
        if _key() != "u":
            return False
        self._undo()
        return True

    def _mark(self, answer: Answer) -> bool:
        question = answer.scored.question
        usual = self.session.comments[question.key]
        ticked = answer.comment.splitlines()
        offered = list(dict.fromkeys([*usual, *ticked]))
        while True:
            self._show(answer, offered, ticked)
            key = _key()
            if key in QUIT:
                return False
            if key == "u" and self.done:
                self._undo()
                return True
            if key == "n":
                self.position += 1
                return True
            if key == "c":
                if (text := _line("Comment: ")) and text not in ticked:
                    ticked.append(text)
                    if text not in offered:
                        offered.append(text)
                        usual.append(text)
            elif key in string.ascii_uppercase[: len(offered)]:
                text = offered[string.ascii_uppercase.index(key)]
                ticked = [each for each in ticked if each != text] if text in ticked else [*ticked, text]
            elif key == "a" and question.score is not None:
                self._give(answer, None, ticked)
                return True
            elif (score := _score(key, question.points)) is not None:
                self._give(answer, score, ticked)
                return True

    def _give(self, answer: Answer, score: float | None, ticked: list[str]) -> None:
        is_untouched = ticked == answer.comment.splitlines()
        if unsaved := self.session.give(answer, score, None if is_untouched else "\n".join(ticked)):
            self.unsaved += unsaved
            self.notice = f"The last mark was not saved for {count(unsaved, 'student')}: something changed meanwhile. "
        self.done.append(self.position)
        self.position += 1

    def _undo(self) -> None:
        self.position = self.done.pop()
        self.session.undo(self.session.answers[self.position])

    def _show(self, answer: Answer, offered: list[str], ticked: list[str]) -> None:
        question = answer.scored.question
        same = [place for place, each in enumerate(self.session.answers) if each.scored.question.key == question.key]
        out.clear()
        if self.notice:
            say(self.notice, "red")
            self.notice = ""
        say(f"{question.id}: answer {same.index(self.position) + 1} of {len(same)}, out of {question.points:g}", "bold")
        automatic = "" if question.score is None else f"The checks give {question.score:g}. {question.feedback}"
        guide = self.session.guides.get(question.key, Guide("", automatic))
        _panel("Question", guide.question, "dim")
        _panel("Rubric", guide.rubric, "dim")
        _panel(f"Answer of {count(len(answer.students), 'student')}", question.answer or "(blank)", "cyan")
        _panel("Its output", question.output, "dim")
        if has_picture(question.answer) or has_picture(question.output):
            say("It has a picture. Skip it here, and mark it in Formgrader.", "yellow")
        for old in answer.scored.outdated:
            say(f"An earlier version got the {old.kind} {in_words(old.value)}. That no longer counts.", "yellow")
        if answer.scored.mark:
            say(f"It was given {number(answer.scored.mark):g}.")
        for letter, text in zip(string.ascii_uppercase, offered, strict=False):
            say(f"{letter} [{'x' if text in ticked else ' '}] {text}", "green" if text in ticked else "")
        digits = f"0-{int(question.points)}" if question.points <= 9 else "digits and Enter"
        accept = "" if question.score is None else f"a automatic ({question.score:g})  "
        scoring = f"{digits} score  f full  h half  s type a score  {accept}"
        say(f"{scoring}c new comment  A-Z use one  n skip  u undo  q quit", "bold")


def _panel(title: str, text: str, colour: str) -> None:
    if len(text) > LONGEST:
        text = f"{text[:LONGEST]}\n[cut: see the rest in Formgrader]"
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
            _line(f"{score:g} is more than the {points:g} points. Press Enter.")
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
