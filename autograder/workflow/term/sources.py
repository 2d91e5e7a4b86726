"""Records what a person or a source, such as an LMS, says of many students. A source never overrules a person."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec

from autograder.record.facts import Excused, Extension, Grouped, latest
from autograder.record.record import Record
from autograder.workflow.attention import Problem

Stated = TypeVar("Stated", Excused, Extension, Grouped)


def record_stated(
    record: Record,
    assignment: str,
    stated: Mapping[str, Stated],
    nothing: Stated,
    words: Callable[[Stated], str],
    reason: str,
) -> tuple[list[str], list[Problem]]:
    """Record one fact for each student, by key. Returns the keys of those who changed, and the conflicts.

    `nothing` is what holds before anything is stated, and `words` describes a fact for a message. A source that
    states nothing for a student takes back only what it stated itself.
    """

    def value(fact: Stated) -> Stated:
        return msgspec.structs.replace(fact, source="")

    changed, problems = [], []
    with record.assignment(record.course.require(assignment), stated) as opened:
        for given_key, fact in stated.items():
            key = opened.roster.current_key(given_key)
            present = latest(type(fact), opened.facts.entries(key))
            if value(present or nothing) == value(fact):
                continue
            if fact.source and present and present.source != fact.source and value(fact) == nothing:
                continue
            if fact.source and present and not present.source:
                what = f"{fact.source} has {words(fact)}. Staff have set {words(present)} here, which was not changed."
                problems.append((opened.facts.id_of(key), f"{what} Make the two the same."))
                continue
            opened.facts.add(key, fact, reason or (f"from {fact.source}" if fact.source else ""))
            changed.append(key)
    return changed, problems
