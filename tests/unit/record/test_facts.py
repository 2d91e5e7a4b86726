"""The stored form of every fact. Courses hold these very texts, so a change here needs a migration."""

import json
import typing

import msgspec
import pytest

from autograder.model import person
from autograder.model.result import Result
from autograder.record.facts import Fact

WHEN = "2025-12-01T12:00:00"
SENDER = {
    "source": "Canvas",
    "login": "l",
    "number": "1",
    "is_lms_user_id": True,
    "name": "n",
    "email": "e",
    "label": "b",
    "assignment": "hw",
}
PERSON = {
    "id": "i",
    "first_name": "f",
    "last_name": "l",
    "email": "e",
    "lms_user_id": "1",
    "other_ids": ["o"],
    "sender": SENDER,
    "section": "s",
}
SEEN = {"answer": "a", "work": "w", "output": "o", "points": 2.0, "automatic": 1.0}
ARRIVAL = {
    "shared_by": "k",
    "time": WHEN,
    "sequence": 1,
    "is_late": True,
    "returned_as": "r",
    "secret": "s",
    "is_refused": True,
    "packed": WHEN,
    "attached": ["a"],
    "is_draft": True,
    "is_said_on_time": True,
    "collected": WHEN,
}
OBSTACLE = {"barrier": "absent file", "subject": "s"}
ITEM = {"id": "i", "points": -1.0, "comment": "c", "is_level": True}
RUBRIC = {"items": [ITEM], "out_of": 2.0, "deducts": True, "deleted": [ITEM]}
ARRIVED = {"type": "Arrived", "work": "w", "sender": SENDER, **ARRIVAL}
FACTS = {
    "Enrolled": {"person": PERSON},
    "Removed": {},
    "Merged": {"into": "k"},
    "Deadline": {"due": WHEN, "is_waived": True, "source": "s"},
    "Extension": {"due": WHEN, "source": "s"},
    "Grouped": {"name": "n", "source": "s"},
    "Excused": {"is_excused": True, "source": "s"},
    "Dropped": {"is_dropped": True},
    "Accommodated": {"extra_days": 1.5, "slip_days": 1},
    "Arrived": {"work": "w", "sender": SENDER, **ARRIVAL},
    "LeftOut": {"sender": SENDER, "file": "f", "sequence": 1, "attempts": [ARRIVED]},
    "Identified": {"left_out": 1, "student": "k"},
    "Chosen": {"work": "w", "is_firm": False},
    "Contested": {},
    "Received": {"work": "w", "time": WHEN},
    "Grading": {"work": "w", "source": "s", "result": "r", "status": "grader error", "score": 1.0},
    "Accepted": {"work": "w", "obstacles": [OBSTACLE], "score": 1.0},
    "Judged": {
        "kind": "extra credit",
        "cell": "hw/why",
        "seen": SEEN,
        "value": 1.0,
        "way": "blind",
        "items": ["i"],
        "batch": "b",
        "copy_of": 1,
        "supersedes": True,
    },
    "RubricSet": {"cell": "hw/why", "rubric": RUBRIC, "origin": RUBRIC},
    "Overridden": {"work": "w", "score": 1.0, "out_of": 2.0},
    "Retracted": {"entry": 1},
    "Fetched": {"upload": "u"},
    "GradeSent": {"place": "p", "score": 1.0, "is_excused": True, "is_confirmed": True},
    "PageSent": {"place": "p", "name": "n"},
    "Practised": {
        "upload": "u",
        "time": WHEN,
        "place": "p",
        "address": "a",
        "outcome": "no tries left",
        "number": 1,
        "tries_left": 0,
        "closes": WHEN,
        "work": "w",
        "source": "s",
        "result": "r",
    },
    "PracticeReturned": {"upload": "u"},
    "Exported": {"digest": "d"},
    "Sent": {"step": "export", "digest": "d"},
}
PICTURE = {"title": "t", "x_label": "x", "y_label": "y", "yours": [1.0], "expected": [2.0]}
VERDICT = {"sentence": "s", "points": 2.0, "earned": 1.0, "feedback": "f", "mistakes": ["m"], "picture": PICTURE}
QUESTION = {
    "notebook": "n",
    "id": "i",
    "title": "t",
    "points": 2.0,
    "score": 1.0,
    "by_hand": False,
    "answer": "a",
    "output": "o",
    "feedback": "f",
    "verdicts": [VERDICT],
    "cells": {"n/c": "d"},
}
RESULT = {
    "status": "graded",
    "cause": "c",
    "advice": "a",
    "questions": [QUESTION],
    "repairs": ["r"],
    "incidents": ["i"],
    "unanswered": ["u"],
    "identity": "d",
    "sandboxed": False,
    "obstacles": [OBSTACLE],
    "doubtful": ["n/i"],
}


def reread(stored, kind):
    return json.loads(msgspec.json.encode(msgspec.json.decode(json.dumps(stored), type=kind)))


@pytest.mark.parametrize("name", [kind.__name__ for kind in typing.get_args(Fact)])
def test_a_fact_is_read_and_written_in_its_stored_form(name):
    stored = {"type": name, **FACTS[name]}
    assert reread(stored, Fact) == stored


def test_a_result_and_the_names_of_the_sources():
    assert reread(RESULT, Result) == RESULT
    assert (person.FOLDER, person.SUBMITTED, person.EXCHANGE) == ("a folder", "submitted/", "the exchange")


def test_the_ledger_finds_each_fact_by_its_kind(staff):
    stored = [msgspec.json.decode(json.dumps({"type": name} | fields), type=Fact) for name, fields in FACTS.items()]
    with staff.record.roster() as roster:
        for fact in stored:
            roster.ledger.append("hw", "k", fact)
        for fact in stored:
            assert [entry.fact for entry in roster.ledger.entries_of([type(fact)], "hw")] == [fact]
            others = [entry.fact for entry in roster.ledger.entries_except([type(fact)], "hw", ["k"])]
            assert others == [other for other in stored if other is not fact]
