"""Tells staff what became of a submission in practice."""

from autograder.model.result import Result
from autograder.record.facts import FREE_VAIN_RUNS, Outcome, Practised

OUTCOMES = {
    Outcome.TRIED: "used practice try {number}",
    Outcome.REPEATED: "has the same files as practice try {number}, and used no try",
    Outcome.UNREADABLE: "could not be read for practice, and used {cost}",
    Outcome.HELD: "was held in practice, and used {cost}",
    Outcome.FAULT: "met a fault of the grader in practice, and used {cost}",
    Outcome.NO_TRIES_LEFT: "got no practice findings, because no tries were left",
    Outcome.LATE: "got no practice findings, because the deadline had passed",
    Outcome.REPLACED: "was replaced by a later one before its turn in practice, and used no try",
    Outcome.NOT_IN_CLASS: "got no practice findings, because the student is not in the class",
}


def practice_in_words(fact: Practised) -> str:
    """Return the end of a sentence whose subject is the submission."""
    cost = f"a try, since more than {FREE_VAIN_RUNS} runs have given no findings" if fact.is_charged else "no try"
    return OUTCOMES[fact.outcome].format(number=fact.number, cost=cost)


def cause_for_staff(outcome: Outcome, result: Result) -> str:
    """Say why a run gave no findings, and what staff can do about that; or nothing."""
    if outcome is Outcome.HELD:
        return " ".join(each.advice for each in result.obstacles)
    return result.cause
