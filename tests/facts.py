"""Builds entries of the record, for tests of the pure functions that read them."""

from autograder.model.person import Sender
from autograder.record.facts import Arrived, Entry
from tests.staff import at

COLLECTED = at(20)


def entries(*facts):
    return [Entry(number, COLLECTED, "tess", "", "hw", "key", fact) for number, fact in enumerate(facts, 1)]


def arrived(work, source="Blackboard", day=None, **more):
    return Arrived(work, Sender(source), day and at(day), **more)
