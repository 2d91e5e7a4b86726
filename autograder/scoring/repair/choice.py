"""Chooses which of several copies of a notebook to grade."""

from autograder.model.cells import grade_id, is_task, squeezed
from autograder.model.errors import Unreadable
from autograder.scoring.repair.rebuilt import Rebuilt

WHICH_COUNTS = "Ask the student which one counts, and move the others out of the student's folder in submitted/."

Copies = dict[str, Rebuilt]  # of one notebook, by file name


def choose(expected: str, copies: Copies) -> str:
    """Return the name of the copy that is furthest along. Raises Unreadable if a person has to decide.

    `expected` is the file name under which the notebook was handed out.
    """
    # First come those with the most answers, then the one with the right name, and then those in fewer folders.
    preferred = sorted(copies, key=lambda name: (-len(copies[name].answers), name != expected, name.count("/")))
    serious = [copy for copy in copies.values() if not copy.is_barely_begun] or list(copies.values())
    begun = {question for copy in copies.values() for question in copy.work}
    furthest = [name for name in preferred if copies[name].work.keys() == begun]
    for name in furthest:
        if all(_holds_work_of(copies[name], other) for other in serious):
            return name
    if expected in furthest:
        return expected
    different = ", ".join(name for name, copy in copies.items() if copy.work)
    raise Unreadable(f"The submission holds different solved copies: {different}.", WHICH_COUNTS)


def require_same_writing(chosen: str, copies: Copies) -> None:
    """Raise Unreadable if another copy has text for a person to mark that the chosen one lacks. No run can tell."""
    ours = copies[chosen]
    asked = [grade_id(slot.cell) for slot in ours.matching.slots if slot.is_read_by_person or is_task(slot.cell)]
    for file, other in copies.items():
        for name in asked:
            theirs = other.work.get(name, "")
            if not theirs and name not in ours.work:  # stray text counts only where there is no real answer
                theirs = other.answers.get(name, "")
            shown = squeezed(ours.answers.get(name) or ours.work.get(name, ""))
            if file != chosen and any(squeezed(line) not in shown for line in theirs.splitlines()):
                raise Unreadable(
                    f"The submission holds different answers to {name}, in {chosen} and in {file}.", WHICH_COUNTS
                )


def rivals_of(chosen: str, copies: Copies) -> list[str]:
    """List the copies with work that the chosen one does not hold, one for each distinct version."""
    kept = [chosen]
    for name, copy in copies.items():
        if not any(_holds_work_of(copies[other], copy) for other in kept):
            kept.append(name)
    return kept[1:]


def notes_on_choice(expected: str, chosen: str | None, considered: list[str]) -> list[str]:
    """Say which file was graded, unless it is the only one and has the right name."""
    if chosen is None:
        return [f"{expected} was not handed in, and earns nothing."]
    notes = []
    if chosen != expected:
        notes.append(f"{chosen} was graded as {expected}.")
    others = [name for name in considered if name != chosen]
    if others:
        notes.append(f"The grader did not use {', '.join(others)}.")
    return notes


def _holds_work_of(copy: Rebuilt, other: Rebuilt) -> bool:
    return other.work.items() <= copy.work.items()
