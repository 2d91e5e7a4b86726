"""Excuses students from an assignment."""

from collections.abc import Mapping

from autograder.record.facts import Excused
from autograder.record.record import Record
from autograder.workflow.attention import Problem
from autograder.workflow.term.sources import record_stated


def set_excused(
    record: Record, assignment: str, excused: Mapping[str, bool], source: str = "", reason: str = ""
) -> list[Problem]:
    """An excused student, given by key, has no score for the assignment and never a zero. Their work stays."""

    def words(fact: Excused) -> str:
        return "an excusal" if fact.is_excused else "no excusal"

    stated = {key: Excused(is_excused, source) for key, is_excused in excused.items()}
    return record_stated(record, assignment, stated, Excused(False), words, reason)[1]
