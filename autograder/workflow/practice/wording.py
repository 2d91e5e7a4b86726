"""Tells staff what became of a submission in practice."""

from autograder.model.result import Result
from autograder.record.facts import Outcome, Practised

OUTCOMES = {
    Outcome.TRIED: "used practice try {}",
    Outcome.REPEATED: "has the same files as practice try {}, and used no try",
    Outcome.UNREADABLE: "could not be read for practice, and used no try",
    Outcome.HELD: "was held in practice, and used no try",
    Outcome.FAULT: "met a fault of the grader in practice, and used no try",
    Outcome.NO_TRIES_LEFT: "got no practice findings, because no tries were left",
    Outcome.LATE: "got no practice findings, because the deadline had passed",
    Outcome.REPLACED: "was replaced by a later one before its turn in practice, and used no try",
    Outcome.NOT_IN_CLASS: "got no practice findings, because the student is not in the class",
}


def practice_in_words(fact: Practised) -> str:
    """Return the end of a sentence whose subject is the submission."""
    return OUTCOMES[fact.outcome].format(fact.number)


def cause_for_staff(outcome: Outcome, result: Result) -> str:
    """Say why a run gave no findings, and what staff can do about that; or nothing."""
    if outcome is Outcome.HELD:
        return " ".join(f"It needs {each.need}. {each.remedy}".strip() for each in result.obstacles)
    return result.cause
