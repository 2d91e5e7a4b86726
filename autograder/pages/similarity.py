"""Pairs of students whose answers share passages that few others have. A lead is for a person, never a mark."""

import builtins
import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.model.assignment import Assignment
from autograder.model.cells import grade_id, is_answer, is_code
from autograder.model.result import Question
from autograder.record.standing import Standing

TOKEN = re.compile(r"\.?[^\W\d]\w*|\d[\d.]*|\S")
KEPT = {*keyword.kwlist, *dir(builtins)}
LONGEST = 20_000  # characters of an answer that are compared
SHORT_LINES = 3  # of the student's own; anyone might write an answer so short
MOST_LEADS = 50
# For each way of comparing: how many tokens make a passage, and how many rare passages make a lead.
WAYS = {"code": (12, 30), "renamed code": (20, 60), "prose": (7, 8)}


@dataclass(frozen=True)
class Lead:
    students: tuple[str, str]
    strength: float
    reasons: list[str]
    answers: list[tuple[Question, Question]]


def leads(assignment: Assignment, standings: list[Standing]) -> list[Lead]:
    """The strongest leads in a class."""
    questions = {each.person.id: {scored.question.key: scored.question for scored in each.scores} for each in standings}
    most_holders = max(4, len(standings) // 100)
    shared: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for (key, way, _), students in _holders(assignment, _writers(questions), most_holders).items():
        if 1 < len(students) <= most_holders:
            for pair in itertools.combinations(sorted(students), 2):
                shared[pair][key, way] += 1
    ranked = [lead for pair, counts in shared.items() if (lead := _lead(pair, counts, questions))]
    return sorted(ranked, key=lambda lead: (-lead.strength, lead.students))[:MOST_LEADS]


def _writers(questions: dict[str, dict[str, Question]]) -> dict[tuple[str, str], list[str]]:
    """The students who gave each answer to each question. An answer that several questions test counts once."""
    writers = defaultdict(list)
    for student, own in questions.items():
        counted = set()
        for key, question in own.items():
            if question.answer not in counted:
                counted.add(question.answer)
                writers[key, question.answer].append(student)
    return writers


def _holders(
    assignment: Assignment, writers: dict[tuple[str, str], list[str]], most: int
) -> dict[tuple[str, str, int], list[str]]:
    """The students who hold each passage of their own, by question, way and passage. A list may be cut above `most`."""
    given_passages: set[tuple[str, int]] = set()
    given_lines: set[str] = set()
    prose_keys = set()
    for master in assignment.masters:
        for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
            given_lines.update(line.strip() for line in released.splitlines())
            for text in (released, solved):
                given_passages.update(_passages(text, is_prose=False), _passages(text, is_prose=True))
            if is_answer(cell) and not is_code(cell):
                prose_keys.add(f"{master.name}/{grade_id(cell)}")
    holders: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    for (key, answer), students in writers.items():
        own_lines = [line for line in answer[:LONGEST].splitlines() if line.strip() not in given_lines]
        for way, passage in set(_passages("\n".join(own_lines), key in prose_keys)) - given_passages:
            if way == "prose" or len(own_lines) > SHORT_LINES:
                holders[key, way, passage] += students[: most + 1]
    return holders


def _lead(
    pair: tuple[str, str], counts: Counter[tuple[str, str]], questions: dict[str, dict[str, Question]]
) -> Lead | None:
    totals = {
        way: sum(n for (_, each), n in counts.items() if each == way) / needed for way, (_, needed) in WAYS.items()
    }
    if not (ways := [way for way, total in totals.items() if total >= 1]):
        return None
    keys = {key for key, way in counts if way in ways}
    answers = [(question, questions[pair[1]][key]) for key, question in questions[pair[0]].items() if key in keys]
    reasons = [way for way in ways if way != "renamed code" or "code" not in ways]
    return Lead(pair, sum(totals.values()), reasons, answers)


def _passages(text: str, is_prose: bool) -> Iterator[tuple[str, int]]:
    prose = text if is_prose else " ".join(re.findall("#(.*)", text))
    code = [] if is_prose else TOKEN.findall(re.sub("#.*", "", text))
    renamed = ["name" if token.isidentifier() and token not in KEPT else token for token in code]
    for way, tokens in zip(WAYS, (code, renamed, re.findall(r"\w+", prose.casefold())), strict=True):
        for passage in zip(*(tokens[start:] for start in range(WAYS[way][0])), strict=False):
            yield way, hash(passage)
