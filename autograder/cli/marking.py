"""The screen and the keys of `autograder mark`."""

import re
import string
import sys

import typer
from rich.panel import Panel

from autograder.cli.screen import count, out, safe, say
from autograder.formats.class_list import as_number
from autograder.mark.pile import Answer, Pile

LONGEST = 6000


def mark_pile(pile: Pile, guides: dict[str, tuple[str, str]]) -> None:
    position = 0
    done: list[int] = []
    chosen: list[str] | None = None  # the comments for this answer, once the marker has touched them
    while position < len(pile.answers) or (done and sys.stdin.isatty()):
        answer = pile.answers[position] if position < len(pile.answers) else None
        if answer is None:
            say("That was the last answer. u undo   any other key: finish", "bold")
        else:
            comments, points = pile.comments[answer.question.key], answer.question.points
            shown = chosen if chosen is not None else _comments_on(answer)
            _show(pile, position, guides, comments, shown)
        key = _key()
        if key == "u" and done:
            position, chosen = done.pop(), None
            pile.undo(pile.answers[position])
        elif answer is None or key in ("q", "", "\x03", "\x04"):
            return
        elif key == "c" and (text := _line("Comment: ")):
            comments += [text] * (text not in comments)
            chosen = [*shown, text]
        elif key in string.ascii_uppercase[: len(comments)]:
            text = comments[string.ascii_uppercase.index(key)]
            chosen = [each for each in shown if each != text] if text in shown else [*shown, text]
        elif key == "n":
            position, chosen = position + 1, None
        elif (score := _score(key, points)) is not None:
            pile.give(answer, score, None if chosen is None else "\n".join(chosen))
            done.append(position)
            position, chosen = position + 1, None


def _comments_on(answer: Answer) -> list[str]:
    remark = answer.rows[0].remark
    return remark.text.splitlines() if remark and remark.text else []


def _score(key: str, points: float) -> float | None:
    # Above nine points, "1" may be the start of "10".
    typed = _line("Score: ", "" if key == "s" else key) if key == "s" or (key.isdigit() and points > 9) else key
    score = {"f": points, "h": points / 2}.get(key, as_number(typed))
    if score is not None and score > points:
        if sys.stdin.isatty():  # or else the next screen would wipe it away
            _line(f"{score:g} is more than the {points:g} points. Press Enter.")
        return None
    return score


def _show(
    pile: Pile, position: int, guides: dict[str, tuple[str, str]], comments: list[str], chosen: list[str]
) -> None:
    answer = pile.answers[position]
    question = answer.question
    same = [i for i, each in enumerate(pile.answers) if each.question.key == question.key]
    asked, rubric = guides.get(question.key, ("", f"The checks now give {question.score}. {question.feedback}"))
    out.clear()
    say(f"{question.id}: answer {same.index(position) + 1} of {len(same)}, out of {question.points:g}", "bold")
    panels = {"Question": asked, "Rubric": rubric, f"Answer of {count(len(answer.rows), 'student')}": question.answer}
    for title, text in (panels | {"Its output": question.output}).items():
        cut = "\n[cut: see the rest in Formgrader]" * (len(text) > LONGEST)
        colour = "cyan" if title.startswith("Answer") else "dim"
        if text:
            out.print(
                Panel(safe(text[:LONGEST] + cut), title=title, title_align="left", border_style=colour), soft_wrap=False
            )
    if re.search(r"picture [0-9a-f]{10}", question.answer + question.output):
        say("It has a picture. Skip it here, and mark it in Formgrader.", "yellow")
    if answer.outdated_mark is not None:
        say(f"It has changed since it was given {answer.outdated_mark:g}.", "yellow")
    elif (given := answer.rows[0].mark.manual) is not None:
        say(f"It was given {given:g}.")
    for letter, text in zip(string.ascii_uppercase, comments, strict=False):
        say(f"{letter} [{'x' if text in chosen else ' '}] {text}", "green" if text in chosen else "")
    digits = f"0-{int(question.points)}" if question.points <= 9 else "digits and Enter"
    say(f"{digits} score  f full  h half  s type a score  c new comment  A-Z use one  n skip  u undo  q quit", "bold")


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
